! A program that keeps its own MPI. One call replaces the snippet that gathers host ids and deals out the GPUs.
!   mpifort beside.f90 $(pkg-config --cflags --libs rankyoke) -o beside && mpirun -n 4 ./beside
! With mpi_f08, pass MPI_COMM_WORLD%MPI_VAL.
program beside
  use mpi
  use rankyoke
  implicit none
  integer :: rank, ranks, counted, ierr
  type(ryk_placement) :: me
  type(ryk_comm) :: world

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)

  call ryk_bind_mpi(MPI_COMM_WORLD, me)
  if (me%gpu < 0) me%name = 'no GPU'
  print '(3(a, i0), 4a)', 'rank ', rank, ' is ', me%local_rank, ' of ', me%local_size, &
    ' on ', trim(me%host), ', and has ', trim(me%name)

  ! Rankyoke's collectives can serve the same ranks.
  counted = 1
  call ryk_comm_from_mpi(MPI_COMM_WORLD, world)
  call ryk_allreduce(RYK_IN_PLACE, counted, 1, RYK_INTEGER, RYK_SUM, world)
  call ryk_comm_free(world)

  if (counted /= ranks) call MPI_Abort(MPI_COMM_WORLD, 1, ierr)
  if (rank == 0) print '(a)', 'correct'
  call MPI_Finalize(ierr)
end program beside
