"""The `refer3d` command."""
