"""Training PointGroup."""
