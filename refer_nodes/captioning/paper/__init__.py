"""RGBD2Cap as published: it finds its own regions, and spells every word itself."""
