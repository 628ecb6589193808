
  interface
    subroutine MPI_Sizeof(x, size, ierror) bind(c, name='ryk_f_sizeof')
      import
      implicit none
      type(*), intent(in) :: x(..)
      integer(c_int), intent(out) :: size
      integer(c_int), optional, intent(out) :: ierror
    end subroutine MPI_Sizeof

    subroutine MPI_F_sync_reg(buf)
      implicit none
      type(*) :: buf(*)
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: buf
      !DIR$ IGNORE_TKR buf
    end subroutine MPI_F_sync_reg
  end interface
