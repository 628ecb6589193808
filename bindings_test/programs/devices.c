// Binding and the acc calls, as seen through the CUDA driver. It runs on the fake driver and on a real one.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <rankyoke.h>
#include <unistd.h>

#include "check.h"

#define WORLD RYK_COMM_WORLD
#define DRIVER(name, ...) ((int (*)())dlsym(dlopen("libcuda.so.1", RTLD_NOW), name))(__VA_ARGS__)

static int driver_count(void) {
  int count = 0;
  return DRIVER("cuInit", 0) == 0 && DRIVER("cuDeviceGetCount", &count) == 0 ? count : 0;
}

// The first eight digits of the UUID of the GPU on which this thread has a context.
static const char *current_gpu(void) {
  static __thread char text[16];
  unsigned char uuid[16];
  int device;
  if (DRIVER("cuCtxGetDevice", &device) != 0 || DRIVER("cuDeviceGetUuid_v2", uuid, device) != 0) return "none";
  sprintf(text, "%02x%02x%02x%02x", uuid[0], uuid[1], uuid[2], uuid[3]);
  return text;
}

static void use_memory(void) {
  long there[100], back[100] = {0};
  for (int i = 0; i < 100; i++) there[i] = i * i;
  char *a = ryk_acc_malloc(sizeof there), *b = ryk_acc_malloc(sizeof there);
  CHECK(a && b && !ryk_acc_malloc((size_t)1 << 50) && !ryk_acc_malloc(0));
  ryk_acc_memcpy_to_device(a, there, sizeof there);
  ryk_acc_memcpy_device_async(b, a, sizeof there, 1);
  ryk_acc_memcpy_from_device(back + 1, b + 8, sizeof there - 8);
  CHECK(memcmp(there, back, sizeof there) == 0);
  ryk_acc_free(a), ryk_acc_free(b), ryk_acc_free(NULL);
}

static void *use_on_thread(void *uuid) {
  use_memory();
  CHECK(strncmp(current_gpu(), (char *)uuid + 4, 8) == 0);
  return NULL;
}

static int size_of(ryk_comm comm) {
  int size = 0;
  if (comm != RYK_COMM_NULL) ryk_comm_size(comm, &size);
  return size;
}

static void describe(const ryk_placement *me) {
  ryk_acc_init(ryk_acc_device_default);
  ryk_acc_init(ryk_acc_device_default);
  use_memory();
  CHECK(ryk_acc_get_device_type() == (me->gpu < 0 ? ryk_acc_device_host : ryk_acc_device_nvidia));
  CHECK(ryk_acc_get_device_num(ryk_acc_device_nvidia) == me->device);
  if (me->gpu >= 0) {
    CHECK(strncmp(current_gpu(), me->uuid + 4, 8) == 0);
    CHECK(strcmp(ryk_acc_get_property_string(me->device, ryk_acc_device_nvidia, ryk_acc_property_name), me->name) == 0);
    CHECK(ryk_acc_get_property(me->device, ryk_acc_device_nvidia, ryk_acc_property_memory) > 1 << 30);
  }
  CHECK(ryk_acc_get_num_devices(ryk_acc_device_nvidia) == (me->gpu < 0 ? 0 : driver_count()));
  printf("local %d/%d gpu %d device %d sees %d sharing %d comms %d %d %d\n",
         me->local_rank, me->local_size, me->gpu, me->device,
         driver_count(), me->sharing, size_of(me->node_comm), size_of(me->gpu_ranks_comm), size_of(me->same_gpu_comm));
}

int main(int argc, char **argv) {
  ryk_placement me;
  void *context;
  int strays = -1;
  if (argc > 3) ryk_set_option(argv[2], argv[3]);

  SCENARIO("count") {
    printf("%d devices\n", ryk_acc_get_num_devices(ryk_acc_device_nvidia));
    CHECK(!dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
    return 0;
  }
  SCENARIO("choose") { // a program that picks for itself
    ryk_acc_set_device_num(atoi(getenv("RYK_LOCAL_RANK")), ryk_acc_device_nvidia);
    ryk_acc_init(ryk_acc_device_nvidia);
    printf("chose %d on %s\n", ryk_acc_get_device_num(ryk_acc_device_nvidia), current_gpu());
    return 0;
  }
  SCENARIO("early") {
    if (getenv("STAGGER")) usleep(300000 * atoi(getenv(getenv("STAGGER"))));
    ryk_acc_get_num_devices(ryk_acc_device_nvidia);
    ryk_bind_early(&me);
    describe(&me);
    if (getenv("STAGGER")) sleep(1);
    return 0;
  }
  SCENARIO("reset") {
    pthread_t thread;
    ryk_bind_early(&me);
    ryk_acc_init(ryk_acc_device_nvidia);
    CHECK(DRIVER("cuDevicePrimaryCtxReset_v2", 0) == 0); // as cudaDeviceReset does
    CHECK(pthread_create(&thread, NULL, use_on_thread, me.uuid) == 0 && pthread_join(thread, NULL) == 0);
    describe(&me);
    ryk_acc_shutdown(ryk_acc_device_nvidia);
    unsigned flags;
    int active = 1;
    CHECK(DRIVER("cuDevicePrimaryCtxGetState", 0, &flags, &active) == 0 && !active);
    use_on_thread(me.uuid);
    return 0;
  }

  SCENARIO("late") CHECK(driver_count() > 0 && DRIVER("cuDevicePrimaryCtxRetain", &context, 0) == 0);
  SCENARIO("early-then-gather") ryk_bind_early(NULL);
  ryk_init(&argc, &argv);
  SCENARIO("returned") ryk_comm_set_errhandler(WORLD, RYK_ERRORS_RETURN);
  int code = ryk_bind(WORLD, &me);
  SCENARIO("returned") {
    printf("code %d\n", code);
    return ryk_finalize();
  }
  SCENARIO("insist") ryk_acc_init(ryk_acc_device_nvidia);
  SCENARIO("overrun") ryk_acc_memcpy_to_device(ryk_acc_malloc(1024), argv, 1 << 20);
  SCENARIO("swapped") ryk_acc_memcpy_to_device(&me, ryk_acc_malloc(8), 8);
  describe(&me);
  ryk_check_contexts(&strays);
  SCENARIO("late") CHECK(strays == (me.device != 0));
  else CHECK(strays == 0);
  SCENARIO("hold") ryk_barrier(WORLD), sleep(2);
  return ryk_finalize();
}
