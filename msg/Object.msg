# One object of the map.
string id
string label
# In `objects`, the belief that it is real. In `grounding`, the probability that it is the one meant.
float64 score
Box3D box

# All that follows is optional.
# In `grounding`, the belief that it is real.
float64 belief
# Its colour, if `color.a` is above 0.
std_msgs/ColorRGBA color
# Every label that it was given, and each one's share of the evidence.
string[] labels
float64[] label_shares
# The room or area that it is in, such as "kitchen".
string place
# What it rests on or in: "on" or "in", and that object's id. Both are empty if it is not known.
string support_relation
string support_id
# The parts of an L- or U-shaped object with something in its corner. `box` is then the first.
Box3D[] arms
# The stamp of the latest frame that it was detected in.
builtin_interfaces/Time last_seen
# Its looks, as the namer's embedding of unit length.
float32[] embedding
# A small JPEG of its best view.
uint8[] thumbnail
# Its surface, in the frame of the enclosing message.
sensor_msgs/PointCloud2 cloud
