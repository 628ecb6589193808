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

# capi/start.c, signals.c and valgrind.c explain the script and the wraps.
string(JOIN "," link_flags -Wl -soname=librankyoke.so.0
  -T,${PROJECT_SOURCE_DIR}/capi/late_start.ld --version-script=${PROJECT_SOURCE_DIR}/capi/exports.map
  --wrap=pthread_create --wrap=pthread_attr_init --wrap=sigaction --wrap=x_cgo_mmap)

# Go knows what is out of date, so these always run.
add_custom_target(rankyoke_go ALL
  COMMAND ${go} -buildmode=c-shared "-ldflags=-w -X rankyoke/core.Version=${PROJECT_VERSION} -extldflags '\"${link_flags}\"'" -o ${library} ./capi
  COMMAND ${CMAKE_COMMAND} -E create_symlink librankyoke.so.0 ${PROJECT_BINARY_DIR}/lib/librankyoke.so
  COMMAND ${go} "-ldflags=-w -X main.version=${PROJECT_VERSION}" -o ${command} ./core/cmd/rankyoke
  BYPRODUCTS ${library} ${command}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Building the library and the command"
  VERBATIM)

install(PROGRAMS ${command} DESTINATION bin)
install(FILES ${library} ${PROJECT_BINARY_DIR}/lib/librankyoke.so DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY fortran/ DESTINATION share/rankyoke)

# MPI's own names are off the default paths, so that they never shadow a site's MPI.
set(mpi lib/rankyoke/mpi)
add_library(rankyoke_mpi STATIC
  capi/standard/names_gen.c capi/standard/fortran_gen.c capi/standard/fortran.c capi/standard/procedures.c)
target_compile_options(rankyoke_mpi PRIVATE -O2 -fno-plt -ffunction-sections)
set_target_properties(rankyoke_mpi PROPERTIES POSITION_INDEPENDENT_CODE ON)
install(TARGETS rankyoke_mpi DESTINATION ${mpi}/lib)
install(DIRECTORY capi/standard/include DESTINATION ${mpi})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${mpi}/bin)
foreach(name mpicc mpicxx mpic++ mpifort mpif90 mpif77 mpiexec mpirun)
  file(CREATE_LINK ../../../../bin/rankyoke ${PROJECT_BINARY_DIR}/${mpi}/bin/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/${mpi}/bin DESTINATION ${mpi})

# CMake projects compile the modules' source with their own compiler. This build of them is for mpifort and pkg-config.
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_library(rankyoke_fortran STATIC fortran/rankyoke.f90)
  add_library(rankyoke_mpi_fortran STATIC fortran/mpi.f90 fortran/mpi_f08.f90)
  set_target_properties(rankyoke_fortran rankyoke_mpi_fortran PROPERTIES
    COMPILE_OPTIONS -O2 POSITION_INDEPENDENT_CODE ON Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
  if(CMAKE_Fortran_COMPILER_ID STREQUAL LLVMFlang AND CMAKE_Fortran_COMPILER_VERSION MATCHES "^19\\.")
    target_compile_options(rankyoke_fortran PRIVATE -w "SHELL:-mmlir -allow-assumed-rank")
  endif()
  install(TARGETS rankyoke_fortran DESTINATION lib)
  install(TARGETS rankyoke_mpi_fortran DESTINATION ${mpi}/lib)
  install(FILES ${PROJECT_BINARY_DIR}/modules/rankyoke.mod DESTINATION include)
  install(FILES ${PROJECT_BINARY_DIR}/modules/mpi.mod ${PROJECT_BINARY_DIR}/modules/mpi_f08.mod DESTINATION ${mpi}/include)
  # mpifort compares this line with its own compiler's.
  execute_process(COMMAND ${CMAKE_Fortran_COMPILER} --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "[^\n]+" banner "${banner}")
  file(WRITE ${PROJECT_BINARY_DIR}/fortran-compiler "${banner}\n")
  install(FILES ${PROJECT_BINARY_DIR}/fortran-compiler DESTINATION ${mpi}/lib)
  set(fortran_library "-lrankyoke_fortran ")
else()
  message(STATUS "No Fortran compiler: the modules are installed as source only")
endif()

configure_file(capi/cmake/rankyoke.pc.in rankyoke.pc @ONLY)
write_basic_package_version_file(RankyokeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/rankyoke.pc DESTINATION lib/pkgconfig)
install(FILES capi/cmake/RankyokeConfig.cmake ${PROJECT_BINARY_DIR}/RankyokeConfigVersion.cmake DESTINATION lib/cmake/Rankyoke)
