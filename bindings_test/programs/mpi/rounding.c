// The site's MPI runs a callback inside a call of ours, and that calls us again. The program keeps its rounding mode.
#include <fenv.h>
#include <mpi.h>
#include <rankyoke.h>

#include "../check.h"

static int copies;

static int call_again(MPI_Comm comm, int key, void *extra, void *in, void *out, int *keep) {
  (void)comm;
  (void)key;
  (void)extra;
  (void)in;
  (void)out;
  *keep = 0;
  copies++;
  int level;
  return ryk_query_thread(&level);
}

// On x86-64, fegetround reads only the mode of the x87 unit.
static int rounds_up(void) {
  volatile double one = 1;
  volatile double tiny = 1e-30;
  return one + tiny > one;
}

int main(void) {
  MPI_Init(NULL, NULL);
  ryk_init(NULL, NULL);
  int key;
  MPI_Comm_create_keyval(call_again, MPI_COMM_NULL_DELETE_FN, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
  fesetround(FE_UPWARD);
  ryk_comm ours;
  ryk_comm_from_mpi(MPI_COMM_WORLD, &ours);
  CHECK(copies > 0);
  CHECK(rounds_up());
  ryk_comm_free(&ours);
  ryk_finalize();
  return MPI_Finalize();
}
