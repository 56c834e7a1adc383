"""Meshes for generated rooms, and a ray caster that turns them into RGB-D frames."""
