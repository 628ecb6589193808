// The acc calls steer the compiler's runtime, in the orders that real codes use, and share one context with it.
#include <openacc.h>
#include <rankyoke.h>

#include "../programs/check.h"

static int region_is_on_gpu(void) {
  int on_gpu;
#pragma acc parallel num_gangs(1) copyout(on_gpu)
  on_gpu = acc_on_device(acc_device_nvidia);
  return on_gpu;
}

static void fill_our_memory(void) {
  int *memory = ryk_acc_malloc(100 * sizeof *memory), back[100];
#pragma acc parallel loop deviceptr(memory) async(1)
  for (int i = 0; i < 100; i++) memory[i] = 3 * i;
  ryk_acc_memcpy_from_device_async(back, memory, sizeof back, 1);
  CHECK(back[99] == 297);
  ryk_acc_free(memory);
}

static size_t free_memory(void) { return ryk_acc_get_property(0, ryk_acc_device_nvidia, ryk_acc_property_free_memory); }

int main(int argc, char **argv) {
  const size_t small = 200 << 20;
  size_t idle = free_memory();
  SCENARIO("directives-first") {
    CHECK(region_is_on_gpu());
    size_t with_context = free_memory();
    ryk_bind_early(NULL);
    ryk_acc_init(ryk_acc_device_nvidia);
    fill_our_memory();
    CHECK(with_context + small < idle && free_memory() + small > with_context);
  }
  SCENARIO("calls-first") {
    ryk_bind_early(NULL);
    CHECK(ryk_acc_get_num_devices(ryk_acc_device_nvidia) == 1 && free_memory() + small > idle);
    ryk_acc_set_device_num(0, ryk_acc_device_nvidia);
    ryk_acc_init(ryk_acc_device_nvidia);
    ryk_acc_init(ryk_acc_device_nvidia);
    size_t with_context = free_memory();
    fill_our_memory();
    CHECK(region_is_on_gpu() && with_context + small < idle && free_memory() + small > with_context);
    ryk_acc_set_device_type(ryk_acc_device_host);
    CHECK(!region_is_on_gpu() && ryk_acc_get_device_type() == ryk_acc_device_host);
    ryk_acc_set_device_type(ryk_acc_device_nvidia);
    CHECK(region_is_on_gpu());
    ryk_acc_shutdown(ryk_acc_device_nvidia);
    CHECK(free_memory() + small > idle);
    ryk_acc_init(ryk_acc_device_nvidia);
    fill_our_memory();
  }
  puts("steered");
  return 0;
}
