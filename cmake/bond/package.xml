<?xml version="1.0"?>
<package format="3">
  <name>bond</name>
  <version>0.0.0</version>
  <description>Status alone, built by pip where no ROS distribution is sourced.</description>
  <maintainer email="maintainers@refer-nodes.invalid">The refer_nodes maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>std_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
