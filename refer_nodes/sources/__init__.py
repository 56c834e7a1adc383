"""Bags, frame folders, cloud files and object lists, read into Frames, Clouds and Scenes."""
