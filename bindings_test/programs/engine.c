// The engine at its limits.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <rankyoke.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

static int rank, size;
#define WORLD RYK_COMM_WORLD

// Sends and then sums an array, of which only every so many elements are set and checked.
static void exchange(size_t count) {
  enum { step = 509 };
  long *data = malloc(count * sizeof *data);
  for (size_t i = 0; i < count; i += step) data[i] = rank == 0 ? (long)i : -1;
  data[count - 1] = rank == 0 ? 7 : -1;
  if (rank == 0) {
    ryk_send(data, count, RYK_LONG, 1, 0, WORLD);
  } else {
    ryk_status status;
    int got, bytes;
    ryk_recv(data, count, RYK_LONG, 0, 0, WORLD, &status);
    ryk_get_count(&status, RYK_LONG, &got);
    ryk_get_count(&status, RYK_BYTE, &bytes);
    CHECK((size_t)got == count);
    CHECK(bytes == (count * sizeof *data > INT32_MAX ? RYK_UNDEFINED : (int)(count * sizeof *data)));
  }
  ryk_allreduce(RYK_IN_PLACE, data, count, RYK_LONG, RYK_SUM, WORLD);
  for (size_t i = 0; i < count - 1; i += step) CHECK(data[i] == 2 * (long)i);
  CHECK(data[count - 1] == 14);
  free(data);
}

// A container's default profile does the same.
static void forbid(int system_call) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, system_call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {.len = COUNT(rules), .filter = rules};
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

// Each root comes twice, since it learns from a failure. In the last turns one rank sends more than there is room for.
static void gather_large_blocks(void) {
  enum { count = 400001, untouched = -1 };
  int *block = malloc((count + 1) * sizeof *block);
  int *all = malloc((size * count + 1) * sizeof *all);
  ryk_comm_set_errhandler(WORLD, RYK_ERRORS_RETURN);
  for (int turn = 0; turn < 3 * size; turn++) {
    int root = turn % size;
    int sender_of_too_much = turn < 2 * size ? -1 : (root + size - 1) % size;
    for (int i = 0; i <= count; i++) block[i] = rank * count + i + turn;
    for (int i = 0; i <= size * count; i++) all[i] = untouched;
    int error = ryk_gather(block, count + (rank == sender_of_too_much), RYK_INT, all, count, RYK_INT, root, WORLD);
    CHECK((error != RYK_SUCCESS) == (rank == root && sender_of_too_much >= 0));
    for (int i = 0; rank == root && i < size * count; i++) CHECK(all[i] == i + turn);
    CHECK(all[size * count] == untouched);
  }
  free(block);
  free(all);
}

static long kib_at_start;

static void check_growth(void) { CHECK(status_field("VmHWM:") - kib_at_start < 32 << 10); }

// The test passes the job's address on, and that names the descriptor of its shared memory.
static struct stat job_memory(void) {
  struct stat memory;
  int descriptor = atoi(strchr(getenv("JOB_ADDRESS"), ':') + 1);
  CHECK(fstat(descriptor, &memory) == 0);
  return memory;
}

static long shared_bytes(void) { return job_memory().st_blocks * 512; }

static void sleeping_root(void) {
  if (rank == 0) sleep(1);
  for (long i = 0; i < 2000000; i++) {
    long sum;
    ryk_reduce(&i, &sum, 1, RYK_LONG, RYK_SUM, 0, WORLD);
    CHECK(rank != 0 || sum == i * size);
  }
  check_growth();
}

// Rank 0 is inside the library, waiting for rank 2, while rank 1 sends as fast as it can.
static void flood(void) {
  enum { messages = 1000000 };
  long value = 0;
  if (rank == 0) {
    ryk_recv(&value, 1, RYK_LONG, 2, 1, WORLD, RYK_STATUS_IGNORE);
    for (long i = 0; i < messages; i++) {
      ryk_recv(&value, 1, RYK_LONG, 1, 0, WORLD, RYK_STATUS_IGNORE);
      CHECK(value == i);
    }
  } else if (rank == 1) {
    for (long i = 0; i < messages; i++) ryk_send(&i, 1, RYK_LONG, 0, 0, WORLD);
  } else {
    sleep(1);
    ryk_send(&value, 1, RYK_LONG, 0, 1, WORLD);
  }
  check_growth();
}

// A send completes while its receiver waits in a collective.
static void progress(void) {
  static long data[1 << 18];
  ryk_request request = RYK_REQUEST_NULL;
  if (rank == 0) {
    ryk_irecv(data, COUNT(data), RYK_LONG, 1, 0, WORLD, &request);
  } else {
    usleep(50000);
    data[12345] = 7;
    ryk_send(data, COUNT(data), RYK_LONG, 0, 0, WORLD);
  }
  ryk_barrier(WORLD);
  ryk_wait(&request, RYK_STATUS_IGNORE);
  CHECK(data[12345] == 7);
}

