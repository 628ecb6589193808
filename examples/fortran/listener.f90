! A thread sleeps in a probe and serves messages, until the main thread cancels it.
!   rankyoke run -n 4 ./listener
program listener
  use omp_lib, only: omp_get_num_threads, omp_get_thread_num
  use rankyoke
  implicit none
  integer :: provided, rank, ranks, total
  type(ryk_token) :: stop

  call ryk_init_thread(RYK_THREAD_MULTIPLE, provided)
  call ryk_comm_rank(RYK_COMM_WORLD, rank)
  call ryk_comm_size(RYK_COMM_WORLD, ranks)
  call ryk_token_create(stop)
  total = 0

  !$omp parallel num_threads(2)
  if (omp_get_num_threads() < 2) error stop 'this needs two threads'
  if (omp_get_thread_num() == 0) then
    call greet_everyone()
    call ryk_token_cancel(stop)
  else
    call serve()
  end if
  !$omp end parallel

  call ryk_token_free(stop)
  if (total /= ranks*(ranks - 1)/2) call ryk_abort(RYK_COMM_WORLD, 1)
  if (rank == 0) print '(a)', 'correct'
  call ryk_finalize()

contains

  subroutine greet_everyone()
    integer :: other
    do other = 0, ranks - 1
      call ryk_ssend(rank, 1, RYK_INTEGER, other, 0, RYK_COMM_WORLD)
    end do
    call ryk_barrier(RYK_COMM_WORLD)
  end subroutine greet_everyone

  subroutine serve()
    integer :: value
    logical :: found
    type(ryk_message) :: message
    do
      call ryk_mprobe_cancellable(RYK_ANY_SOURCE, 0, RYK_COMM_WORLD, stop, found, message, RYK_STATUS_IGNORE)
      if (.not. found) return
      call ryk_mrecv(value, 1, RYK_INTEGER, message, RYK_STATUS_IGNORE)
      total = total + value
    end do
  end subroutine serve
end program listener
