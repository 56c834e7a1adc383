# PyPI's ROS wheels export Python include paths of the machine that built them, which CMake rejects.
# A ROS distribution has no such paths, so this changes nothing there.
function(drop_foreign_includes)
  get_property(targets DIRECTORY PROPERTY IMPORTED_TARGETS)
  foreach(target ${targets})
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(folders MATCHES "/opt/python/cp")
      list(FILTER folders EXCLUDE REGEX "^/opt/python/cp")
      set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL drop_foreign_includes)

# No C++ program can use the wheels' messages, and their C++ type supports are most of the build.
option(PYTHON_ONLY "On under pip, where no ROS distribution is sourced" OFF)
macro(generate_interfaces)
  if(PYTHON_ONLY)
    list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
  endif()
  rosidl_generate_interfaces(${PROJECT_NAME} ${ARGN})
endmacro()
