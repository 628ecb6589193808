package main

// The command leaves high-numbered descriptors to the programs that it starts. Once a process has threads, Linux takes
// about 10 ms to enlarge its table of descriptors, so that is done before Go starts any.

/*
#include <fcntl.h>
#include <unistd.h>

__attribute__((constructor)) static void enlarge_descriptor_table(void) {
  enum { above_any_of_ours = 1000 };
  int high = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, above_any_of_ours);
  if (high >= 0) close(high);
}
*/
import "C"
