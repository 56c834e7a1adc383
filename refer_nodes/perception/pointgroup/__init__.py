"""PointGroup (Jiang et al., CVPR 2020): instances from a point cloud alone."""
