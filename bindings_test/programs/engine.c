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

static void exchange(size_t count) {
  long *data = malloc(count * sizeof *data);
  for (size_t i = 0; i < count; i += 509) data[i] = rank == 0 ? (long)i : -1;
  data[count - 1] = rank == 0 ? 7 : -1;
  ryk_status status;
  int got, bytes;
  if (rank == 0) {
    ryk_send(data, count, RYK_LONG, 1, 0, WORLD);
  } else {
    ryk_recv(data, count, RYK_LONG, 0, 0, WORLD, &status);
    ryk_get_count(&status, RYK_LONG, &got);
    ryk_get_count(&status, RYK_BYTE, &bytes);
    CHECK((size_t)got == count && bytes == (count * 8 >> 31 ? RYK_UNDEFINED : (int)(count * 8)));
  }
  ryk_allreduce(RYK_IN_PLACE, data, count, RYK_LONG, RYK_SUM, WORLD);
  for (size_t i = 0; i < count - 1; i += 509) CHECK(data[i] == 2 * (long)i);
  CHECK(data[count - 1] == 14);
  free(data);
}

// As a container's default profile does.
static void forbid_single_copy(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(rules), rules}) == 0);
}

static void check_growth(long before) { CHECK(status_field("VmHWM:") - before < 32 << 10); }

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

int main(int argc, char **argv) {
  SCENARIO("forbidden-copy") forbid_single_copy();
  ryk_init(&argc, &argv);
  ryk_comm_rank(WORLD, &rank);
  ryk_comm_size(WORLD, &size);
  ryk_barrier(WORLD);
  long before = status_field("VmRSS:"), one = 1, sum = 0;

  SCENARIO("huge") exchange(((size_t)1 << 28) + 1001);
  SCENARIO("forbidden-copy") exchange(1000003);
  SCENARIO("sleeping-root") {
    if (rank == 0) sleep(1);
    for (long i = 0; i < 2000000; i++) {
      ryk_reduce(&i, &sum, 1, RYK_LONG, RYK_SUM, 0, WORLD);
      CHECK(rank != 0 || sum == i * size);
    }
    check_growth(before);
  }
  SCENARIO("flood") { // rank 0 is inside the library, waiting for rank 2, while rank 1 sends as fast as it can
    if (rank == 2) sleep(1), ryk_send(&one, 1, RYK_LONG, 0, 1, WORLD);
    if (rank == 0) ryk_recv(&sum, 1, RYK_LONG, 2, 1, WORLD, RYK_STATUS_IGNORE);
    for (long i = 0; i < 1000000; i++) {
      if (rank == 1) ryk_send(&i, 1, RYK_LONG, 0, 0, WORLD);
      if (rank == 0) ryk_recv(&sum, 1, RYK_LONG, 1, 0, WORLD, RYK_STATUS_IGNORE), CHECK(sum == i);
    }
    check_growth(before);
  }
  SCENARIO("progress") { // a send completes while its receiver waits in a collective
    static long data[1 << 18];
    ryk_request request = RYK_REQUEST_NULL;
    if (rank == 0) ryk_irecv(data, COUNT(data), RYK_LONG, 1, 0, WORLD, &request);
    if (rank == 1) usleep(50000), data[12345] = 7, ryk_send(data, COUNT(data), RYK_LONG, 0, 0, WORLD);
    ryk_barrier(WORLD);
    ryk_wait(&request, RYK_STATUS_IGNORE);
    CHECK(data[12345] == 7);
  }
  SCENARIO("many-requests") { // matched in the worst order, first as posted receives and then as unexpected messages
    enum { n = 100000 };
    static ryk_request requests[2 * n];
    static int sent[n], got[n];
    for (int late = 0; late < 2; late++) {
      for (int i = 0; i < n && !late; i++) ryk_irecv(&got[i], 1, RYK_INT, 1 - rank, n - 1 - i, WORLD, &requests[i]);
      for (int i = 0; i < n; i++) sent[i] = i + late, ryk_isend(&sent[i], 1, RYK_INT, 1 - rank, i, WORLD, &requests[n + i]);
      for (int i = 0; i < n && late; i++) ryk_recv(&got[i], 1, RYK_INT, RYK_ANY_SOURCE, n - 1 - i, WORLD, RYK_STATUS_IGNORE);
      ryk_waitall(2 * n, requests, RYK_STATUSES_IGNORE);
      for (int i = 0; i < n; i++) CHECK(got[i] == n - 1 - i + late);
    }
  }
  SCENARIO("communicators") { // freeing one gives its shared memory back
    static long data[1 << 15];
    struct stat memory;
    for (int i = 0; i < 2000; i++) {
      ryk_comm comm;
      ryk_comm_dup(WORLD, &comm);
      data[0] = 1;
      ryk_allreduce(RYK_IN_PLACE, data, 1 + i % 2 * (COUNT(data) - 1), RYK_LONG, RYK_SUM, comm);
      CHECK(data[0] == size);
      ryk_comm_free(&comm);
    }
    CHECK(fstat(atoi(strchr(getenv("JOB_ADDRESS"), ':') + 1), &memory) == 0 && memory.st_blocks * 512 < 8 << 20);
    CHECK((memory.st_mode & 077) == 0 && memory.st_nlink == 0);
    check_growth(before);
  }
  SCENARIO("sleep") { // a long wait gives the core back
    double start = cpu_seconds();
    if (rank == 0) sleep(1);
    ryk_barrier(WORLD);
    CHECK(cpu_seconds() - start < 0.25);
  }
  SCENARIO("wide") {
    long left = -1, mine = rank;
    ryk_placement me;
    ryk_bind(WORLD, &me);
    ryk_allreduce(&one, &sum, 1, RYK_LONG, RYK_SUM, me.node_comm);
    ryk_sendrecv(&mine, 1, RYK_LONG, (rank + 1) % size, 0, &left, 1, RYK_LONG, RYK_ANY_SOURCE, 0, WORLD, RYK_STATUS_IGNORE);
    CHECK(sum == size && left == (rank + size - 1) % size && me.local_rank == rank);
  }
  ryk_finalize();
  if (rank == 0) printf("%s held on %d\n", argv[1], size);
  return 0;
}
