// A span is the program's first use of OpenACC, the special queues get spans too, and only exit ends the trace.
#include <rankyoke.h>

int main(void) {
  for (int queue = 1; queue >= -2; queue--) {
    ryk_trace_acc_begin("queued", queue);
#pragma acc parallel num_gangs(1) async(queue)
    for (volatile int step = 0; step < 100000; step++) continue;
    ryk_trace_acc_end(queue);
  }
#pragma acc wait
}
