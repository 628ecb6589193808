! One program for use mpi and, with -DF08, for use mpi_f08. Its argument is a file that it may write.
#ifdef F08
#define HANDLE(kind) type(kind)
#define STATUS type(MPI_Status) :: status
#define SENDER status%MPI_SOURCE
#define MODULE_NAME mpi_f08
#else
#define HANDLE(kind) integer
#define STATUS integer :: status(MPI_STATUS_SIZE)
#define SENDER status(MPI_SOURCE)
#define MODULE_NAME mpi
#endif

module checks
  use MODULE_NAME
  implicit none
  integer :: rank, ranks, next, previous, ierr
  integer(MPI_ADDRESS_KIND) :: deleted = 0
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds .and. ierr == MPI_SUCCESS) return
    print *, 'failed: ', what
    call MPI_Abort(MPI_COMM_WORLD, 99, ierr)
  end subroutine check

  subroutine messages()
    integer, asynchronous :: grid(4, 3), column(4)
    integer :: which, done, indices(2), i
    character(5) :: word
    logical :: flag
    HANDLE(MPI_Request) :: requests(2), many(40)
    STATUS
    grid = reshape([(100*rank + i, i=1, 12)], shape(grid))
    requests(1) = MPI_REQUEST_NULL
    call MPI_Irecv(column, 4, MPI_INTEGER, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, requests(2), ierr)
    call MPI_Send(grid(1, 2), 4, MPI_INTEGER, next, 1, MPI_COMM_WORLD, ierr)
    call MPI_Waitany(2, requests, which, status, ierr)
    call check(which == 2 .and. SENDER == previous .and. all(column == 100*previous + [5, 6, 7, 8]), 'an element')
    call check(requests(2) == MPI_REQUEST_NULL, 'a completed request')
    call MPI_Irecv(grid(:, 3), 4, MPI_INTEGER, previous, 2, MPI_COMM_WORLD, requests(2), ierr)
    call MPI_Send(grid(2, 1:2), 2, MPI_INTEGER, next, 2, MPI_COMM_WORLD, ierr)
    call MPI_Waitsome(2, requests, done, indices, MPI_STATUSES_IGNORE, ierr)
    call check(done == 1 .and. indices(1) == 2 .and. all(grid(1:2, 3) == 100*previous + [2, 6]), 'a section in place')
    call MPI_Testany(2, requests, which, flag, MPI_STATUS_IGNORE, ierr)
#ifndef MPICH
    call check(flag .and. which == MPI_UNDEFINED, 'no active request')  ! MPICH 4.0 adds 1 even to this
#endif
    do i = 1, size(many)
      call MPI_Ibarrier(MPI_COMM_WORLD, many(i), ierr)
    end do
    call MPI_Waitall(size(many), many, MPI_STATUSES_IGNORE, ierr)
    call check(all(many == MPI_REQUEST_NULL), 'many requests')
    word = merge('hello', '     ', rank == 0)
    call MPI_Bcast(word, 5, MPI_CHARACTER, 0, MPI_COMM_WORLD, ierr)
    call check(word == 'hello', 'characters as a buffer')
