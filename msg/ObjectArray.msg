# The whole map. Objects labelled floor, wall or ceiling are context.
std_msgs/Header header
Object[] objects
# Seen, but too unsure to draw or caption. A description may still ask for one.
Object[] doubtful
# Where the robot stands and faces, for "on your left".
bool has_viewpoint
geometry_msgs/Pose viewpoint
