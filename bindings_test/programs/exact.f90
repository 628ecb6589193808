!> Prints the exact sum and dot product of the two arrays in a file, which the ranks deal like cards.
program exact
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use rankyoke
  implicit none
  real(real64), allocatable :: x(:), y(:)
  real(real64) :: total, dot
  character(4096) :: path
  integer :: rank, ranks, n, cases, status

  call ryk_init()
  call ryk_comm_rank(RYK_COMM_WORLD, rank)
  call ryk_comm_size(RYK_COMM_WORLD, ranks)
  call get_command_argument(1, path)
  open (newunit=cases, file=path, access='stream', action='read')
  do
    read (cases, iostat=status) n
    if (status /= 0) exit
    allocate (x(n), y(n))
    read (cases) x, y
    n = size(x(rank + 1::ranks))
    call ryk_sum_exact(x(rank + 1::ranks), n, total, RYK_COMM_WORLD)
    call ryk_dot_exact(x(rank + 1::ranks), y(rank + 1::ranks), n, dot, RYK_COMM_WORLD, status)
    if (status /= RYK_SUCCESS) error stop
    if (rank == 0) print '(z16.16, 1x, z16.16)', transfer(total, 0_int64), transfer(dot, 0_int64)
    deallocate (x, y)
  end do
  close (cases)
  call ryk_finalize()
end program exact
