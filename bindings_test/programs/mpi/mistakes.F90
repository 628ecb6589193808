! A deadlock, and sums that are wrong when default reals are made wider, through each module.
program mistakes
#if defined F08
  use mpi_f08
#elif defined OWN
  use rankyoke, MPI_Init => ryk_init, MPI_Finalize => ryk_finalize, MPI_Recv => ryk_recv, &
    MPI_Allreduce => ryk_allreduce, &
    MPI_Bcast => ryk_bcast, MPI_COMM_WORLD => RYK_COMM_WORLD, MPI_REAL => RYK_REAL, MPI_SUM => RYK_SUM, &
    MPI_STATUS_IGNORE => RYK_STATUS_IGNORE, MPI_IN_PLACE => RYK_IN_PLACE, MPI_REAL4 => RYK_REAL4
#else
  use mpi
#endif
  implicit none
  type, bind(c) :: point
    real(4) :: x, y
  end type point
  character(16) :: scenario
  real :: x(4) = 1, total(4)
  complex(4) :: z(2) = (1, 1)
  type(point) :: p(3) = point(1, 1)
  integer :: ierror

  call get_command_argument(1, scenario)
  call MPI_Init(ierror)
  print '(a)', 'started'
  if (scenario == 'deadlock') call MPI_Recv(x, 1, MPI_REAL4, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror) ! receive
  if (scenario == 'bcast') call MPI_Bcast(x, 4, MPI_REAL, 0, MPI_COMM_WORLD, ierror)
  call MPI_Allreduce(MPI_IN_PLACE, z, 4, MPI_REAL4, MPI_SUM, MPI_COMM_WORLD, ierror)
  call MPI_Allreduce(MPI_IN_PLACE, p, 6, MPI_REAL4, MPI_SUM, MPI_COMM_WORLD, ierror)
  if (scenario == 'sum') call MPI_Allreduce(x(1:4:2), total, 2, MPI_REAL, MPI_SUM, MPI_COMM_WORLD, ierror) ! sum
  call MPI_Finalize(ierror)
end program mistakes
