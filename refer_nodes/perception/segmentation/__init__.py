"""Panoptic masks of an RGB-D frame: a small graph network on frozen DINOv2 features and depth."""
