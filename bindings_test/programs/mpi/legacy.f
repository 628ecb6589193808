! Written as in 1995, and valid in both source forms.
      program legacy
      implicit none
      include 'mpif.h'
      integer ierr, rank, ranks, ring, pair, bound, extent, i(2)
      integer places(2), types(2), ones(2), status(MPI_STATUS_SIZE)
      logical found
      double precision x(4)
      call mpi_init(ierr)
      call mpi_comm_rank(MPI_COMM_WORLD, rank, ierr)
      call mpi_comm_size(MPI_COMM_WORLD, ranks, ierr)
! An INTEGER stands for a LOGICAL, and a scalar for an array.
      call mpi_cart_create(MPI_COMM_WORLD, 1, ranks, 1, 0, ring, ierr)
      call mpi_cart_shift(ring, 0, 1, i(1), i(2), ierr)
      if (i(2) .ne. mod(rank + 1, ranks)) stop 1
      x = rank
      call mpi_address(x(1), places(1), ierr)
      call mpi_address(x(3), places(2), ierr)
      places = places - places(1)
      types = MPI_DOUBLE_PRECISION
      ones = 1
      call mpi_type_struct(2, ones, places, types, pair, ierr)
      call mpi_type_commit(pair, ierr)
      call mpi_type_extent(pair, extent, ierr)
      call mpi_sendrecv_replace(x,1,pair,i(2),0,i(1),0,ring,status,ierr)
      if (any(nint(x) .ne. [i(1), rank, i(1), rank])) stop 2
      if (extent .ne. 24 .or. status(MPI_SOURCE) .ne. i(1)) stop 3
      call mpi_allreduce(MPI_IN_PLACE,i,2,MPI_INTEGER,MPI_MAX,ring,ierr)
      call mpi_attr_get(MPI_COMM_WORLD, MPI_TAG_UB, bound, found, ierr)
      if (i(1) .ne. ranks - 1 .or. bound .lt. 32767) stop 4
      if (abs(MPI_WTIME() - PMPI_WTIME()) .gt. 1000) stop 5
      call mpi_pcontrol(1)
      if (rank .eq. 0) print '(a)', 'correct'
      call mpi_finalize(ierr)
      end
