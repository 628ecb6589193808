# Builds and installs MPI's own names, the compiler wrappers and mpiexec.
add_library(rankyoke_mpi STATIC
  capi/standard/names_gen.c
  capi/standard/fortran_gen.c
  capi/standard/fortran.c
  capi/standard/sentinels.c
  capi/standard/sections.c
  capi/standard/procedures.c)
# Frame pointers lead a report from a Fortran entry to the program's line.
target_compile_options(rankyoke_mpi PRIVATE -O2 -fno-omit-frame-pointer -fno-plt)
set_target_properties(rankyoke_mpi PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  C_STANDARD 11
  C_EXTENSIONS ON
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${mpi}/lib)
install(TARGETS rankyoke_mpi DESTINATION ${mpi}/lib)
# The wrappers no longer need this script, but builds that recorded what mpicc -show once printed still name it.
install(FILES capi/standard/keep_offload.ld DESTINATION ${mpi}/lib)
install(DIRECTORY capi/standard/include DESTINATION ${mpi})

# Meson asks every wrapper that it finds, under any of these names, and takes the one with the highest version.
foreach(name mpicc mpicxx mpic++ mpiCC mpifort mpif90 mpif77 mpiexec mpirun)
  file(CREATE_LINK ../../../../bin/rankyoke ${PROJECT_BINARY_DIR}/${mpi}/bin/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/${mpi}/bin DESTINATION ${mpi})

# Installs one description for pkg-config under several names. Meson knows only Open MPI's, and Debian adds mpi.
function(rankyoke_describe_mpi language flags libraries)
  foreach(name IN LISTS ARGN)
    configure_file(${PROJECT_SOURCE_DIR}/capi/cmake/mpi.pc.in mpi-pkgconfig/${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/mpi-pkgconfig/${name}.pc DESTINATION ${mpi}/lib/pkgconfig)
  endforeach()
endfunction()
rankyoke_describe_mpi("C and C++" "" "" mpi mpi-c mpi-cxx ompi ompi-c ompi-cxx)
