! These are recognised by their addresses.
      integer MPI_BOTTOM, MPI_IN_PLACE
      integer MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
      integer MPI_STATUS_IGNORE(MPI_STATUS_SIZE)
      integer MPI_STATUSES_IGNORE(MPI_STATUS_SIZE, 1)
      common /ryk_mpi_addresses/ MPI_BOTTOM, MPI_IN_PLACE
      common /ryk_mpi_addresses/ MPI_UNWEIGHTED, MPI_WEIGHTS_EMPTY
      common /ryk_mpi_addresses/ MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE
      save /ryk_mpi_addresses/
      integer MPI_BUFFER_AUTOMATIC
      common /ryk_mpi_automatic/ MPI_BUFFER_AUTOMATIC
      save /ryk_mpi_automatic/
