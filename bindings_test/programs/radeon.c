// Binding and the acc calls on a machine with AMD GPUs. It links fakes/rocm.c.
#include <rankyoke.h>

#include "scenario.h"

int hsa_init(void);
extern char *fake_gpu_memory;

int main(int argc, char **argv) {
  ryk_placement me;
  SCENARIO("late") hsa_init();
  ryk_init(&argc, &argv);
  ryk_bind(RYK_COMM_WORLD, &me);
  hsa_init();
  CHECK(ryk_acc_get_device_type() == ryk_acc_device_radeon);
  CHECK(ryk_acc_get_num_devices(ryk_acc_device_nvidia) == 0);
  CHECK(strcmp(ryk_acc_get_property_string(me.device, ryk_acc_device_radeon, ryk_acc_property_vendor), "AMD") == 0);
  SCENARIO("steer") ryk_acc_init(ryk_acc_device_radeon);
  SCENARIO("allocate") ryk_acc_malloc(8);
  SCENARIO("send") ryk_bcast(fake_gpu_memory, 1, RYK_INT, 0, RYK_COMM_WORLD);
  printf("%s is device %d of %d\n", me.uuid, me.device, ryk_acc_get_num_devices(ryk_acc_device_radeon));
  CHECK(scenarios_run == 1);
  return ryk_finalize();
}
