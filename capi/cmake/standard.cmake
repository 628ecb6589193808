# Builds and installs MPI's own names, the compiler wrappers and mpiexec.
add_library(rankyoke_mpi STATIC
  capi/standard/names_gen.c capi/standard/fortran_gen.c capi/standard/fortran.c
  capi/standard/sections.c capi/standard/procedures.c)
target_compile_options(rankyoke_mpi PRIVATE -O2 -fno-omit-frame-pointer -fno-plt -ffunction-sections)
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
