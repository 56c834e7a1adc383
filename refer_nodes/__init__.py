"""Kept free of logic: rosidl replaces this file in a colcon install. The Python API is `refer_nodes.api`."""
