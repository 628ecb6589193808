! Passes a value round a ring, and sends one to oneself. With a plain MPI_Send, either can wait for ever.
!   mpifort ring.f90 -o ring && mpiexec -n 4 ./ring
program ring
  use mpi_f08
  implicit none
  integer :: rank, ranks, next, previous, held, passed, hop, total, copy

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  next = modulo(rank + 1, ranks)
  previous = modulo(rank - 1, ranks)
  held = rank
  total = 0
  do hop = 1, ranks
    passed = held
    call MPI_Sendrecv(passed, 1, MPI_INTEGER, next, 0, held, 1, MPI_INTEGER, previous, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    total = total + held
  end do
  call MPI_Sendrecv(total, 1, MPI_INTEGER, rank, 1, copy, 1, MPI_INTEGER, rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE)

  if (held /= rank .or. copy /= ranks*(ranks - 1)/2) call MPI_Abort(MPI_COMM_WORLD, 1)
  if (rank == 0) print '(a)', 'correct'
  call MPI_Finalize()
end program ring
