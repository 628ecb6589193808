! Arrays in GPU memory, as host_data or CUDA Fortran would pass them, through the mpi_f08 and rankyoke modules.
program on_gpu
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use rankyoke, only: ryk_acc_malloc, ryk_acc_memcpy_to_device, ryk_acc_memcpy_from_device
  use rankyoke, only: ryk_bcast, RYK_COMM_WORLD, RYK_INTEGER
  implicit none
  integer, parameter :: n = 200
  integer(c_size_t), parameter :: bytes = 4*n*n
  integer, pointer, contiguous, asynchronous :: grid(:, :)
  integer, target :: host(n, n)
  integer :: rank, ranks, next, previous
  type(MPI_Datatype) :: row
  type(MPI_Request) :: requests(2)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  next = modulo(rank + 1, ranks)
  previous = modulo(rank - 1, ranks)
  call c_f_pointer(ryk_acc_malloc(bytes), grid, [n, n])
  host = rank + 1
  call ryk_acc_memcpy_to_device(c_loc(grid), host, bytes)

  call MPI_Type_vector(n, 1, n, MPI_INTEGER, row)
  call MPI_Type_commit(row)
  call MPI_Irecv(grid(1, 1), 1, row, previous, 0, MPI_COMM_WORLD, requests(1))
  call MPI_Isend(grid(n, 1), 1, row, next, 0, MPI_COMM_WORLD, requests(2))
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
  call MPI_Allreduce(MPI_IN_PLACE, grid(:, 2:), n*(n - 1), MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call ryk_bcast(grid(2:, 1), n - 1, RYK_INTEGER, 0, RYK_COMM_WORLD)

  call ryk_acc_memcpy_from_device(host, c_loc(grid), bytes)
  if (host(1, 1) /= previous + 1) error stop 'wrong message'
  if (any(host(2:, 1) /= 1)) error stop 'wrong broadcast'
  if (any(host(:, 2:) /= ranks*(ranks + 1)/2)) error stop 'wrong sum'
  if (rank == 0) print '(a)', 'correct'
  call MPI_Finalize()
end program on_gpu
