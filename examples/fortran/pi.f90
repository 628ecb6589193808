!> Monte Carlo pi. Every batch is reduced with no barrier, and the root's memory stays bounded
!> however far the others run ahead.
!>   rankyoke run -n 4 ./pi
program monte_carlo
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use rankyoke
  implicit none

  integer, parameter :: batches = 1000, darts = 1000
  real(real64), parameter :: pi = 4*atan(1.0_real64)
  real(real64) :: points(2, darts), thrown, estimate, deviation
  integer(int64) :: hits
  integer :: rank, ranks, batch, mine, everyones, seeds, i

  call ryk_init()
  call ryk_comm_rank(RYK_COMM_WORLD, rank)
  call ryk_comm_size(RYK_COMM_WORLD, ranks)

  call random_seed(size=seeds)
  call random_seed(put=[(7919*(rank + 1) + 104729*i, i=1, seeds)])
  hits = 0
  everyones = 0
  do batch = 1, batches
    call random_number(points)
    mine = count(norm2(points, dim=1) < 1)
    call ryk_reduce(mine, everyones, 1, RYK_INTEGER, RYK_SUM, 0, RYK_COMM_WORLD)
    hits = hits + everyones
  end do

  if (rank == 0) then
    thrown = real(batches, real64)*darts*ranks
    estimate = 4*real(hits, real64)/thrown
    deviation = sqrt(pi*(4 - pi)/thrown)
    print '(a, f7.5, a, f7.5)', 'pi is about ', estimate, ', give or take ', deviation
    if (abs(estimate - pi) > 5*deviation) call ryk_abort(RYK_COMM_WORLD, 1)
    print '(a)', 'correct'
  end if
  call ryk_finalize()
end program monte_carlo
