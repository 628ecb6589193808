# Builds the libraries that a prebuilt program gets in place of its MPI. capi/layers/layer.h says what they do.
# They are off every default path, where only the loader's module of capi/audit finds them.
include(capi/layers/sonames_gen.cmake)

# Makes a library under the first of its sonames, and links to it under the others.
function(add_layer_library target abi sonames)
  set(folder lib/rankyoke/abi/${abi})
  list(POP_FRONT sonames soname)
  list(TRANSFORM ARGN PREPEND capi/)
  add_library(${target} SHARED ${ARGN})
  # The generated code is runs of calls, which leave little to optimise, and there is much of it to compile.
  # The library finds the line that made a request by the frame pointer.
  target_compile_options(${target} PRIVATE -O1 -fno-omit-frame-pointer -fno-plt -fno-strict-aliasing)
  target_include_directories(${target} PRIVATE capi/layers/${abi})
  target_link_libraries(${target} PRIVATE ${library} pthread)
  # A layer is never unloaded, because the library keeps the addresses of its functions.
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${soname} SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    C_STANDARD 11 C_EXTENSIONS ON C_VISIBILITY_PRESET hidden LINK_DEPENDS_NO_SHARED ON
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;$ORIGIN/../../..")
  add_dependencies(${target} rankyoke_go)
  install(TARGETS ${target} DESTINATION ${folder})
  set(layer_targets ${layer_targets} ${target} PARENT_SCOPE)

  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  foreach(other ${sonames})
    file(CREATE_LINK ${soname} ${PROJECT_BINARY_DIR}/${folder}/${other} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/${other} DESTINATION ${folder})
  endforeach()
endfunction()

# Every call goes through these, and they are small.
set_source_files_properties(capi/layers/handles.c capi/layers/constants.c capi/layers/statuses.c capi/layers/arrays.c
  PROPERTIES COMPILE_OPTIONS -O2)

set(mpich_fortran_sources layers/mpich/f08_gen.c layers/mpich/copies.c layers/mpich/fortran_vendor.c)
foreach(abi mpich openmpi)
  set(conversions layers/${abi}/tables_gen.c layers/handles.c layers/constants.c layers/statuses.c layers/arrays.c)
  add_layer_library(rankyoke_${abi}_layer ${abi} "${${abi}_sonames}"
    layers/calls_gen.c layers/common.c layers/queries.c layers/${abi}/vendor.c layers/${abi}/symbols_gen.c
    layers/closures.c layers/keyvals.c layers/grequests.c layers/fault_tolerance.c ${conversions})

  # This is a library of its own so that it is loaded with the program's Fortran, and binds to the same common blocks.
  add_layer_library(rankyoke_${abi}_fortran_layer ${abi} "${${abi}_fortran_sonames}"
    layers/fortran_gen.c layers/fortran.c layers/procedures.c layers/${abi}/fortran_symbols_gen.c
    standard/fortran.c standard/sections.c ${${abi}_fortran_sources} ${conversions})
  target_link_libraries(rankyoke_${abi}_fortran_layer PRIVATE rankyoke_${abi}_layer)
endforeach()
target_link_options(rankyoke_openmpi_layer PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/capi/layers/openmpi/exports.map)

# The standard ABI is our own, so its functions are the jumps that our wrappers link.
add_layer_library(rankyoke_standard_layer standard "${standard_sonames}"
  standard/names_gen.c layers/queries.c layers/standard/additions.c layers/standard/lifetime.c
  layers/standard/symbols_gen.c)
target_link_options(rankyoke_standard_layer PRIVATE LINKER:--wrap=ryk_init,--wrap=ryk_init_thread,--wrap=ryk_finalize)
target_compile_definitions(rankyoke_standard_layer PRIVATE RYK_STANDARD_ABI RYK_EXPORT_NAMES)
target_compile_options(rankyoke_standard_layer PRIVATE -foptimize-sibling-calls)
