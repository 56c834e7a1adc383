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
generate_interfaces(${interfaces} DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs)

option(INSTALL_PYTHON "Off under pip, which installs the Python code and the command itself" ON)
if(INSTALL_PYTHON)
  # The venv that install.sh makes, before or after this build; else the venv in which this is built, if any.
  cmake_path(GET Python3_EXECUTABLE PARENT_PATH python_folder)
  set(venvs "${PROJECT_SOURCE_DIR}/.venv-$ENV{ROS_DISTRO}" "${python_folder}/..")
else()
  set(venvs ../..)  # from lib/refer_nodes in the venv that pip installs into
  # No setup.bash puts a venv on the library path, so ROS finds a type support by name only if it is loaded already.
  foreach(support fastrtps_c introspection_c)
    if(TARGET ${PROJECT_NAME}__rosidl_typesupport_${support})
      set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py APPEND PROPERTY LINK_LIBRARIES
        -Wl,--no-as-needed ${PROJECT_NAME}__rosidl_typesupport_${support})
    endif()
  endforeach()
endif()

function(install_executable name destination module argument)
  # --symlink-install links to this file, so it must be executable itself.
  configure_file(cmake/executable.py.in executables/${name} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/executables/${name}" DESTINATION ${destination})
endfunction()

foreach(node mapper captioner grounder player thor_bridge)
  install_executable(${node} lib/${PROJECT_NAME} ros.start "'${node}'")
endforeach()
set(no_bytecode PATTERN __pycache__ EXCLUDE PATTERN *.pyc EXCLUDE)  # --symlink-install matches only files
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} ${no_bytecode})

if(INSTALL_PYTHON)
  install_executable(refer3d bin cli.main "")
  # rosidl has claimed this package's name and its __init__.py, so ament_python_install_package() cannot be used.
  # The other exclusions are what an editable pip install leaves in the source tree. They are not given as
  # install(DIRECTORY REGEX), for which --symlink-install would copy.
  file(GLOB entries RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS refer_nodes/*)
  list(FILTER entries EXCLUDE REGEX "/(__init__\\.py|__pycache__|msg|srv|.*\\.so)$")
  foreach(entry ${entries})
    if(IS_DIRECTORY "${PROJECT_SOURCE_DIR}/${entry}")
      install(DIRECTORY ${entry} DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME} ${no_bytecode})
    else()
      install(FILES ${entry} DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME})
    endif()
  endforeach()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
