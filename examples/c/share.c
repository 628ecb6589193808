/* GPU and CPU ranks share one integral. Each GPU goes to one rank, which takes more of the work; the rest use the CPU.
     rankyoke run -n 4 ./share */
#include <math.h>
#include <openacc.h>
#include <rankyoke.h>
#include <stdio.h>

enum { strips_per_share = 1000000, gpu_shares = 20 };

int main(int argc, char **argv) {
  int rank, on_gpu;
  ryk_placement me;
  ryk_set_option("RYK_SURPLUS", "host");
  ryk_init(&argc, &argv);
  ryk_bind(RYK_COMM_WORLD, &me);
  ryk_acc_init(ryk_acc_device_default);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);

  long strips = strips_per_share * (me.gpu >= 0 ? gpu_shares : 1), last, total;
  ryk_scan(&strips, &last, 1, RYK_LONG, RYK_SUM, RYK_COMM_WORLD);
  ryk_allreduce(&strips, &total, 1, RYK_LONG, RYK_SUM, RYK_COMM_WORLD);

  double area = 0;
#pragma acc parallel loop reduction(+ : area)
  for (long strip = last - strips; strip < last; strip++) {
    double x = (strip + 0.5) / total;
    area += 4 / (1 + x * x) / total;
  }
#pragma acc parallel num_gangs(1) copyout(on_gpu)
  on_gpu = !acc_on_device(acc_device_host);
  printf("rank %d summed %ld strips on the %s\n", rank, strips, on_gpu ? "GPU" : "CPU");

  ryk_allreduce(RYK_IN_PLACE, &area, 1, RYK_DOUBLE, RYK_SUM, RYK_COMM_WORLD);
  if (!(fabs(area - M_PI) < 1e-9)) ryk_abort(RYK_COMM_WORLD, 1);
  if (rank == 0) puts("correct");
  return ryk_finalize();
}
