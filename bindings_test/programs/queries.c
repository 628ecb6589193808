// Device queries, for a debugger to step through, and from 16 threads at once.
#include <omp.h>
#include <rankyoke.h>

#include "check.h"

__attribute__((noinline)) static int ask(void) {
  int count = ryk_acc_get_num_devices(ryk_acc_device_nvidia);
  int type = ryk_acc_get_device_type();
  int number = ryk_acc_get_device_num(ryk_acc_device_nvidia);
  return 100 * count + 10 * type + number;
}

int main(int argc, char **argv) {
  SCENARIO("threads") {
    int answers[16] = {0};
#pragma omp parallel num_threads(16)
    {
#pragma omp barrier
      int first = ask();
      for (int i = 0; i < 10000; i++) CHECK(ask() == first);
      ryk_acc_free(ryk_acc_malloc(8));
      answers[omp_get_thread_num()] = first;
    }
    for (int i = 0; i < 16; i++) CHECK(answers[i] == answers[0]);
    printf("16 threads got %d\n", answers[0]);
    return 0;
  }
  printf("before init %d\n", ask());
  ryk_init(&argc, &argv);
  ryk_barrier(RYK_COMM_WORLD);
  printf("after init %d\n", ask());
  return ryk_finalize();
}
