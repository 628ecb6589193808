!> GPU and CPU ranks share one integral. Each GPU goes to one rank, which takes more of the work; the rest use the CPU.
!>   rankyoke run -n 4 ./share
program share
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use openacc, only: acc_device_host, acc_on_device
  use rankyoke
  implicit none

  integer(int64), parameter :: strips_per_share = 1000000, gpu_shares = 20
  type(ryk_placement) :: me
  integer(int64) :: strips, last, total, strip
  real(real64) :: area, x, width
  integer :: rank
  logical :: on_host

  call ryk_set_option('RYK_SURPLUS', 'host')
  call ryk_init()
  call ryk_bind(RYK_COMM_WORLD, me)
  call ryk_acc_init(ryk_acc_device_default)
  call ryk_comm_rank(RYK_COMM_WORLD, rank)

  strips = strips_per_share*merge(gpu_shares, 1_int64, me%gpu >= 0)
  call ryk_scan(strips, last, 1, RYK_INTEGER8, RYK_SUM, RYK_COMM_WORLD)
  call ryk_allreduce(strips, total, 1, RYK_INTEGER8, RYK_SUM, RYK_COMM_WORLD)

  width = 1/real(total, real64)
  area = 0
  !$acc parallel loop private(x) reduction(+:area)
  do strip = last - strips + 1, last
    x = (real(strip, real64) - 0.5_real64)*width
    area = area + 4/(1 + x*x)*width
  end do
  !$acc parallel num_gangs(1) copyout(on_host)
  on_host = acc_on_device(acc_device_host)
  !$acc end parallel
  print '(*(g0))', 'rank ', rank, ' summed ', strips, ' strips on the ', merge('CPU', 'GPU', on_host)

  call ryk_allreduce(RYK_IN_PLACE, area, 1, RYK_DOUBLE_PRECISION, RYK_SUM, RYK_COMM_WORLD)
  if (.not. abs(area - 4*atan(1.0_real64)) < 1e-9_real64) call ryk_abort(RYK_COMM_WORLD, 1)
  if (rank == 0) print '(a)', 'correct'
  call ryk_finalize()
end program share
