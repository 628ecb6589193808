! Has two ranks read and write ARRAY, for arrays.F90.
  ARRAY = reshape(mine, shape(ARRAY))
  call MPI_Allreduce(ARRAY, plain, 3, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierror)
  call check(same(plain, 2*items + 1), SORT, 'summed')
  call MPI_Sendrecv(ARRAY, 3, MPI_REAL8, other, 0, plain, 3, MPI_REAL8, other, 0, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
  call check(same(plain, items + other), SORT, 'sent')
  call MPI_Allreduce(MPI_IN_PLACE, ARRAY, 3, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierror)
  call check(same([ARRAY], 2*items + 1), SORT, 'summed in place')
  call MPI_Sendrecv(mine, 2, MPI_REAL8, other, 0, ARRAY, 3, MPI_REAL8, other, 0, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
  call check(same([ARRAY], [items(:2) + other, 2*items(3) + 1]), &
             SORT, 'received in part')
  ARRAY = untouched
  call check(all_untouched(), SORT, 'overrun')
#undef ARRAY
#undef SORT
