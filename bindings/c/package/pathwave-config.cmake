# Gives the targets pathwave::shared and pathwave::static.
if(TARGET pathwave::shared)
  return()
endif()
get_filename_component(_pathwave "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(pathwave::shared SHARED IMPORTED)
set_target_properties(pathwave::shared PROPERTIES
  IMPORTED_LOCATION "${_pathwave}/lib/@SHARED@"
  INTERFACE_INCLUDE_DIRECTORIES "${_pathwave}/include")
if(WIN32)
  set_target_properties(pathwave::shared PROPERTIES IMPORTED_IMPLIB "${_pathwave}/lib/@SHARED@.lib")
endif()

add_library(pathwave::static STATIC IMPORTED)
set_target_properties(pathwave::static PROPERTIES
  IMPORTED_LOCATION "${_pathwave}/lib/@STATIC@"
  INTERFACE_INCLUDE_DIRECTORIES "${_pathwave}/include"
  INTERFACE_LINK_LIBRARIES "@SYSTEM_LIBRARIES@")
unset(_pathwave)
