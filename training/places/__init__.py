"""Fitting and scoring the model that finds places."""
