"""Calibrating names and searches on labelled real frames."""
