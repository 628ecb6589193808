! The hangs of stalls.c, in each Fortran binding. A comment marks each line that a test names.
program stalls
#if defined(F08)
  use mpi_f08
#elif defined(F90)
  use mpi
#endif
  implicit none
#if !defined(F08) && !defined(F90)
  include 'mpif.h'
#endif
  integer, parameter :: ranks = 4, large = 2**18
  integer, save :: numbers(large)
  integer :: rank, total(1), ierror
  logical :: found
  character(16) :: scenario

  call get_command_argument(1, scenario)
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  ! The layer must leave Fortran's own constants alone.
  total = rank
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
  if (total(1) /= 6) error stop 'the sum is wrong'
  call give(modulo(rank + 1, ranks), 1)
  call take(MPI_ANY_SOURCE, MPI_ANY_TAG)
  call MPI_Barrier(MPI_COMM_WORLD, ierror)

  select case (scenario)
  case ('skipped')
    if (rank == 3) call take(0, 0)
    call MPI_Barrier(MPI_COMM_WORLD, ierror)  ! meet
  case ('different')
    if (rank == 3) call MPI_Bcast(numbers, large, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror)
    if (rank /= 3) call MPI_Barrier(MPI_COMM_WORLD, ierror)
  case ('tag', 'peer')
    if (rank == 0) call give(3, 7)
    if (rank == 3 .and. scenario == 'tag') call take(0, 8)
    if (rank == 3 .and. scenario == 'peer') call take(1, 7)
  case ('cycle')
    call take(modulo(rank + 1, ranks), 0)
  case ('finalized')
    if (rank == 0) call take(3, 0)
  case ('polling')
    found = rank /= 3
    do while (.not. found)
      call MPI_Iprobe(0, 5, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE, ierror)  ! poll
    end do
  case default
    error stop 'there is no such scenario'
  end select
  call MPI_Finalize(ierror)

contains

  subroutine give(dest, tag)
    integer, intent(in) :: dest, tag
    call MPI_Send(numbers, 1, MPI_INTEGER, dest, tag, MPI_COMM_WORLD, ierror)
  end subroutine

  subroutine take(source, tag)
    integer, intent(in) :: source, tag
    call MPI_Recv(numbers, 1, MPI_INTEGER, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)  ! take
  end subroutine
end program
