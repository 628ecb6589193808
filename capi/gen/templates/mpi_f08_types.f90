
  type, bind(c) :: MPI_Status
    integer(c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR
    integer(c_int), private :: internal(5)
  end type MPI_Status

  ! These are recognised by their addresses.
  integer(c_int), bind(c, name='ryk_f08_bottom') :: MPI_BOTTOM
  integer(c_int), bind(c, name='ryk_f08_in_place') :: MPI_IN_PLACE
  integer(c_int), bind(c, name='ryk_f08_automatic') :: MPI_BUFFER_AUTOMATIC
  integer(c_int), bind(c, name='ryk_f08_unweighted') :: MPI_UNWEIGHTED(1)
  integer(c_int), bind(c, name='ryk_f08_weights_empty') :: MPI_WEIGHTS_EMPTY(1)
  type(MPI_Status), bind(c, name='ryk_f08_status_ignore') :: MPI_STATUS_IGNORE
  type(MPI_Status), bind(c, name='ryk_f08_statuses_ignore') :: MPI_STATUSES_IGNORE(1)
  integer(c_int), bind(c, name='ryk_f08_no_codes') :: MPI_ERRCODES_IGNORE(1)
  character :: MPI_ARGV_NULL(1), MPI_ARGVS_NULL(1, 1)
