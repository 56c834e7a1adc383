"""Generated requests, and training the parser on them."""
