! Is compiled with 8-byte default integers, and sums some as DATATYPE. Under DEFAULTS its counts are that wide too.
program wide
#if defined F08
  use mpi_f08
#elif !defined MPIF_H
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
#ifdef DEFAULTS
  integer :: count = 4, ierror
#else
  integer(4) :: count = 4, ierror
#endif
  integer :: values(4) = [1, 2, 3, 2**40]

  call MPI_Init(ierror)
  call MPI_Allreduce(MPI_IN_PLACE, values, count, DATATYPE, MPI_SUM, MPI_COMM_WORLD, ierror)
  if (any(values /= [2, 4, 6, 2**41])) stop 1
  call MPI_Finalize(ierror)
end program wide
