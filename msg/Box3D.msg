# An upright box, laid out as vision_msgs/BoundingBox3D. Its orientation is a turn about z.
geometry_msgs/Pose center
geometry_msgs/Vector3 size
