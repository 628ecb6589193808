! Is compiled, with the module, under 8-byte default integers. With an argument it sums them as RYK_INTEGER.
program wide_module
  use rankyoke
  implicit none
  integer(RYK_INTEGER_KIND), parameter :: two = 2
  integer(RYK_INTEGER_KIND) :: dims(2) = [two, two/two], coords(2)
  logical(4) :: periods(2) = [.false., .true.]
  integer :: values(2) = [1, 2**40]
  logical :: started
  type(ryk_comm) :: grid

  call ryk_init()
  call ryk_initialized(started)
  call ryk_cart_create(RYK_COMM_WORLD, two, dims, periods, .false., grid)
  periods = .false.
  call ryk_cart_get(grid, two, dims, periods, coords)
  if (.not. started .or. periods(1) .or. .not. periods(2)) stop 1

  if (command_argument_count() > 0) call ryk_allreduce(RYK_IN_PLACE, values, two, RYK_INTEGER, RYK_SUM, grid)
  call ryk_allreduce(RYK_IN_PLACE, values, two, RYK_INTEGER8, RYK_SUM, grid)
  if (any(values /= [2, 2**41])) stop 2
  call ryk_finalize()
end program wide_module
