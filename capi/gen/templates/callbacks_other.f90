    subroutine MPI_Grequest_query_function(extra_state, status, ierror)
      import
      implicit none
      integer(c_intptr_t) :: extra_state
      type(MPI_Status) :: status
      integer(c_int) :: ierror
    end subroutine MPI_Grequest_query_function
    subroutine MPI_Grequest_free_function(extra_state, ierror)
      import
      implicit none
      integer(c_intptr_t) :: extra_state
      integer(c_int) :: ierror
    end subroutine MPI_Grequest_free_function
    subroutine MPI_Grequest_cancel_function(extra_state, complete, ierror)
      import
      implicit none
      integer(c_intptr_t) :: extra_state
      logical :: complete
      integer(c_int) :: ierror
    end subroutine MPI_Grequest_cancel_function
    subroutine MPI_Datarep_extent_function(datatype, extent, extra_state, ierror)
      import
      implicit none
      type(MPI_Datatype) :: datatype
      integer(c_intptr_t) :: extent, extra_state
      integer(c_int) :: ierror
    end subroutine MPI_Datarep_extent_function
