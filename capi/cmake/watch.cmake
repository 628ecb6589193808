# Builds and installs the layer that watches a program on its own MPI.
add_library(rankyoke_watch SHARED
  capi/watch/calls_gen.c capi/watch/next.c capi/watch/lifetime.c capi/watch/call.c capi/watch/comms.c
  capi/watch/messages.c capi/watch/requests.c capi/watch/trace.c capi/watch/site.c)
# A sanitizer's library must come first in a process, and this one is preloaded.
target_compile_options(rankyoke_watch PRIVATE -O2 -Wall -Wextra -fno-plt -fno-sanitize=all)
target_link_options(rankyoke_watch PRIVATE -fno-sanitize=all -Wl,-z,defs,-z,nodelete)
target_link_libraries(rankyoke_watch PRIVATE ${CMAKE_DL_LIBS} pthread)
set_target_properties(rankyoke_watch PROPERTIES
  C_STANDARD 11 C_EXTENSIONS ON C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/rankyoke)
install(TARGETS rankyoke_watch DESTINATION lib/rankyoke)
add_dependencies(rankyoke_go rankyoke_watch)
