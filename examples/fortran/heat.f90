!> The heat equation on the unit square, each rank taking a strip on its own GPU, or on the CPU if it has none.
!> The start is sin(pi x) sin(pi y), which decays as exp(-2 pi**2 t).
!>   rankyoke run -n 4 ./heat [POINTS [STEPS]]
module strip
  use, intrinsic :: iso_fortran_env, only: real64
  use rankyoke
  implicit none
  private
  public :: solve
  real(real64), parameter, public :: courant = 0.2_real64

contains

  !> Takes the steps, and gives the sum over all ranks of the last one's squared changes.
  subroutine solve(n, columns, u, steps, left, right, residual)
    integer, value, intent(in) :: n, columns, steps, left, right
    real(real64), intent(inout) :: u(0:n + 1, 0:columns + 1)
    real(real64), intent(out) :: residual
    real(real64), allocatable :: change(:, :)
    real(real64) :: largest
    integer :: step, i, j

    allocate (change(n, columns), source=0.0_real64)
    !$acc data copy(u, change)
    do step = 1, steps
      call shift(n, u(1, 1), left, u(1, columns + 1), right)
      call shift(n, u(1, columns), right, u(1, 0), left)
      largest = 0
      !$acc parallel loop collapse(2) reduction(max:largest) present(u, change)
      do j = 1, columns
        do i = 1, n
          change(i, j) = courant*(u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4*u(i, j))
          largest = max(largest, abs(change(i, j)))
        end do
      end do
      !$acc parallel loop collapse(2) present(u, change)
      do j = 1, columns
        do i = 1, n
          u(i, j) = u(i, j) + change(i, j)
        end do
      end do
      call ryk_allreduce(RYK_IN_PLACE, largest, 1, RYK_DOUBLE_PRECISION, RYK_MAX, RYK_COMM_WORLD)
      if (largest > 1) call ryk_abort(RYK_COMM_WORLD, 1) ! unstable
    end do
    !$acc end data
    ! A plain sum would differ in its last digits from one number of ranks to another.
    call ryk_dot_exact(change, change, size(change), residual, RYK_COMM_WORLD)
  end subroutine solve

  !> Sends an edge to one neighbour and fills a halo from the other, straight from GPU memory.
  subroutine shift(n, edge, dest, halo, source)
    integer, intent(in) :: n, dest, source
    real(real64), intent(inout) :: edge(n), halo(n)
    !$acc host_data use_device(edge, halo)
    call ryk_sendrecv(edge, n, RYK_DOUBLE_PRECISION, dest, 0, &
                      halo, n, RYK_DOUBLE_PRECISION, source, 0, RYK_COMM_WORLD, RYK_STATUS_IGNORE)
    !$acc end host_data
  end subroutine shift

end module strip

program heat
  use, intrinsic :: iso_fortran_env, only: real64
  use openacc, only: acc_device_host, acc_on_device
  use rankyoke
  use strip, only: courant, solve
  implicit none

  real(real64), parameter :: pi = 4*atan(1.0_real64)
  real(real64), allocatable :: u(:, :)
  real(real64) :: h, residual, error
  integer :: rank, ranks, n, steps, first, columns, on_gpus
  logical :: on_host

  call ryk_init()
  call ryk_bind(RYK_COMM_WORLD)
  call ryk_acc_init(ryk_acc_device_default)
  call ryk_comm_rank(RYK_COMM_WORLD, rank)
  call ryk_comm_size(RYK_COMM_WORLD, ranks)

  n = max(argument(1, 255), ranks)
  steps = argument(2, 1000)
  h = 1.0_real64/(n + 1)
  first = rank*n/ranks
  columns = (rank + 1)*n/ranks - first
  allocate (u(0:n + 1, 0:columns + 1), source=0.0_real64)
  u(1:n, 1:columns) = exact(0)

  !$acc parallel num_gangs(1) copyout(on_host)
  on_host = acc_on_device(acc_device_host)
  !$acc end parallel

  call solve(n, columns, u, steps, merge(rank - 1, RYK_PROC_NULL, rank > 0), &
             merge(rank + 1, RYK_PROC_NULL, rank < ranks - 1), residual)

  error = maxval(abs(u(1:n, 1:columns) - exact(steps)))
  call ryk_allreduce(RYK_IN_PLACE, error, 1, RYK_DOUBLE_PRECISION, RYK_MAX, RYK_COMM_WORLD)
  call ryk_reduce(merge(0, 1, on_host), on_gpus, 1, RYK_INTEGER, RYK_SUM, 0, RYK_COMM_WORLD)
  if (rank == 0) then
    print '(a, 4(i0, a))', 'heat: ', n, ' points a side, ', steps, ' steps, ', ranks, ' ranks, ', on_gpus, ' on GPUs'
    print '(a, es22.16, a, es9.3)', 'residual ', sqrt(residual), ', error against the analytic solution ', error
  end if
  ! The scheme is of second order.
  if (.not. error < h**2) call ryk_abort(RYK_COMM_WORLD, 1)
  if (rank == 0) print '(a)', 'correct'
  deallocate (u)
  call ryk_finalize()

contains

  function exact(after_steps)
    integer, intent(in) :: after_steps
    real(real64) :: exact(n, columns)
    integer :: x, y
    do concurrent(x=1:n, y=1:columns)
      exact(x, y) = exp(-2*pi**2*after_steps*courant*h**2)*sin(pi*x*h)*sin(pi*(first + y)*h)
    end do
  end function exact

  integer function argument(position, default)
    integer, intent(in) :: position, default
    character(32) :: text
    argument = default
    call get_command_argument(position, text)
    if (text /= '') read (text, *) argument
  end function argument

end program heat
