    subroutine MPI_User_function{_c}(invec, inoutvec, len, datatype)
      import
      implicit none
      type(c_ptr), value :: invec, inoutvec
      integer({count}) :: len
      type(MPI_Datatype) :: datatype
    end subroutine MPI_User_function{_c}
    subroutine MPI_Datarep_conversion_function{_c}(userbuf, datatype, count, filebuf, position, extra_state, ierror)
      import
      implicit none
      type(c_ptr), value :: userbuf, filebuf
      type(MPI_Datatype) :: datatype
      integer({count}) :: count
      integer(c_int64_t) :: position
      integer(c_intptr_t) :: extra_state
      integer(c_int) :: ierror
    end subroutine MPI_Datarep_conversion_function{_c}
