// Transforms a plane wave with FFTW's distributed transform, and finds the one peak of its spectrum.
#include <complex.h>
#include <fftw3-mpi.h>
#include <math.h>
#include <stdio.h>

enum { side = 32, waves_down = 21, waves_across = 5 };

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  fftw_mpi_init();
  ptrdiff_t rows, first_row;
  fftw_complex *plane = fftw_alloc_complex(fftw_mpi_local_size_2d(side, side, MPI_COMM_WORLD, &rows, &first_row));
  fftw_plan plan = fftw_mpi_plan_dft_2d(side, side, plane, plane, MPI_COMM_WORLD, FFTW_FORWARD, FFTW_ESTIMATE);
  for (int i = 0; i < rows * side; i++) {
    plane[i] = cexp(2 * M_PI * I * (waves_down * (first_row + i / side) + waves_across * (i % side)) / side);
  }
  fftw_execute(plan);

  struct {
    double height;
    int place;
  } peak = {0, 0};
  for (int i = 0; i < rows * side; i++) {
    if (cabs(plane[i]) <= peak.height) continue;
    peak.height = cabs(plane[i]);
    peak.place = first_row * side + i;
  }
  MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
  if (rank == 0) printf("%d ranks found %.6f at %d, %d\n", size, peak.height, peak.place / side, peak.place % side);
  fftw_destroy_plan(plan);
  fftw_free(plane);
  return MPI_Finalize();
}