#ifdef F08
    grid = rank
    call MPI_Irecv(grid(4, :), 2, MPI_INTEGER, previous, 3, MPI_COMM_WORLD, requests(1))
    call MPI_Isend(grid(1, :), 2, MPI_INTEGER, next, 3, MPI_COMM_WORLD, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call check(all(grid(4, :) == [previous, previous, rank]) .and. all(grid(:3, :) == rank), 'a section with gaps')
#endif
  end subroutine messages

#ifdef F08
  subroutine append_digits(first_address, second_address, count, datatype)
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
    type(c_ptr), value :: first_address, second_address
    integer :: count
    type(MPI_Datatype) :: datatype
    integer, pointer :: first(:, :), second(:, :)
    call c_f_pointer(first_address, first, [2, count])
    call c_f_pointer(second_address, second, [2, count])
#else
  subroutine append_digits(first, second, count, datatype)
    integer, intent(in) :: count, datatype, first(2, count)
    integer, intent(inout) :: second(2, count)
#endif
    if (datatype /= MPI_2INTEGER) stop 98
    second(1, :) = first(1, :)*second(2, :) + second(1, :)
    second(2, :) = first(2, :)*second(2, :)
  end subroutine append_digits

  subroutine collectives()
    integer :: digits(2), dims(2), coords(2), ones(ranks), places(ranks), values(ranks), i
    logical :: periods(2), same
    real(8) :: total
    HANDLE(MPI_Op) :: op
    HANDLE(MPI_Comm) :: grid
    HANDLE(MPI_Datatype) :: types(ranks)
    total = rank
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierr)
    call check(nint(total) == ranks*(ranks - 1)/2, 'in place')
    call check(MPI_Wtick() < 1, 'a function')
    call MPI_Op_create(append_digits, .false., op, ierr)
    digits = [rank + 1, 10]
    call MPI_Allreduce(MPI_IN_PLACE, digits, 1, MPI_2INTEGER, op, MPI_COMM_WORLD, ierr)
    call check(digits(1) == 12345/10**(5 - ranks), 'an operation that does not commute')
    ones = 1
    places = [(4*i, i=0, ranks - 1)]
    types = MPI_INTEGER
    call MPI_Alltoallw(ones*rank, ones, places, types, values, ones, places, types, MPI_COMM_WORLD, ierr)
    call check(all(4*values == places), 'arrays of types')
    dims = 0
    call MPI_Dims_create(ranks, 2, dims, ierr)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, dims, [.true., .false.], .false., grid, ierr)
    call MPI_Cart_get(grid, 2, dims, periods, coords, ierr)
    call check(periods(1) .and. .not. periods(2) .and. coords(1) == rank/dims(2), 'logical arrays')
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [previous], MPI_UNWEIGHTED, 1, [next], MPI_UNWEIGHTED, &
                                        MPI_INFO_NULL, .false., grid, ierr)
    call MPI_Dist_graph_neighbors_count(grid, dims(1), dims(2), same, ierr)
    call check(.not. same, 'no weights')
  end subroutine collectives

  subroutine note_deletion(comm, keyval, attribute, extra, ierror)
    HANDLE(MPI_Comm) :: comm
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: attribute, extra
    if (comm /= MPI_COMM_NULL .and. keyval /= MPI_KEYVAL_INVALID) deleted = attribute + extra
    ierror = MPI_SUCCESS
  end subroutine note_deletion

  subroutine objects(path)
    character(*), intent(in) :: path
    integer(MPI_ADDRESS_KIND), parameter :: big = 2_MPI_ADDRESS_KIND**40, extra = 3
    integer(MPI_ADDRESS_KIND) :: attribute, address(1)
    integer(MPI_OFFSET_KIND) :: bytes
    integer, volatile :: far
    integer :: keyval, length
    character(12) :: text
    logical :: flag
    HANDLE(MPI_Comm) :: twin
    HANDLE(MPI_Info) :: info
    HANDLE(MPI_File) :: file
    HANDLE(MPI_Datatype) :: absolute
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, keyval, extra, ierr)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, big, ierr)
    call MPI_Comm_dup(MPI_COMM_WORLD, twin, ierr)
    call MPI_Comm_free(twin, ierr)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, attribute, flag, ierr)
    call check(deleted == big + extra .and. flag .and. attribute >= 32767 .and. attribute <= huge(0), 'attributes')
    call MPI_Info_create(info, ierr)
    call MPI_Info_set(info, ' key  ', ' a value ', ierr)
    call MPI_Info_get(info, 'key', len(text), text, flag, ierr)
    call check(flag .and. text == 'a value', 'blanks')
    call MPI_Info_get(info, 'other', len(text), text, flag, ierr)
    call MPI_Sizeof(big, length, ierr)
    call check(.not. flag .and. length == 8, 'a missing key')
    far = rank
    call MPI_Get_address(far, address(1), ierr)
    call MPI_Type_create_struct(1, [1], address, [MPI_INTEGER], absolute, ierr)
    call MPI_Type_commit(absolute, ierr)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, ranks - 1, MPI_COMM_WORLD, ierr)
    call check(far == ranks - 1, 'absolute addresses')
    call MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE + MPI_MODE_WRONLY + MPI_MODE_DELETE_ON_CLOSE, &
                       info, file, ierr)
    call MPI_File_write_ordered(file, text, rank + 1, MPI_CHARACTER, MPI_STATUS_IGNORE, ierr)
    call MPI_Barrier(MPI_COMM_WORLD, ierr)
    call MPI_File_get_size(file, bytes, ierr)
    call MPI_File_close(file, ierr)
    call check(bytes == ranks*(ranks + 1)/2 .and. file == MPI_FILE_NULL, 'a file')
  end subroutine objects
end module checks

program bindings
  use checks
  implicit none
  character(400) :: path
  call get_command_argument(1, path)
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  next = mod(rank + 1, ranks)
  previous = mod(rank + ranks - 1, ranks)
  call messages()
  call collectives()
  call objects(path)
  if (rank == 0) print '(a)', 'correct'
  call MPI_Finalize(ierr)
end program bindings
