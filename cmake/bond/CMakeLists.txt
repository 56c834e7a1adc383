# PyPI's ROS wheels lack bond. This one message has the standard type hash, so it talks to Nav2's lifecycle manager.
cmake_minimum_required(VERSION 3.21)
project(bond C CXX)

include(../ros_wheels.cmake)
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)
generate_interfaces(msg/Status.msg DEPENDENCIES std_msgs)
ament_package()
