    subroutine MPI_{Object}_copy_attr_function(object, keyval, extra_state, value_in, value_out, flag, ierror)
      import
      implicit none
      type(MPI_{Handle}) :: object
      integer(c_int) :: keyval, ierror
      integer(c_intptr_t) :: extra_state, value_in, value_out
      logical :: flag
    end subroutine MPI_{Object}_copy_attr_function
    subroutine MPI_{Object}_delete_attr_function(object, keyval, attribute_val, extra_state, ierror)
      import
      implicit none
      type(MPI_{Handle}) :: object
      integer(c_int) :: keyval, ierror
      integer(c_intptr_t) :: attribute_val, extra_state
    end subroutine MPI_{Object}_delete_attr_function
