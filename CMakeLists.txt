cmake_minimum_required(VERSION 3.20)
project(Rankyoke VERSION 0.2.0 LANGUAGES C)

include(CMakePackageConfigHelpers)

# The build tree is laid out like an installation: the library finds the command at ../bin,
# and FetchContent uses it in place.
set(library ${PROJECT_BINARY_DIR}/lib/librankyoke.so.0)
set(command ${PROJECT_BINARY_DIR}/bin/rankyoke)
# MPI's own names are off the default paths, so that they never shadow a site's MPI.
set(mpi lib/rankyoke/mpi)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${mpi}/bin ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/capi/standard/include ${PROJECT_BINARY_DIR}/${mpi}/include SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/fortran ${PROJECT_BINARY_DIR}/share/rankyoke SYMBOLIC)
if(NOT EXISTS ${PROJECT_BINARY_DIR}/include)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()

include(capi/cmake/library.cmake)
install(PROGRAMS ${command} DESTINATION bin)
install(FILES ${library} ${PROJECT_BINARY_DIR}/lib/librankyoke.so DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY fortran/ DESTINATION share/rankyoke)
install(FILES ${PROJECT_BINARY_DIR}/completion.bash DESTINATION share/bash-completion/completions RENAME rankyoke)
install(FILES ${PROJECT_BINARY_DIR}/completion.zsh DESTINATION share/zsh/site-functions RENAME _rankyoke)
install(FILES ${PROJECT_BINARY_DIR}/completion.fish DESTINATION share/fish/vendor_completions.d RENAME rankyoke.fish)
install(FILES README.md DESTINATION share/doc/rankyoke)
install(DIRECTORY docs examples DESTINATION share/doc/rankyoke)

include(capi/cmake/standard.cmake)
include(capi/cmake/manual.cmake)
include(capi/cmake/layers.cmake)
include(capi/cmake/watch.cmake)

set(fortran_library "")
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(capi/cmake/modules.cmake)
else()
  set(_rankyoke ${PROJECT_BINARY_DIR})
  set(_rankyoke_scope GLOBAL)
  include(capi/cmake/RankyokeTargets.cmake)
  add_dependencies(Rankyoke::Rankyoke rankyoke_go)
  add_dependencies(Rankyoke::Command rankyoke_go)
  # A project that builds only its own programs must still be able to install, and to run prebuilt ones.
  add_dependencies(Rankyoke::Rankyoke ${layer_targets})
  add_dependencies(Rankyoke::Command ${layer_targets})
endif()

configure_file(capi/cmake/rankyoke.pc.in rankyoke.pc @ONLY)
write_basic_package_version_file(RankyokeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/rankyoke.pc DESTINATION lib/pkgconfig)
install(FILES capi/cmake/RankyokeConfig.cmake capi/cmake/RankyokeTargets.cmake
  ${PROJECT_BINARY_DIR}/RankyokeConfigVersion.cmake
  DESTINATION lib/cmake/Rankyoke)
