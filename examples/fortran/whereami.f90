!> Prints each rank's placement, and checks it against the node's communicator and the device that the rank has.
!>   rankyoke run -n 4 ./whereami
program whereami
  use rankyoke
  implicit none

  type(ryk_placement) :: me
  character(256) :: gpu
  integer :: rank, local_rank, device

  call ryk_init()
  call ryk_bind(RYK_COMM_WORLD, me)
  call ryk_comm_rank(RYK_COMM_WORLD, rank)

  gpu = 'no GPU'
  if (me%gpu >= 0) write (gpu, '(*(g0))') 'GPU ', me%gpu, ' (', trim(me%name), ', ', &
    trim(me%uuid), '), shared by ', me%sharing
  print '(*(g0))', 'rank ', rank, ' is ', me%local_rank, ' of ', me%local_size, ' on node ', me%node, &
    ' (', trim(me%host), '), CPUs ', trim(me%cpus), ', ', trim(gpu)

  call ryk_comm_rank(me%node_comm, local_rank)
  device = ryk_acc_get_device_num(ryk_acc_device_not_host)
  if (local_rank /= me%local_rank .or. device /= me%device) call ryk_abort(RYK_COMM_WORLD, 1)
  call ryk_finalize()
  if (rank == 0) print '(a)', 'correct'
end program whereami
