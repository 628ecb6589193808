  subroutine MPI_Sizeof(x, size, ierror)
    class(*), intent(in) :: x(..)
    integer(c_int), intent(out) :: size
    integer(c_int), optional, intent(out) :: ierror
    size = storage_size(x)/8
    if (present(ierror)) ierror = MPI_SUCCESS
  end subroutine MPI_Sizeof
