// What the seeded programs share. Their arguments are a seed, the number of rounds, and a folder for their results.
// Every rank draws the same script of calls, and has data of its own.
#pragma once
#include <mpi.h>

#include "mirror.h"

enum { most_ranks = 8 };

// These are the states of the two generators.
static uint64_t script, data;
static int world_rank, world_size;
// Each line of the results has the step, so that a difference can be traced to its call.
static int step;
static const char *folder;

// Gives the same number on every rank, from 0 to below - 1.
static inline int draw(int below) { return next_random(&script) % below; }

#define SHOW(format, ...) printf("%d %d " format "\n", world_rank, step, __VA_ARGS__)

// Is the whole of a program's main.
static inline int play(int argc, char **argv, void (*round)(void)) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  folder = argv[3];
  char path[4096];
  snprintf(path, sizeof path, "%s/rank%d", folder, world_rank);
  FILE *results = freopen(path, "w", stdout);
  CHECK(results);
  uint64_t seeds = atoi(argv[1]);
  uint64_t places = seeds + 99 * world_rank;
  for (int i = 0; i < atoi(argv[2]); i++) {
    script = next_random(&seeds);
    data = script + world_rank;
    step = i * 4;
    move_mirrors(&places);
    round();
  }
  return MPI_Finalize();
}
