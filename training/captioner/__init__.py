"""Training RGBD2Cap."""
