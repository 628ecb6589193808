// Ways for rank 1 to leave while the others wait for it. Every rank first prints its pid.
#include <rankyoke.h>
#include <signal.h>
#include <unistd.h>

#include "scenario.h"

static int *volatile nowhere = (int *)8;
static volatile sig_atomic_t signals;

static void count_signal(int number) { signals += number == SIGUSR1; }

static void run_alone(const char *program) {
  char command[4200];
  snprintf(command, sizeof command, "'%s' alone", program);
  CHECK(system(command) == 0);
}

static int world_size(void) {
  int size;
  ryk_comm_size(RYK_COMM_WORLD, &size);
  return size;
}

int main(int argc, char **argv) {
  SCENARIO("never-joins") if (strcmp(getenv("RYK_RANK"), "1") == 0) return 0;
  SCENARIO("stubborn") signal(SIGTERM, SIG_IGN);
  signal(SIGUSR1, count_signal);
  ryk_init(&argc, &argv);
  int rank;
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  printf("pid %d\n", (int)getpid());
  ryk_barrier(RYK_COMM_WORLD);

  int leaves = rank == 1;
  SCENARIO("none") leaves = 0;
  SCENARIO("crash") if (leaves) *nowhere = 0;
  SCENARIO("killed") if (leaves) raise(SIGKILL);
  SCENARIO("stubborn") if (leaves) exit(7);
  SCENARIO("forgets") if (leaves) return 0;
  SCENARIO("hangs") while (leaves) pause();
  SCENARIO("checkpoint") while (!signals) usleep(1000);
  SCENARIO("child") run_alone(argv[0]);
  SCENARIO("alone") CHECK(world_size() == 1);
  ryk_finalize();
  SCENARIO("late-failure") {
    if (leaves) return 5;
    sleep(1);
    puts("results written");
  }
  CHECK(scenarios_run > 0);
  return 0;
}