// The messages are matched in the worst order, with the receives posted either before they come or after.
static void many_requests(int late) {
  enum { n = 100000 };
  static ryk_request sends[n], receives[n];
  static int sent[n], got[n];
  int peer = 1 - rank;
  if (!late)
    for (int i = 0; i < n; i++) ryk_irecv(&got[i], 1, RYK_INT, peer, n - 1 - i, WORLD, &receives[i]);
  for (int i = 0; i < n; i++) {
    sent[i] = i + late;
    ryk_isend(&sent[i], 1, RYK_INT, peer, i, WORLD, &sends[i]);
  }
  if (late)
    for (int i = 0; i < n; i++) ryk_recv(&got[i], 1, RYK_INT, RYK_ANY_SOURCE, n - 1 - i, WORLD, RYK_STATUS_IGNORE);
  else
    ryk_waitall(n, receives, RYK_STATUSES_IGNORE);
  ryk_waitall(n, sends, RYK_STATUSES_IGNORE);
  for (int i = 0; i < n; i++) CHECK(got[i] == n - 1 - i + late);
}

// Freeing one gives its shared memory back.
static void communicators(void) {
  static long data[1 << 15];
  for (int i = 0; i < 2000; i++) {
    ryk_comm comm;
    ryk_comm_dup(WORLD, &comm);
    data[0] = 1;
    ryk_allreduce(RYK_IN_PLACE, data, i % 2 ? COUNT(data) : 1, RYK_LONG, RYK_SUM, comm);
    CHECK(data[0] == size);
    ryk_comm_free(&comm);
  }
  CHECK(shared_bytes() < 8 << 20);
  CHECK((job_memory().st_mode & 077) == 0 && job_memory().st_nlink == 0);
  check_growth();
}

// A sum from ryk_alloc_mem into a window is copied nowhere on its way, and freeing them gives their memory back.
static void allocated(void) {
  enum { count = 5 << 20 };
  long *input, *total, bytes = count * sizeof *input;
  ryk_win window;
  ryk_alloc_mem(bytes, RYK_INFO_NULL, &input);
  ryk_win_allocate(bytes, 1, RYK_INFO_NULL, WORLD, &total, &window);
  for (long i = 0; i < count; i++) {
    input[i] = i + rank;
    total[i] = -1;
  }
  ryk_barrier(WORLD);
  long before = shared_bytes();
  CHECK(before >= 2 * size * bytes);
  ryk_allreduce(input, total, count, RYK_LONG, RYK_SUM, WORLD);
  CHECK(shared_bytes() - before < 64 << 10);
  for (long i = 0; i < count; i++) CHECK(total[i] == i * size + size * (size - 1) / 2);
  ryk_free_mem(input);
  ryk_win_free(&window);
  ryk_barrier(WORLD);
  CHECK(shared_bytes() < bytes / 2);
}

// A long wait gives the core back.
static void sleeping(void) {
  clock_t start = clock();
  if (rank == 0) sleep(1);
  ryk_barrier(WORLD);
  CHECK(clock() - start < CLOCKS_PER_SEC / 4);
}

static void wide(void) {
  long one = 1, sum = 0, left = -1, mine = rank;
  ryk_placement me;
  ryk_bind(WORLD, &me);
  CHECK(me.local_rank == rank);
  ryk_allreduce(&one, &sum, 1, RYK_LONG, RYK_SUM, me.node_comm);
  CHECK(sum == size);
  ryk_sendrecv(&mine, 1, RYK_LONG, (rank + 1) % size, 0, &left, 1, RYK_LONG, RYK_ANY_SOURCE, 0, WORLD,
               RYK_STATUS_IGNORE);
  CHECK(left == (rank + size - 1) % size);
}

int main(int argc, char **argv) {
  SCENARIO("forbidden-copy") forbid(SYS_process_vm_readv);
  SCENARIO("forbidden-write") forbid(SYS_process_vm_writev);
  ryk_init(&argc, &argv);
  ryk_comm_rank(WORLD, &rank);
  ryk_comm_size(WORLD, &size);
  ryk_barrier(WORLD);
  kib_at_start = status_field("VmRSS:");

  const char *scenario = argv[1];
  if (strcmp(scenario, "huge") == 0) exchange(((size_t)1 << 28) + 1001);
  else if (strcmp(scenario, "forbidden-copy") == 0) exchange(1000003);
  else if (strcmp(scenario, "forbidden-write") == 0) gather_large_blocks();
  else if (strcmp(scenario, "large-gather") == 0) gather_large_blocks();
  else if (strcmp(scenario, "sleeping-root") == 0) sleeping_root();
  else if (strcmp(scenario, "flood") == 0) flood();
  else if (strcmp(scenario, "progress") == 0) progress();
  else if (strcmp(scenario, "many-receives") == 0) many_requests(0);
  else if (strcmp(scenario, "many-messages") == 0) many_requests(1);
  else if (strcmp(scenario, "communicators") == 0) communicators();
  else if (strcmp(scenario, "allocated") == 0) allocated();
  else if (strcmp(scenario, "sleep") == 0) sleeping();
  else if (strcmp(scenario, "wide") == 0) wide();
  else CHECK(!"a known scenario");

  ryk_finalize();
  if (rank == 0) printf("%s held on %d\n", scenario, size);
  return 0;
}
