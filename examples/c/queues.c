/* Ten kernels on ten OpenACC queues, or on as many as the argument says. Did they run at the same time?
     ./queues && rankyoke trace queues.json
     ./queues 1 && rankyoke trace queues.json */
#include <rankyoke.h>
#include <stdio.h>
#include <stdlib.h>

enum { kernels = 10, steps = 200000 };
static double roots[kernels];

/* One gang, so that a GPU has room for all ten. */
static void find_root(int k, int queue) {
  (void)queue; /* gcc overlooks its use in the clause */
#pragma acc parallel num_gangs(1) vector_length(32) present(roots) async(queue)
  {
    double x = 1;
    for (int step = 0; step < steps; step++) x += (k + 2 - x * x) / 100;
    roots[k] = x;
  }
}

int main(int argc, char **argv) {
  enum { synchronous = -2 };
  int queues = argc > 1 ? atoi(argv[1]) : kernels;
  if (queues < 1) return fputs("usage: queues [NUMBER_OF_QUEUES]\n", stderr), 1;

#pragma acc data copyout(roots)
  {
    /* A kernel's first launch may wait for the whole GPU, so it must not be behind the gate. */
    find_root(0, synchronous);

    ryk_trace_start("queues.json");
    ryk_trace_gate_close();
    ryk_trace_begin("submit");
    for (int k = 0; k < kernels; k++) {
      char name[32];
      int queue = 1 + k % queues;
      snprintf(name, sizeof name, "kernel %d", k + 1);
      ryk_trace_acc_begin(name, queue);
      find_root(k, queue);
      ryk_trace_acc_end(queue);
    }
    ryk_trace_end();
    ryk_trace_gate_open();
#pragma acc wait
    ryk_trace_stop();
  }

  for (int k = 0; k < kernels; k++) {
    double error = roots[k] * roots[k] - (k + 2);
    if (!(error * error < 1e-20)) return 1;
  }
  puts("correct");
  return 0;
}
