"""Furnished rooms as boxes, with the truth about each object."""
