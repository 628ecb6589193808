// Stands for an MPI that we cannot replace, and that starts as a world of one under a launcher that it does not know.
// With -DPROGRAM it is linked into a program, and holds the name of Open MPI's help file as Open MPI's code does.
#include <stdio.h>
#include <unistd.h>

int MPI_Init(int *argc, char ***argv) { return argc || argv; }

int PMPI_Get_processor_name(char *name, int *length) { return gethostname(name, *length); }

#ifdef PROGRAM
const char help_file[] = "help-mpi-api.txt";

// A launcher that does nothing would wait for ever, and so fail its test.
int main(void) {
  MPI_Init(NULL, NULL);
  pause();
}
#endif
