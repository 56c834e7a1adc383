# PyPI's ROS wheels lack tf2_msgs. This one message has the standard type hash, so it talks to any TF publisher.
cmake_minimum_required(VERSION 3.21)
project(tf2_msgs C CXX)

include(../ros_wheels.cmake)
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
generate_interfaces(msg/TFMessage.msg DEPENDENCIES geometry_msgs)
ament_package()
