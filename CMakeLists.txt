cmake_minimum_required(VERSION 3.20)
project(Rankyoke VERSION 0.1.0 LANGUAGES C)

include(CheckLanguage)
include(CMakePackageConfigHelpers)
find_program(GO_EXECUTABLE go HINTS /usr/local/go/bin REQUIRED)

# The build tree is laid out like an installation, because the library finds the command at ../bin.
set(library ${PROJECT_BINARY_DIR}/lib/librankyoke.so.0)
set(command ${PROJECT_BINARY_DIR}/bin/rankyoke)

# gorgonia.org/cu asks for <cuda.h> and -lcuda. It gets our header and an empty archive; the stubs are in core/gpu/cuda.
set(go ${CMAKE_COMMAND} -E env CGO_ENABLED=1 "CC=${CMAKE_C_COMPILER}"
  "CGO_CPPFLAGS=\"-I${PROJECT_SOURCE_DIR}/core/gpu/cuda/abi\""
  "CGO_CFLAGS=-O2 -Wno-deprecated-declarations"
  "CGO_LDFLAGS=\"-L${PROJECT_SOURCE_DIR}/core/gpu/cuda/abi\""
  ${GO_EXECUTABLE} build -tags cu,netgo -trimpath -buildvcs=false)

# capi/start.c and capi/signals.c explain the script and the wraps.
string(JOIN "," link_flags -Wl -soname=librankyoke.so.0
  -T,${PROJECT_SOURCE_DIR}/capi/late_start.ld --version-script=${PROJECT_SOURCE_DIR}/capi/exports.map
  --wrap=pthread_create --wrap=pthread_attr_init --wrap=sigaction)

# Go knows what is out of date, so these always run.
add_custom_target(rankyoke_go ALL
  COMMAND ${go} -buildmode=c-shared "-ldflags=-w -extldflags '\"${link_flags}\"'" -o ${library} ./capi
  COMMAND ${CMAKE_COMMAND} -E create_symlink librankyoke.so.0 ${PROJECT_BINARY_DIR}/lib/librankyoke.so
  COMMAND ${go} "-ldflags=-w -X main.version=${PROJECT_VERSION}" -o ${command} ./core/cmd/rankyoke
  BYPRODUCTS ${library} ${command}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Building the library and the command"
  VERBATIM)

install(PROGRAMS ${command} DESTINATION bin)
install(FILES ${library} ${PROJECT_BINARY_DIR}/lib/librankyoke.so DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(FILES fortran/rankyoke.f90 fortran/openacc.f90 DESTINATION share/rankyoke)

# CMake projects compile the module's source with their own compiler. This build of it is for pkg-config and Makefiles.
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_library(rankyoke_fortran STATIC fortran/rankyoke.f90)
  target_compile_options(rankyoke_fortran PRIVATE -O2)
  set_target_properties(rankyoke_fortran PROPERTIES
    POSITION_INDEPENDENT_CODE ON Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
  install(TARGETS rankyoke_fortran DESTINATION lib)
  install(FILES ${PROJECT_BINARY_DIR}/modules/rankyoke.mod DESTINATION include)
  set(fortran_library "-lrankyoke_fortran ")
else()
  message(STATUS "No Fortran compiler: the module is installed as source only")
endif()

configure_file(capi/cmake/rankyoke.pc.in rankyoke.pc @ONLY)
write_basic_package_version_file(RankyokeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/rankyoke.pc DESTINATION lib/pkgconfig)
install(FILES capi/cmake/RankyokeConfig.cmake ${PROJECT_BINARY_DIR}/RankyokeConfigVersion.cmake DESTINATION lib/cmake/Rankyoke)
