# The targets for the tree at ${_rankyoke}: an installation under find_package, or the build tree under FetchContent.
# Rankyoke::Rankyoke     the library and rankyoke.h
# Rankyoke::Fortran      the module rankyoke, if Fortran is enabled
# Rankyoke::MPI          mpi.h and the standard names
# Rankyoke::MPI_Fortran  mpif.h and the modules mpi and mpi_f08, if Fortran is enabled
# Rankyoke::OpenACC      openacc.h and the module openacc, for programs built without an OpenACC compiler
# Rankyoke::Command      the rankyoke executable
cmake_policy(PUSH)
cmake_policy(VERSION 3.16...3.25)

if(NOT TARGET Rankyoke::Rankyoke)
  add_library(Rankyoke::Rankyoke SHARED IMPORTED ${_rankyoke_scope})
  set_target_properties(Rankyoke::Rankyoke PROPERTIES
    IMPORTED_LOCATION "${_rankyoke}/lib/librankyoke.so.0"
    IMPORTED_SONAME librankyoke.so.0
    # The installed rankyoke.mod is for one compiler, and must not hide the one that is built below.
    INTERFACE_INCLUDE_DIRECTORIES "$<$<NOT:$<COMPILE_LANGUAGE:Fortran>>:${_rankyoke}/include>")

  add_executable(Rankyoke::Command IMPORTED ${_rankyoke_scope})
  set_target_properties(Rankyoke::Command PROPERTIES IMPORTED_LOCATION "${_rankyoke}/bin/rankyoke")

  if(TARGET rankyoke_mpi)
    add_library(Rankyoke::MPI INTERFACE IMPORTED ${_rankyoke_scope})
    target_link_libraries(Rankyoke::MPI INTERFACE rankyoke_mpi)
  else()
    add_library(Rankyoke::MPI STATIC IMPORTED)
    set_target_properties(Rankyoke::MPI PROPERTIES
      IMPORTED_LOCATION "${_rankyoke}/lib/rankyoke/mpi/lib/librankyoke_mpi.a")
  endif()
  target_link_libraries(Rankyoke::MPI INTERFACE Rankyoke::Rankyoke)
  set_target_properties(Rankyoke::MPI PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "$<$<NOT:$<COMPILE_LANGUAGE:Fortran>>:${_rankyoke}/lib/rankyoke/mpi/include>")

  add_library(Rankyoke::OpenACC INTERFACE IMPORTED ${_rankyoke_scope})
  target_link_libraries(Rankyoke::OpenACC INTERFACE Rankyoke::Rankyoke)
  target_include_directories(Rankyoke::OpenACC INTERFACE
    "$<$<NOT:$<COMPILE_LANGUAGE:Fortran>>:${_rankyoke}/include/openacc>")
endif()

# A .mod file serves one compiler, so each project builds the modules with its own.
function(_rankyoke_module name)
  if(NOT TARGET rankyoke_module_${name})
    add_library(rankyoke_module_${name} STATIC EXCLUDE_FROM_ALL "${_rankyoke}/share/rankyoke/${name}.f90")
    set_target_properties(rankyoke_module_${name} PROPERTIES
      POSITION_INDEPENDENT_CODE ON
      Fortran_FORMAT FREE
      Fortran_MODULE_DIRECTORY "${CMAKE_BINARY_DIR}/rankyoke_modules/${name}")
    target_link_libraries(rankyoke_module_${name} PRIVATE ${ARGN})
    if(CMAKE_Fortran_COMPILER_ID STREQUAL LLVMFlang AND CMAKE_Fortran_COMPILER_VERSION MATCHES "^19\\.")
      target_compile_options(rankyoke_module_${name} PRIVATE -w "SHELL:-mmlir -allow-assumed-rank")
    endif()
  endif()
  file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/rankyoke_modules/${name}")
endfunction()

get_property(_rankyoke_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if("Fortran" IN_LIST _rankyoke_languages AND NOT TARGET Rankyoke::Fortran)
  _rankyoke_module(rankyoke Rankyoke::Rankyoke)
  add_library(Rankyoke::Fortran INTERFACE IMPORTED ${_rankyoke_scope})
  target_link_libraries(Rankyoke::Fortran INTERFACE rankyoke_module_rankyoke)
  target_include_directories(Rankyoke::Fortran INTERFACE "${CMAKE_BINARY_DIR}/rankyoke_modules/rankyoke")

  _rankyoke_module(mpi Rankyoke::MPI)
  _rankyoke_module(mpi_f08 Rankyoke::MPI)
  configure_file("${_rankyoke}/lib/rankyoke/mpi/include/mpif.h" "${CMAKE_BINARY_DIR}/rankyoke_modules/mpi" COPYONLY)
  add_library(Rankyoke::MPI_Fortran INTERFACE IMPORTED ${_rankyoke_scope})
  target_link_libraries(Rankyoke::MPI_Fortran INTERFACE rankyoke_module_mpi rankyoke_module_mpi_f08 Rankyoke::MPI)
  target_include_directories(Rankyoke::MPI_Fortran INTERFACE
    "${CMAKE_BINARY_DIR}/rankyoke_modules/mpi" "${CMAKE_BINARY_DIR}/rankyoke_modules/mpi_f08")
  if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU AND CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER_EQUAL 10)
    target_compile_options(Rankyoke::MPI_Fortran INTERFACE
      "$<$<COMPILE_LANGUAGE:Fortran>:-fallow-argument-mismatch>")
  endif()

  # A target that is compiled with OpenACC keeps its compiler's module.
  _rankyoke_module(openacc Rankyoke::Fortran)
  string(TOUPPER "CMAKE_Fortran_FLAGS_${CMAKE_BUILD_TYPE}" _rankyoke_typed_flags)
  target_link_libraries(Rankyoke::OpenACC INTERFACE rankyoke_module_openacc Rankyoke::Fortran)
  if(NOT " ${CMAKE_Fortran_FLAGS} ${${_rankyoke_typed_flags}}" MATCHES " -(fopenacc|acc|hacc)")
    set(_rankyoke_flags "$<TARGET_PROPERTY:COMPILE_OPTIONS>;$<TARGET_PROPERTY:COMPILE_FLAGS>")
    set(_rankyoke_has_openacc "$<BOOL:$<FILTER:${_rankyoke_flags},INCLUDE,-(fopenacc|acc|hacc)>>")
    target_include_directories(Rankyoke::OpenACC INTERFACE
      "$<$<NOT:${_rankyoke_has_openacc}>:${CMAKE_BINARY_DIR}/rankyoke_modules/openacc>")
  endif()
endif()
cmake_policy(POP)
