// What the seeded programs share. Arguments: seed, rounds, and a folder where each rank writes its results.
// All ranks draw the same script; their data differ.
#pragma once
#include <mpi.h>

#include "mirror.h"

enum { most_ranks = 8 };

static uint64_t script, data;
static int world_rank, world_size, step;
static const char *folder;

static inline int draw(int below) { return next_random(&script) % below; }

#define SHOW(format, ...) printf("%d %d " format "\n", world_rank, step, __VA_ARGS__)

static inline int play(int argc, char **argv, void (*round)(void)) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  char path[4096];
  snprintf(path, sizeof path, "%s/rank%d", folder = argv[3], world_rank);
  CHECK(freopen(path, "w", stdout));
  uint64_t seeds = atoi(argv[1]), places = seeds + 99 * world_rank;
  for (int i = 0; i < atoi(argv[2]); i++) {
    script = next_random(&seeds), data = script + world_rank, step = i * 4;
    move_mirrors(&places), round();
  }
  return MPI_Finalize();
}
