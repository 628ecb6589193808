!> Ten kernels on ten OpenACC queues, or on as many as the argument says. Did they run at the same time?
!>   ./queues && rankyoke trace queues.json
!>   ./queues 1 && rankyoke trace queues.json
program queues_at_once
  use, intrinsic :: iso_fortran_env, only: real64
  use openacc, only: acc_async_sync
  use rankyoke
  implicit none

  integer, parameter :: kernels = 10, steps = 200000
  real(real64) :: roots(kernels)
  character(32) :: text
  integer :: queues, queue, k, status

  queues = kernels
  status = 0
  call get_command_argument(1, text)
  if (text /= '') read (text, *, iostat=status) queues
  if (status /= 0 .or. queues < 1) error stop 'usage: queues [NUMBER_OF_QUEUES]'

  !$acc data copyout(roots)
  ! A kernel's first launch may wait for the whole GPU, so it must not be behind the gate.
  call find_root(roots, 1, acc_async_sync)

  call ryk_trace_start('queues.json')
  call ryk_trace_gate_close()
  call ryk_trace_begin('submit')
  do k = 1, kernels
    queue = 1 + mod(k - 1, queues)
    write (text, '(a, i0)') 'kernel ', k
    call ryk_trace_acc_begin(text, queue)
    call find_root(roots, k, queue)
    call ryk_trace_acc_end(queue)
  end do
  call ryk_trace_end()
  call ryk_trace_gate_open()
  !$acc wait
  call ryk_trace_stop()
  !$acc end data

  if (.not. all(abs(roots**2 - [(k + 1, k=1, kernels)]) < 1e-10_real64)) error stop 'wrong'
  print '(a)', 'correct'

contains

  !> One gang, so that a GPU has room for all ten.
  subroutine find_root(found, which, on)
    real(real64), intent(inout) :: found(kernels)
    integer, value, intent(in) :: which, on
    real(real64) :: x
    integer :: step

    !$acc parallel num_gangs(1) vector_length(32) present(found) private(x, step) async(on)
    x = 1
    do step = 1, steps
      x = x + (which + 1 - x*x)/100
    end do
    found(which) = x
    !$acc end parallel
  end subroutine find_root

end program queues_at_once
