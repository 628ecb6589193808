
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

  ! The standard gives these no intents, and a program's own must agree.
  abstract interface
    subroutine MPI_User_function(invec, inoutvec, len, datatype)
      import
      implicit none
      type(c_ptr), value :: invec, inoutvec
      integer(c_int) :: len
      type(MPI_Datatype) :: datatype
    end subroutine MPI_User_function
    subroutine MPI_Comm_copy_attr_function(object, keyval, extra_state, value_in, value_out, flag, ierror)
      import
      implicit none
      type(MPI_Comm) :: object
      integer(c_int) :: keyval, ierror
      integer(c_intptr_t) :: extra_state, value_in, value_out
      logical :: flag
    end subroutine MPI_Comm_copy_attr_function
    subroutine MPI_Comm_delete_attr_function(object, keyval, attribute_val, extra_state, ierror)
      import
      implicit none
      type(MPI_Comm) :: object
      integer(c_int) :: keyval, ierror
      integer(c_intptr_t) :: attribute_val, extra_state
    end subroutine MPI_Comm_delete_attr_function
    subroutine MPI_Type_copy_attr_function(object, keyval, extra_state, value_in, value_out, flag, ierror)
      import
      implicit none
      type(MPI_Datatype) :: object
      integer(c_int) :: keyval, ierror
      integer(c_intptr_t) :: extra_state, value_in, value_out
      logical :: flag
    end subroutine MPI_Type_copy_attr_function
    subroutine MPI_Type_delete_attr_function(object, keyval, attribute_val, extra_state, ierror)
      import
      implicit none
      type(MPI_Datatype) :: object
      integer(c_int) :: keyval, ierror
      integer(c_intptr_t) :: attribute_val, extra_state
    end subroutine MPI_Type_delete_attr_function
    subroutine MPI_Comm_errhandler_function(object, error_code)
      import
      implicit none
      type(MPI_Comm) :: object
      integer(c_int) :: error_code
    end subroutine MPI_Comm_errhandler_function
    subroutine MPI_File_errhandler_function(object, error_code)
      import
      implicit none
      type(MPI_File) :: object
      integer(c_int) :: error_code
    end subroutine MPI_File_errhandler_function
  end interface
