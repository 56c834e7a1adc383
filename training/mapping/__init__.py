"""Fitting the map's two small models: association and existence."""
