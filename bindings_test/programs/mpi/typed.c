// Each line marked "warns" draws a warning, and no other does. Without MISTAKES the program runs and checks itself.
#include <complex.h>
#include <mpi.h>
#include <rankyoke.h>
#include <stdbool.h>

#include "../check.h"

#define SELF MPI_COMM_SELF
#define NOWHERE MPI_PROC_NULL, 0, SELF
#define PRECISION MPI_DOUBLE
#define TYPE_OF(holder) ((holder)->type)

static int sends;

extern int MPI_Bcast();
int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
  sends++;
  return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

inline int from_inline(double *x) { return ryk_bcast(x, 1, RYK_DOUBLE, 0, SELF); }

int main(int argc, char **argv) {
  static const MPI_Datatype constant = MPI_DOUBLE;
  static int ints[8];
  static double x[8], grid[2][3], cube[2][2][2];
  static double complex z;
  static long long wide;
  static int64_t wider;
  static unsigned positive;
  static char bytes[64];
  static enum { red, green } color;
  static struct { double value; int index; } pair;
  static struct { double x, y, z; } point;
  struct { MPI_Datatype type; unsigned count : 3; } holder = {MPI_INT, 1};
  struct { __typeof__(MPI_Send) *MPI_Send; } table = {MPI_Send};
  double varying[argc][argc], (*row)[argc] = varying, *next = x;
  struct unfinished *opaque = (void *)x;
  volatile double *watched = x;
  int n = 0, at = 0;
  MPI_Init(&argc, &argv);

  MPI_Send(x, 1, constant, NOWHERE);
  MPI_Send(x, 1, PRECISION, NOWHERE);
  table.MPI_Send(x, 1, MPI_DOUBLE, NOWHERE);
  MPI_Send(grid, 6, MPI_DOUBLE, NOWHERE);
  MPI_Send(&cube, 8, MPI_DOUBLE, NOWHERE);
  MPI_Send(&x, 8, MPI_DOUBLE, NOWHERE);
  MPI_Send(&z, 2, MPI_DOUBLE, NOWHERE);
  MPI_Send(x, 1, MPI_C_DOUBLE_COMPLEX, NOWHERE);
  MPI_Send(&point, 3, MPI_DOUBLE, NOWHERE);
  MPI_Send(&wide, 1, MPI_INT64_T, NOWHERE);
  MPI_Send(&wider, 1, MPI_LONG_LONG, NOWHERE);
  MPI_Send(&positive, 1, MPI_INT, NOWHERE);
  MPI_Send(bytes, 1, MPI_DOUBLE, NOWHERE);
  MPI_Send("12345678", 1, MPI_DOUBLE, NOWHERE);
  MPI_Send((void *)watched, 1, MPI_INT, NOWHERE);
  MPI_Send(x, 8, MPI_BYTE, NOWHERE);
  MPI_Send(x, 8, MPI_PACKED, NOWHERE);
  MPI_Send(ints, 4, MPI_CHAR, NOWHERE);
  MPI_Send(NULL, n, MPI_INT, NOWHERE);
  MPI_Send(0, n, MPI_INT, NOWHERE);
  MPI_Send(ints, 0, MPI_DOUBLE, NOWHERE);
  MPI_Send(&pair, 1, MPI_DOUBLE_INT, NOWHERE);
  MPI_Send(&color, holder.count, MPI_INT, NOWHERE);
  MPI_Send(opaque, 1, MPI_DOUBLE, NOWHERE);
  MPI_Send(x, 1, TYPE_OF(&holder), NOWHERE);
  MPI_Send(ints, 1, (argc) ? MPI_INT : MPI_DOUBLE, NOWHERE);
  MPI_Send((int[]){1, 2, 3}, 3, MPI_INT, NOWHERE);
  MPI_Send((MPI_Datatype[]){MPI_INT, MPI_INT, MPI_INT}, 1, MPI_AINT, NOWHERE);
  MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE, MPI_SUM, SELF);
  MPI_Sendrecv(ints, 1, MPI_INT, MPI_PROC_NULL, 0, x, 1, MPI_DOUBLE, NOWHERE, MPI_STATUS_IGNORE);
  MPI_Pack(x, 1, MPI_DOUBLE, ints, sizeof ints, &at, SELF);
  MPI_Unpack(ints, sizeof ints, &n, x, 1, MPI_DOUBLE, SELF);
  CHECK(sends == 28);

  n = 0;
  MPI_Send(next++, n++, MPI_DOUBLE, NOWHERE);
  ryk_send(row++, n++, RYK_DOUBLE, NOWHERE);
  MPI_Send(x, 1, (n++, MPI_DOUBLE), NOWHERE);
  CHECK(next == x + 1 && row == varying + 1 && n == 3);

#ifdef MISTAKES
  const float *singles = NULL;
  bool flag;
  MPI_Request request;
  MPI_Reduce(&n, x, 1, MPI_DOUBLE, MPI_SUM, 0, SELF);                      // warns
  MPI_Reduce(x, &n, 1, MPI_DOUBLE, MPI_SUM, 0, SELF);                      // warns
  ryk_allreduce(RYK_IN_PLACE, ints, n, RYK_DOUBLE, RYK_SUM, SELF);         // warns
  MPI_Isend(singles, 1, PRECISION, NOWHERE, &request);                     // warns
  MPI_Bcast(&wider, 1, MPI_INT, 0, SELF);                                  // warns
  ryk_bcast(&flag, 1, MPI_INT, 0, SELF);                                   // warns
  MPI_Send(x, 1, RYK_LONG, NOWHERE);                                       // warns
  MPI_Gatherv(x, 1, MPI_DOUBLE, ints, ints, ints, MPI_FLOAT, 0, SELF);     // warns
  MPI_Unpack(bytes, 8, &n, ints, 1, MPI_DOUBLE, SELF);                     // warns
  MPI_File_write_at(NULL, 0, ints, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);      // warns
#endif
  return MPI_Finalize();
}
