# A frame that the mapper took in, with the map's objects that were detected in it.
std_msgs/Header header
# JPEG.
sensor_msgs/CompressedImage color
# 16-bit PNG in millimetres, aligned to the colour.
sensor_msgs/CompressedImage depth
# fx, fy, cx and cy.
float64[4] intrinsics
Region[] regions
