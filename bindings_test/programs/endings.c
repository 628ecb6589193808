// Ways for rank 1 to leave while the others wait for it. Every rank first prints its pid.
#include <rankyoke.h>
#include <signal.h>
#include <unistd.h>

#include "check.h"

static volatile sig_atomic_t signals;
static void count_signal(int number) { signals += number == SIGUSR1; }

int main(int argc, char **argv) {
  int rank;
  SCENARIO("never-joins") if (strcmp(getenv("RYK_RANK"), "1") == 0) return 0;
  SCENARIO("stubborn") signal(SIGTERM, SIG_IGN);
  signal(SIGUSR1, count_signal);
  ryk_init(&argc, &argv);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  printf("pid %d\n", (int)getpid());
  ryk_barrier(RYK_COMM_WORLD);
  if (rank == 1) {
    SCENARIO("crash") *(volatile int *)(uintptr_t)argc = 0;
    SCENARIO("killed") raise(SIGKILL);
    SCENARIO("stubborn") exit(7);
    SCENARIO("forgets") return 0;
    SCENARIO("hangs") for (;;) pause();
  }
  SCENARIO("checkpoint") while (!signals) usleep(1000);
  SCENARIO("child") {
    char command[4200];
    snprintf(command, sizeof command, "'%s' alone", argv[0]);
    CHECK(system(command) == 0);
  }
  SCENARIO("alone") CHECK(rank == 0);
  ryk_finalize();
  SCENARIO("late-failure") {
    if (rank == 1) return 5;
    sleep(1);
    puts("results written");
  }
  return 0;
}
