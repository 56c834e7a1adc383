"""From evidence to a Scene."""
