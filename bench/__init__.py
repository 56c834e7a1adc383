"""Timings beside their baselines: `python -m bench`. It needs no ROS and no downloads."""
