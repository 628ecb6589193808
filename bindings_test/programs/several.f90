!> A rank with several GPUs lists them, and uses each. With an argument it binds early.
program several
  use rankyoke
  implicit none

  type(ryk_placement) :: me
  integer :: devices(4), gpus(4), owned, i

  if (command_argument_count() > 0) call ryk_bind_early(me)
  call ryk_init()
  if (command_argument_count() == 0) call ryk_bind(RYK_COMM_WORLD, me)
  call ryk_bound_gpus(size(devices), devices, gpus, owned)
  if (devices(1) /= me%device .or. gpus(1) /= me%gpu) error stop 'the placement is not that of the first GPU'
  do i = 1, owned
    call ryk_acc_init_device(devices(i), ryk_acc_device_nvidia)
  end do
  print '(*(g0, :, 1x))', 'local', me%local_rank, 'devices', devices(:owned), 'gpus', gpus(:owned)
  call ryk_finalize()
end program several
