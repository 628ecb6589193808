    subroutine MPI_{Object}_errhandler_function(object, error_code)
      import
      implicit none
      type(MPI_{Object}) :: object
      integer(c_int) :: error_code
    end subroutine MPI_{Object}_errhandler_function
