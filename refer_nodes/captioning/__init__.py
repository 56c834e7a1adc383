"""RGBD2Cap (Wang et al., Frontiers in Neurorobotics 2023): a sentence about each object."""
