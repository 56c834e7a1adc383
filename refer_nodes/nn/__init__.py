"""Network parts that the models share."""
