"""Training the RGB-D segmenter."""
