! A session, an intercommunicator of rank 0 and the others, and collectives on it.
! It uses the mpi module, or with -DF08 mpi_f08.
#ifdef F08
#define HANDLE(name) type(name)
#else
#define HANDLE(name) integer
#endif

program sessions
#ifdef F08
  use mpi_f08
#else
  use mpi
#endif
  implicit none
  HANDLE(MPI_Session) :: session
  HANDLE(MPI_Group) :: world, first, others
  HANDLE(MPI_Comm) :: inter
  HANDLE(MPI_Info) :: info
  HANDLE(MPI_Request) :: request
  HANDLE(MPI_Datatype), allocatable :: types(:)
  integer, allocatable, asynchronous :: sent(:), got(:), counts(:), displs(:)
  character(MPI_MAX_PSET_NAME_LEN) :: text
  integer :: rank, ranks, peers, length, round, total, ierror, i
  logical :: found

  call MPI_Info_create(info, ierror)
  call MPI_Info_set(info, 'thread_level', 'MPI_THREAD_FUNNELED', ierror)
  call MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, session, ierror)
  call MPI_Info_free(info, ierror)

  ! In Fortran a length does not count a closing NUL.
  call MPI_Session_get_info(session, info, ierror)
  length = 10
  call MPI_Info_get_string(info, 'thread_level', length, text, found, ierror)
  call check(found .and. text == 'MPI_THREAD' .and. length == len('MPI_THREAD_FUNNELED'), 'the hint')
  length = len(text)
  call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, text, ierror)
  call check(text == 'mpi://WORLD' .and. length == len_trim(text), 'the process set')

  call MPI_Group_from_session_pset(session, text, world, ierror)
  call MPI_Group_rank(world, rank, ierror)
  call MPI_Group_size(world, ranks, ierror)
  call MPI_Group_incl(world, 1, [0], first, ierror)
  call MPI_Group_excl(world, 1, [0], others, ierror)
  if (rank == 0) then
    call join(first, others)
  else
    call join(others, first)
  end if
  call MPI_Comm_remote_size(inter, peers, ierror)

  ! These arrays are as long as the remote group, and not as the caller's own.
  allocate (sent(peers), got(peers), counts(peers), displs(peers), types(peers))
  counts = 1
  displs = [(4*i, i=0, peers - 1)]
  types = MPI_INTEGER
  call MPI_Alltoallw_init(sent, counts, displs, types, got, counts, displs, types, inter, MPI_INFO_NULL, request, &
                          ierror)
  do round = 1, 2
    sent = 100*round + rank
    call MPI_Start(request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    if (rank == 0) call check(all(got == [(100*round + i, i=1, peers)]), 'the blocks of the others')
    if (rank /= 0) call check(all(got == 100*round), 'the block of the first')
  end do
  call MPI_Request_free(request, ierror)

#ifdef F08
  call MPI_Allreduce(rank, total, 1_MPI_COUNT_KIND, MPI_INTEGER, MPI_MAX, inter, ierror)
#else
  call MPI_Allreduce(rank, total, 1, MPI_INTEGER, MPI_MAX, inter, ierror)
#endif
  call check(total == merge(ranks - 1, 0, rank == 0), 'the reduction')

  call MPI_Session_finalize(session, ierror)
  if (rank == 0) print '(a)', 'correct'
  deallocate (sent, got, counts, displs, types)

contains

  subroutine join(local, remote)
    HANDLE(MPI_Group), intent(in) :: local, remote
    call MPI_Intercomm_create_from_groups(local, 0, remote, 0, 'test', MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, inter, &
                                          ierror)
  end subroutine

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

end program
