"""Generated rooms and language, and the training of the shipped weights: `python -m training --help`."""
