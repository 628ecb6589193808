! MPI 4's messages and requests from Fortran. With F08 defined it uses mpi_f08, and otherwise mpi.
#ifdef F08
#define BINDINGS mpi_f08
#define REQUEST type(MPI_Request)
#define STATUS(name) type(MPI_Status) :: name
#define TAG(status) status%MPI_TAG
#else
#define BINDINGS mpi
#define REQUEST integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define TAG(status) status(MPI_TAG)
#endif

module callbacks
  use BINDINGS
  implicit none
  ! Each callback adds its digit to this.
  integer :: history = 0
contains
  subroutine query(extra_state, status, ierror)
    integer(MPI_ADDRESS_KIND), intent(in) :: extra_state
    STATUS(status)
    integer, intent(out) :: ierror
    history = 10*history + 1
    TAG(status) = int(extra_state)
    call MPI_Status_set_elements(status, MPI_INTEGER, 5, ierror)
  end subroutine

  subroutine release(extra_state, ierror)
    integer(MPI_ADDRESS_KIND), intent(in) :: extra_state
    integer, intent(out) :: ierror
    history = 10*history + 2
    ierror = merge(MPI_SUCCESS, MPI_ERR_OTHER, extra_state == 77)
  end subroutine

  subroutine cancel(extra_state, complete, ierror)
    integer(MPI_ADDRESS_KIND), intent(in) :: extra_state
    logical, intent(in) :: complete
    integer, intent(out) :: ierror
    history = 10*history + merge(4, 3, complete)
    ierror = merge(MPI_SUCCESS, MPI_ERR_OTHER, extra_state == 77)
  end subroutine
end module

program requests
  use callbacks
  implicit none
  integer :: rank, ranks, next, previous, ierror
  STATUS(status)

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  next = mod(rank + 1, ranks)
  previous = mod(rank + ranks - 1, ranks)
  call generalized()
  call partitioned()
  call without_freeing()
  call external32()
#ifdef F08
  call large_counts()
#endif
  call MPI_Finalize(ierror)
  if (rank == 0) print '(a)', 'correct'

contains

  subroutine generalized()
    REQUEST :: request
    integer :: count
    call MPI_Grequest_start(query, release, cancel, 77_MPI_ADDRESS_KIND, request, ierror)
    call MPI_Cancel(request, ierror)
    call MPI_Grequest_complete(request, ierror)
    call MPI_Cancel(request, ierror)
    call MPI_Wait(request, status, ierror)
    call MPI_Get_count(status, MPI_INTEGER, count, ierror)
    if (history /= 3412 .or. TAG(status) /= 77 .or. count /= 5) error stop 'generalized'
  end subroutine

  subroutine partitioned()
    integer, asynchronous :: sent(6), received(6)
    REQUEST :: both(2)
    logical :: arrived
    call MPI_Psend_init(sent, 3, 2_MPI_COUNT_KIND, MPI_INTEGER, next, 0, MPI_COMM_WORLD, MPI_INFO_NULL, both(1), ierror)
    call MPI_Precv_init(received, 2, 3_MPI_COUNT_KIND, MPI_INTEGER, previous, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &
                        both(2), ierror)
    call MPI_Startall(2, both, ierror)
    sent = [1, 2, 3, 4, 5, 6] + rank
    call MPI_Pready_list(2, [2, 0], both(1), ierror)
    call MPI_Pready(1, both(1), ierror)
    arrived = .false.
    do while (.not. arrived)
      call MPI_Parrived(both(2), 1, arrived, ierror)
    end do
    call MPI_Waitall(2, both, MPI_STATUSES_IGNORE, ierror)
    if (any(received /= [1, 2, 3, 4, 5, 6] + previous)) error stop 'partitioned'
    call MPI_Request_free(both(1), ierror)
    call MPI_Request_free(both(2), ierror)
  end subroutine

  ! Indices of requests count from 1.
  subroutine without_freeing()
    integer, asynchronous :: number
    REQUEST :: pending(2)
    integer :: index, found, indices(2)
    logical :: done
    number = rank
    pending(1) = MPI_REQUEST_NULL
    call MPI_Isendrecv_replace(number, 1, MPI_INTEGER, next, 4, previous, 4, MPI_COMM_WORLD, pending(2), ierror)
    done = .false.
    do while (.not. done)
      call MPI_Request_get_status_any(2, pending, index, done, status, ierror)
    end do
    call MPI_Request_get_status_some(2, pending, found, indices, MPI_STATUSES_IGNORE, ierror)
    if (index /= 2 .or. found /= 1 .or. indices(1) /= 2 .or. TAG(status) /= 4) error stop 'get_status'
    call MPI_Wait(pending(2), status, ierror)
    if (number /= previous) error stop 'isendrecv'
  end subroutine

  subroutine external32()
    character :: bytes(4)
    integer(MPI_ADDRESS_KIND) :: position
    position = 0
    call MPI_Pack_external('external32 ', [258], 1, MPI_INTEGER, bytes, 4_MPI_ADDRESS_KIND, position, ierror)
    if (position /= 4 .or. any(ichar(bytes) /= [0, 0, 1, 2])) error stop 'external32'
  end subroutine

#ifdef F08
  ! The kind of a count chooses the form.
  subroutine large_counts()
    use, intrinsic :: iso_c_binding, only: c_ptr
    integer(MPI_COUNT_KIND), parameter :: many = 3000000000_MPI_COUNT_KIND, one = 1
    integer(MPI_COUNT_KIND) :: count
    type(MPI_Datatype) :: huge_type
    type(c_ptr) :: detached
    integer :: number
    call MPI_Type_contiguous(many, MPI_INTEGER, huge_type)
    call MPI_Type_size(huge_type, count)
    call MPI_Type_free(huge_type)
    if (count /= 4*many) error stop 'type_size'
    call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0*one)
    call MPI_Bsend(rank, one, MPI_INTEGER, next, 0, MPI_COMM_WORLD)
    call MPI_Recv(number, one, MPI_INTEGER, previous, 0, MPI_COMM_WORLD, status)
    call MPI_Buffer_detach(detached, count)
    call MPI_Get_count(status, MPI_INTEGER, count)
    if (count /= 1 .or. number /= previous) error stop 'large message'
  end subroutine
#endif
end program
