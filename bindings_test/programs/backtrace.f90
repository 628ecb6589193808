!> A crash in the user's code after init, and an error inside a print statement.
program backtrace
  use rankyoke
  implicit none
  integer, pointer :: nothing => null()
  character(16) :: scenario
  call get_command_argument(1, scenario)
  call ryk_init()
  print '(a)', 'written before'
  if (scenario == 'crash') nothing = 1
  if (scenario == 'error') call ryk_barrier(RYK_COMM_NULL)
  if (scenario == 'in-print') print *, ryk_acc_get_num_devices(77)
  if (scenario == 'divide') print *, 1/real(command_argument_count() - 1)
  call ryk_finalize()
end program backtrace
