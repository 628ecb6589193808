!> A handler with a large frame, installed after init with gfortran's SIGNAL. Build with -frecursive.
module alarms
  implicit none
  integer, volatile :: delivered = 0
contains
  subroutine on_alarm()
    integer, volatile :: frame(50000)
    frame(::64) = 1
    delivered = delivered + frame(1)
  end subroutine on_alarm
end module alarms

program handler
  use, intrinsic :: iso_c_binding, only: c_int
  use alarms
  use rankyoke
  implicit none
  interface
    integer(c_int) function ualarm(first, interval) bind(c)
      import :: c_int
      integer(c_int), value, intent(in) :: first, interval
    end function ualarm
  end interface
  integer, parameter :: sigalrm = 14
  integer :: mine(1000), fewest(1000)

  call ryk_init()
  call signal(sigalrm, on_alarm)
  fewest = ualarm(200, 200)
  do while (fewest(1) < 3000)
    mine = delivered
    mine = mine(1)
    call ryk_allreduce(mine, fewest, size(mine), RYK_INTEGER, RYK_MIN, RYK_COMM_WORLD)
    if (any(fewest /= fewest(1))) error stop
  end do
  fewest = ualarm(0, 0)
  call ryk_finalize()
  print '(a)', 'undisturbed'
end program handler
