// Tells the library which calls to start and end it are MPI's, so that a program may call ryk_init and ryk_finalize too.
// The linker leads the layer's three jumps through these. No handle needs converting, hence the 0.
#include "../../private_gen.h"

int __real_ryk_init(int *argc, char ***argv);
int __real_ryk_init_thread(int *argc, char ***argv, int required, int *provided);
int __real_ryk_finalize(void);

int __wrap_ryk_init(int *argc, char ***argv) {
  ryk_private_layer_calls(0);
  return __real_ryk_init(argc, argv);
}

int __wrap_ryk_init_thread(int *argc, char ***argv, int required, int *provided) {
  ryk_private_layer_calls(0);
  return __real_ryk_init_thread(argc, argv, required, provided);
}

int __wrap_ryk_finalize(void) {
  ryk_private_layer_calls(0);
  return __real_ryk_finalize();
}
