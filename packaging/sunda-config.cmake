# find_package(Sunda) gives the target sunda::sunda, for C++ and for C.

include(CMakeFindDependencyMacro)
find_dependency(absl)

if(NOT TARGET sunda::sunda)
  get_filename_component(_sunda_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_sunda_prefix "${_sunda_prefix}/../../.." ABSOLUTE)
  add_library(sunda::sunda SHARED IMPORTED)
  set_target_properties(sunda::sunda PROPERTIES
    IMPORTED_LOCATION "${_sunda_prefix}/lib/libsunda.so"
    IMPORTED_SONAME libsunda.so
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_INCLUDE_DIRECTORIES "${_sunda_prefix}/include"
    INTERFACE_LINK_LIBRARIES absl::statusor)
  unset(_sunda_prefix)
endif()
