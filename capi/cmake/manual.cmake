# Installs the man pages, which the command writes from its help, and the files for module load.
add_custom_command(TARGET rankyoke_go POST_BUILD
  COMMAND ${emulator} ${command} write-manual
    ${PROJECT_BINARY_DIR}/share/man/man1 ${PROJECT_BINARY_DIR}/${mpi}/share/man/man1
  VERBATIM)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/man DESTINATION share)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${mpi}/share DESTINATION ${mpi})

foreach(name rankyoke rankyoke-mpi)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/modulefiles/${name}.in modulefiles/${name} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/modulefiles/${name}
    DESTINATION share/modulefiles/${name} RENAME ${PROJECT_VERSION})
endforeach()
