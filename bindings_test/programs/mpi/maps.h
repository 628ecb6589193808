// A reduction that shows any fault of order or layout: the composition of maps x -> (2 a + 1) x + b.
// It is associative and does not commute, and each element has a gap between a and b.
#pragma once
#include <mpi.h>

// This is how many integers a map spans.
enum { map_width = 3 };

struct maps {
  MPI_Datatype type;
  MPI_Op composition;
};

static void compose(void *first, void *second, int *count, MPI_Datatype *type) {
  // The type may have been freed by now, and must still be usable here.
  int size;
  MPI_Type_size(*type, &size);
  if (size != 2 * sizeof(int)) MPI_Abort(MPI_COMM_WORLD, 99);
  for (int i = 0; i < *count; i++) {
    const unsigned *f = (unsigned *)first + map_width * i;
    unsigned *g = (unsigned *)second + map_width * i;
    g[2] += (2 * g[0] + 1) * f[2];
    g[0] += f[0] + 2 * f[0] * g[0];
  }
}

static struct maps make_maps(void) {
  struct maps maps;
  MPI_Type_vector(2, 1, 2, MPI_UNSIGNED, &maps.type);
  MPI_Type_commit(&maps.type);
  MPI_Op_create(compose, 0, &maps.composition);
  return maps;
}

static void free_maps(struct maps *maps) {
  MPI_Type_free(&maps->type);
  MPI_Op_free(&maps->composition);
}
