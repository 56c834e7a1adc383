# The whole map. Objects labelled floor, wall or ceiling are context.
std_msgs/Header header
Object[] objects
# Where the robot stands and faces, for "on your left".
bool has_viewpoint
geometry_msgs/Pose viewpoint
