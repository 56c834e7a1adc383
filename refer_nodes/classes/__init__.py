"""All that is known of classes before any is seen, as data."""
