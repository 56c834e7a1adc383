"""From instances to a Scene; saving and loading."""
