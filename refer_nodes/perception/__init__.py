"""From a Frame to the instances in it."""
