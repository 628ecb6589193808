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
      integer MPI_ERRCODES_IGNORE(1)
      common /ryk_mpi_no_codes/ MPI_ERRCODES_IGNORE
      save /ryk_mpi_no_codes/
      character MPI_ARGV_NULL(1), MPI_ARGVS_NULL(1, 1)
      common /ryk_mpi_no_texts/ MPI_ARGV_NULL, MPI_ARGVS_NULL
      save /ryk_mpi_no_texts/
