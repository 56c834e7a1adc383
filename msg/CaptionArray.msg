# A caption for each object of the map.
std_msgs/Header header
Caption[] captions
