! What differs between the Fortran ABIs: handles, sentinels, callbacks and the modules' own symbols.
! It is for use mpi and, with -DF08, for use mpi_f08. It has one barrier, and its argument is a file that it may write.
#ifdef F08
#define HANDLE(kind) type(kind)
#define STATUSES(n) type(MPI_Status) :: statuses(n)
#define SENDER(i) statuses(i)%MPI_SOURCE
#define STATUS(i) statuses(i)
#define MODULE_NAME mpi_f08
#else
#define HANDLE(kind) integer
#define STATUSES(n) integer :: statuses(MPI_STATUS_SIZE, n)
#define SENDER(i) statuses(MPI_SOURCE, i)
#define STATUS(i) statuses(:, i)
#define MODULE_NAME mpi
#endif

module checks
  use, intrinsic :: iso_c_binding
  use MODULE_NAME
  implicit none
  integer :: rank, ranks, next, previous, ierr, handled = 0, deleted = 0
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds .and. ierr == MPI_SUCCESS) return
    print *, 'failed: ', what
    call MPI_Abort(MPI_COMM_WORLD, 99, ierr)
  end subroutine check

  subroutine messages()
    integer, asynchronous :: got(2), grid(3, 3)
    integer :: which, count, bytes
    HANDLE(MPI_Request) :: requests(3)
    STATUSES(3)
    requests(1) = MPI_REQUEST_NULL
    call MPI_Irecv(got, 2, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(2), ierr)
    call MPI_Isend(rank, 1, MPI_INTEGER, next, 1, MPI_COMM_WORLD, requests(3), ierr)
    call MPI_Waitany(2, requests, which, STATUS(1), ierr)
    call MPI_Get_count(STATUS(1), MPI_INTEGER, count, ierr)
    call check(which == 2 .and. SENDER(1) == previous .and. count == 1 .and. got(1) == previous, 'a wildcard')
    call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, ierr)
    call check(requests(2) == MPI_REQUEST_NULL .and. .not. requests(3) /= MPI_REQUEST_NULL, 'completed requests')

    grid = rank
    call MPI_Allreduce(MPI_IN_PLACE, grid(2, :), 3, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, ierr)
    call check(all(grid(2, :) == ranks - 1) .and. all(grid(1, :) == rank), 'a section in place')
#if defined(F08) && defined(FOR_mpich)
    call MPI_Ibcast(grid(3, :), 3, MPI_INTEGER, 1, MPI_COMM_WORLD, requests(1), ierr)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, ierr)
    call check(all(grid(3, :) == 1) .and. all(grid(1, :) == rank), 'a section that a request holds')
    call MPI_Bcast(grid(1, :), 2_MPI_COUNT_KIND, MPI_INTEGER, 1, MPI_COMM_WORLD, ierr)
    call check(all(grid(1, :) == [1, 1, rank]), 'a large count')
#endif
    call MPI_Sizeof(1d0, bytes, ierr)
    call check(bytes == 8, 'the size of a number')
  end subroutine messages

  subroutine from_the_bottom()
    integer, volatile :: number
    integer(MPI_ADDRESS_KIND) :: place(1)
    HANDLE(MPI_Datatype) :: absolute, parts(1)
    number = rank
    parts = MPI_INTEGER
    call MPI_Get_address(number, place(1), ierr)
    call MPI_Type_create_struct(1, [1], place, parts, absolute, ierr)
    call MPI_Type_commit(absolute, ierr)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD, ierr)
    call MPI_Type_free(absolute, ierr)
    call check(number == 1 .and. absolute == MPI_DATATYPE_NULL, 'an absolute address')
  end subroutine from_the_bottom

  subroutine add(in, inout, count, datatype)
#ifdef F08
    type(c_ptr), value :: in, inout
    integer, pointer :: a, b
#else
    integer, intent(in) :: in
    integer, intent(inout) :: inout
#endif
    integer :: count
    HANDLE(MPI_Datatype) :: datatype
    if (count /= 1 .or. datatype /= MPI_INTEGER) error stop 'an operation got the wrong datatype'
#ifdef F08
    call c_f_pointer(in, a)
    call c_f_pointer(inout, b)
    b = a + b
#else
    inout = in + inout
#endif
  end subroutine add

  ! The interfaces of mpi_f08 give a callback's arguments no intent.
  subroutine handle(comm, code)
    HANDLE(MPI_Comm) :: comm
    integer :: code
    if (comm == MPI_COMM_SELF .and. code == MPI_ERR_ROOT) handled = handled + 1
  end subroutine handle

  subroutine delete(comm, key, value, extra_state, code)
    HANDLE(MPI_Comm) :: comm
    integer :: key, code
    integer(MPI_ADDRESS_KIND) :: value, extra_state
    if (comm /= MPI_COMM_NULL .and. key /= MPI_KEYVAL_INVALID .and. value + extra_state == 12) deleted = deleted + 1
    code = MPI_SUCCESS
  end subroutine delete

  subroutine callbacks()
    integer :: total, key
    integer(MPI_ADDRESS_KIND) :: value
    logical :: found
    HANDLE(MPI_Op) :: sum
    HANDLE(MPI_Errhandler) :: handler
    HANDLE(MPI_Comm) :: twin
    call MPI_Op_create(add, .true., sum, ierr)
    call MPI_Allreduce(1, total, 1, MPI_INTEGER, sum, MPI_COMM_WORLD, ierr)
    call check(total == ranks, 'an operation')
    call MPI_Op_free(sum, ierr)

    call MPI_Comm_create_errhandler(handle, handler, ierr)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler, ierr)
    call MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_ROOT, ierr)
    call MPI_Errhandler_free(handler, ierr)
    call check(handled == 1, 'an error handler')

    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, delete, key, 5_MPI_ADDRESS_KIND, ierr)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 7_MPI_ADDRESS_KIND, ierr)
    call MPI_Comm_dup(MPI_COMM_WORLD, twin, ierr)
    call MPI_Comm_free(twin, ierr)
    call check(deleted == 1, 'an attribute')
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_IO, value, found, ierr)
    call check(found .and. value == MPI_ANY_SOURCE, 'a predefined attribute')
  end subroutine callbacks

  subroutine texts_and_files()
    character(MPI_MAX_OBJECT_NAME) :: name
    character(500) :: path
    integer :: length, got
    class(*), allocatable :: anything
    HANDLE(MPI_File) :: file
    call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, ierr)
    call check(name == 'MPI_COMM_WORLD' .and. length == 14, 'a name')
    call get_command_argument(1, path)
    call MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, ierr)
    call MPI_File_write_at(file, 4_MPI_OFFSET_KIND*rank, rank, 1, MPI_INTEGER, MPI_STATUS_IGNORE, ierr)
    call MPI_File_read_at(file, 4_MPI_OFFSET_KIND*rank, got, 1, MPI_INTEGER, MPI_STATUS_IGNORE, ierr)
    allocate (anything, source=file)
    call check(got == rank .and. same_type_as(anything, anything), 'a file')
    call MPI_File_close(file, ierr)
    call check(file == MPI_FILE_NULL, 'a closed file')
  end subroutine texts_and_files
end module checks

program bindings
  use checks
  implicit none
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  call check(ranks > 1 .and. MPI_Wtime() >= 0, 'one job')
  next = modulo(rank + 1, ranks)
  previous = modulo(rank - 1, ranks)
  call messages()
  call from_the_bottom()
  call callbacks()
  call texts_and_files()
  call MPI_Barrier(MPI_COMM_WORLD, ierr)
  if (rank == 0) print '(a)', 'correct'
  call MPI_Finalize(ierr)
end program bindings
