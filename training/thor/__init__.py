"""Embodied evaluation in AI2-THOR."""
