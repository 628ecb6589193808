/* Prints each rank's placement, and checks it against the node's communicator and the device that the rank has.
     rankyoke run -n 4 ./whereami */
#include <rankyoke.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank, local_rank;
  ryk_placement me;
  ryk_init(&argc, &argv);
  ryk_bind(RYK_COMM_WORLD, &me);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);

  printf("rank %d is %d of %d on node %d (%s), CPUs %s, ",
         rank, me.local_rank, me.local_size, me.node, me.host, me.cpus);
  if (me.gpu < 0)
    puts("no GPU");
  else
    printf("GPU %d (%s, %s), shared by %d\n", me.gpu, me.name, me.uuid, me.sharing);

  ryk_comm_rank(me.node_comm, &local_rank);
  int device = ryk_acc_get_device_num(ryk_acc_device_not_host);
  if (local_rank != me.local_rank || device != me.device) ryk_abort(RYK_COMM_WORLD, 1);
  ryk_finalize();
  if (rank == 0) puts("correct");
  return 0;
}
