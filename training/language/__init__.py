"""Descriptions and captions whose truth follows from a room's geometry."""
