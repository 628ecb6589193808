! One-sided communication through the mpi module, or with -DF08 through mpi_f08.
program windows
  use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer
#ifdef F08
  use mpi_f08
  implicit none
  type(MPI_Win) :: win
  type(MPI_Request) :: request
#else
  use mpi
  implicit none
  integer :: win, request
#endif
  integer(MPI_ADDRESS_KIND), parameter :: bytes = 32, start = 0, second = 1
  integer, asynchronous :: held(8), values(4), fetched(4), old, one
  integer, pointer :: own(:), theirs(:)
  integer(MPI_ADDRESS_KIND) :: attribute, part
  type(c_ptr) :: base
  integer :: rank, ranks, next, previous, unit, ierror, i
  logical :: found

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  next = mod(rank + 1, ranks)
  previous = mod(rank + ranks - 1, ranks)
  held = 0
  values = [(10*rank + i, i=1, 4)]
  one = 1

  call MPI_Win_create(held, bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, ierror)
  call MPI_Win_get_attr(win, MPI_WIN_SIZE, attribute, found, ierror)
  call check(found .and. attribute == bytes, 'the size')
  call MPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, attribute, found, ierror)
  call check(found .and. attribute == 4, 'the unit')
  call MPI_Win_fence(0, win, ierror)
  call MPI_Put(values, 4, MPI_INTEGER, next, second, 4, MPI_INTEGER, win, ierror)
  call MPI_Win_fence(MPI_MODE_NOSUCCEED, win, ierror)
  call check(all(held(2:5) == [(10*previous + i, i=1, 4)]), 'put')

  call MPI_Win_lock_all(0, win, ierror)
  call MPI_Rget(fetched, 4, MPI_INTEGER, next, second, 4, MPI_INTEGER, win, request, ierror)
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  call check(all(fetched == values), 'rget')
  call MPI_Fetch_and_op(one, old, MPI_INTEGER, 0, start, MPI_SUM, win, ierror)
  call MPI_Win_unlock_all(win, ierror)
  call check(old >= 0 .and. old < ranks, 'fetch_and_op')
  call MPI_Win_free(win, ierror)
  call check(rank /= 0 .or. held(1) == ranks, 'the counter')

  call MPI_Win_allocate_shared(bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, win, ierror)
  call c_f_pointer(base, own, [8])
  call MPI_Win_fence(0, win, ierror)
  own = rank
  call MPI_Win_fence(0, win, ierror)
  call MPI_Win_shared_query(win, next, part, unit, base, ierror)
  call c_f_pointer(base, theirs, [8])
  call check(part == bytes .and. unit == 4 .and. all(theirs == next), 'shared memory')
  call MPI_Win_free(win, ierror)

  if (rank == 0) print '(a)', 'correct'
  call MPI_Finalize(ierror)

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop what
  end subroutine
end program
