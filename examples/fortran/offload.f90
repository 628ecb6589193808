!> An OpenMP target region runs on the GPU that binding chose, or on the CPU if the rank has none.
!>   rankyoke run -n 4 ./offload
!>   rankyoke run -n 4 --surplus host ./offload
program offload
  use, intrinsic :: iso_fortran_env, only: int64
  use omp_lib, only: omp_is_initial_device
  use rankyoke
  implicit none

  integer(int64), parameter :: terms_per_rank = 100000
  type(ryk_placement) :: me
  integer :: rank, ranks
  integer(int64) :: first, term, own, total
  logical :: on_host

  call ryk_init()
  call ryk_bind(RYK_COMM_WORLD, me)
  call ryk_comm_rank(RYK_COMM_WORLD, rank)
  call ryk_comm_size(RYK_COMM_WORLD, ranks)

  ! No region names a device: binding has made the rank's own the default.
  first = rank * terms_per_rank
  own = 0
  !$omp target teams distribute parallel do map(tofrom: own) reduction(+: own)
  do term = first, first + terms_per_rank - 1
    own = own + 2 * term + 1
  end do

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  print '(*(g0))', 'rank ', rank, ' ran its region on the ', merge('CPU', 'GPU', on_host)

  ! The first n odd numbers add up to n squared.
  call ryk_allreduce(own, total, 1, RYK_INTEGER8, RYK_SUM, RYK_COMM_WORLD)
  if (total /= (ranks * terms_per_rank)**2 .or. (me%gpu < 0 .and. .not. on_host)) call ryk_abort(RYK_COMM_WORLD, 1)
  call ryk_finalize()
  if (rank == 0) print '(a)', 'correct'
end program offload
