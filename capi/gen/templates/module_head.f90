!> Rankyoke for Fortran. Calls have the names and arguments of rankyoke.h, and an optional last ierror:
!>   call ryk_init()
!>   call ryk_bind(RYK_COMM_WORLD)
!>   call ryk_allreduce(RYK_IN_PLACE, total, 1, RYK_DOUBLE_PRECISION, RYK_SUM, RYK_COMM_WORLD)
module rankyoke
  use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_double, c_f_pointer, c_funloc, c_funptr, c_int, &
      c_int64_t, c_intptr_t, c_loc, c_null_char, c_null_ptr, c_ptr, c_size_t
  implicit none
  private

  ! -finteger-4-integer-8 widens even C's int, so these statements then refuse to compile.
  integer, parameter :: needs_4_byte_integers = 1/(32/bit_size(0_c_int))
  integer(4*needs_4_byte_integers), parameter, public :: RYK_INTEGER_KIND = c_int

