"""Cameras, boxes, transforms and voxels. Lengths are metres, angles radians, and z is up in a map."""
