! Each rank waits for the other, in the library's own names.
program stall
  use rankyoke
  implicit none
  integer :: rank, value

  call ryk_init()
  call ryk_comm_rank(RYK_COMM_WORLD, rank)
  call ryk_recv(value, 1, RYK_INTEGER, 1 - rank, 0, RYK_COMM_WORLD, RYK_STATUS_IGNORE)
  call ryk_finalize()
end program
