! Each rank has a line of a different length. One call writes them all to ordered.txt, in rank order.
!   rankyoke run -n 4 ./ordered
program ordered
  use rankyoke
  implicit none
  integer :: rank, ranks, r, unit
  character(64) :: line
  type(ryk_file) :: file

  call ryk_init()
  call ryk_comm_rank(RYK_COMM_WORLD, rank)
  call ryk_comm_size(RYK_COMM_WORLD, ranks)

  ! File calls return their errors unless told otherwise.
  call ryk_file_set_errhandler(RYK_FILE_NULL, RYK_ERRORS_ARE_FATAL)
  call ryk_file_open(RYK_COMM_WORLD, 'ordered.txt', RYK_MODE_CREATE + RYK_MODE_WRONLY, RYK_INFO_NULL, file)
  call ryk_file_set_size(file, 0_RYK_OFFSET_KIND)
  line = trim(composed(rank))//new_line(line)
  call ryk_file_write_ordered(file, line, len_trim(line), RYK_CHARACTER, RYK_STATUS_IGNORE)
  call ryk_file_close(file)

  if (rank == 0) then
    open (newunit=unit, file='ordered.txt', action='read')
    do r = 0, ranks - 1
      read (unit, '(a)') line
      if (line /= composed(r)) call ryk_abort(RYK_COMM_WORLD, 1)
    end do
    close (unit)
    print '(a)', 'correct'
  end if
  call ryk_finalize()

contains

  character(64) function composed(owner)
    integer, intent(in) :: owner
    write (composed, '(a, i0, 1x, a)') 'rank ', owner, repeat('*', 1 + mod(owner, 20))
  end function composed
end program ordered
