cmake_minimum_required(VERSION 3.21)
project(refer_nodes C CXX)

include(cmake/ros_wheels.cmake)
find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs)

foreach(node mapper captioner grounder player thor_bridge)
  set(module ros.start)
  set(argument "'${node}'")
  configure_file(cmake/executable.py.in executables/${node} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/executables/${node} DESTINATION lib/${PROJECT_NAME})
endforeach()
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

option(INSTALL_PYTHON "Off under pip, which installs the Python code and the command itself" ON)
if(INSTALL_PYTHON)
  # rosidl has claimed this package's name and its __init__.py, so ament_python_install_package() cannot be used.
  # The other exclusions are what an editable pip install leaves in the source tree.
  install(DIRECTORY refer_nodes/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME}
    REGEX "/refer_nodes/(__init__\\.py|msg|srv|[^/]*\\.so)$" EXCLUDE
    PATTERN __pycache__ EXCLUDE)
  set(module cli.main)
  set(argument "")
  configure_file(cmake/executable.py.in executables/refer3d @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/executables/refer3d DESTINATION bin)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
