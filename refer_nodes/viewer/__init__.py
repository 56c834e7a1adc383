"""A map in the browser, through viser."""
