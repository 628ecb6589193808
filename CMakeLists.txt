cmake_minimum_required(VERSION 3.20)
project(Rankyoke VERSION 0.1.0 LANGUAGES C)

include(CMakePackageConfigHelpers)
find_program(GO_EXECUTABLE go HINTS /usr/local/go/bin)
if(NOT GO_EXECUTABLE)
  message(FATAL_ERROR "Building Rankyoke needs Go. Install it, or name it with -DGO_EXECUTABLE, or use a package (docs/installing.md).")
endif()

# The build tree is laid out like an installation: the library finds the command at ../bin, and FetchContent uses it in place.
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

# gorgonia.org/cu asks for <cuda.h> and -lcuda. It gets our header and an empty archive; the stubs are in core/gpu/cuda.
set(go ${CMAKE_COMMAND} -E env CGO_ENABLED=1 GOWORK=off "CC=${CMAKE_C_COMPILER}"
  "CGO_CPPFLAGS=\"-I${PROJECT_SOURCE_DIR}/core/gpu/cuda/abi\""
  "CGO_CFLAGS=-O2 -Wno-deprecated-declarations"
  "CGO_LDFLAGS=\"-L${PROJECT_SOURCE_DIR}/core/gpu/cuda/abi\""
  ${GO_EXECUTABLE} build -tags cu,netgo -trimpath -buildvcs=false)

# capi/start.c, signals.c and valgrind.c explain the script and the wraps.
string(JOIN "," link_flags -Wl -soname=librankyoke.so.0
  -T,${PROJECT_SOURCE_DIR}/capi/late_start.ld --version-script=${PROJECT_SOURCE_DIR}/capi/exports.map
  --wrap=pthread_create --wrap=pthread_attr_init --wrap=sigaction --wrap=x_cgo_mmap)

# Go knows what is out of date, so these always run.
add_custom_target(rankyoke_go ALL
  COMMAND ${go} -buildmode=c-shared "-ldflags=-w -X rankyoke/core/process.Version=${PROJECT_VERSION} -extldflags '\"${link_flags}\"'" -o ${library} ./capi
  COMMAND ${CMAKE_COMMAND} -E create_symlink librankyoke.so.0 ${PROJECT_BINARY_DIR}/lib/librankyoke.so
  COMMAND ${go} "-ldflags=-w -X main.version=${PROJECT_VERSION}" -o ${command} ./core/tool/rankyoke
  COMMAND ${command} completion bash > ${PROJECT_BINARY_DIR}/completion.bash
  COMMAND ${command} completion zsh > ${PROJECT_BINARY_DIR}/completion.zsh
  COMMAND ${command} completion fish > ${PROJECT_BINARY_DIR}/completion.fish
  BYPRODUCTS ${library} ${command}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Building the library and the command"
  VERBATIM)

install(PROGRAMS ${command} DESTINATION bin)
install(FILES ${library} ${PROJECT_BINARY_DIR}/lib/librankyoke.so DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY fortran/ DESTINATION share/rankyoke)
install(FILES ${PROJECT_BINARY_DIR}/completion.bash DESTINATION share/bash-completion/completions RENAME rankyoke)
install(FILES ${PROJECT_BINARY_DIR}/completion.zsh DESTINATION share/zsh/site-functions RENAME _rankyoke)
install(FILES ${PROJECT_BINARY_DIR}/completion.fish DESTINATION share/fish/vendor_completions.d RENAME rankyoke.fish)
install(FILES README.md DESTINATION share/doc/rankyoke)
install(DIRECTORY docs examples DESTINATION share/doc/rankyoke)

add_library(rankyoke_mpi STATIC
  capi/standard/names_gen.c capi/standard/fortran_gen.c capi/standard/fortran.c capi/standard/procedures.c)
target_compile_options(rankyoke_mpi PRIVATE -O2 -fno-plt -ffunction-sections)
set_target_properties(rankyoke_mpi PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_STANDARD 11 C_EXTENSIONS ON ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${mpi}/lib)
install(TARGETS rankyoke_mpi DESTINATION ${mpi}/lib)
configure_file(capi/standard/keep_offload.ld ${mpi}/lib/keep_offload.ld COPYONLY)
install(FILES capi/standard/keep_offload.ld DESTINATION ${mpi}/lib)
install(DIRECTORY capi/standard/include DESTINATION ${mpi})
foreach(name mpicc mpicxx mpic++ mpifort mpif90 mpif77 mpiexec mpirun)
  file(CREATE_LINK ../../../../bin/rankyoke ${PROJECT_BINARY_DIR}/${mpi}/bin/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/${mpi}/bin DESTINATION ${mpi})

set(fortran_library "")
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(capi/cmake/modules.cmake)
else()
  set(_rankyoke ${PROJECT_BINARY_DIR})
  set(_rankyoke_scope GLOBAL)
  include(capi/cmake/RankyokeTargets.cmake)
  add_dependencies(Rankyoke::Rankyoke rankyoke_go)
  add_dependencies(Rankyoke::Command rankyoke_go)
endif()

configure_file(capi/cmake/rankyoke.pc.in rankyoke.pc @ONLY)
write_basic_package_version_file(RankyokeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/rankyoke.pc DESTINATION lib/pkgconfig)
install(FILES capi/cmake/RankyokeConfig.cmake capi/cmake/RankyokeTargets.cmake ${PROJECT_BINARY_DIR}/RankyokeConfigVersion.cmake
  DESTINATION lib/cmake/Rankyoke)
