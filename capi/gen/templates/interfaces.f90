
  interface
    subroutine see_items(buffer, has_items, datatype, combines, name) bind(c, name='ryk_private_see_items')
      import
      implicit none
      type(*), intent(in) :: buffer(..)
      integer(c_int), value, intent(in) :: has_items, datatype, combines
      character(1, c_char), intent(in) :: name(*)
    end subroutine see_items

    integer(c_int) function has_gaps(buffer) bind(c, name='ryk_private_has_gaps')
      import
      implicit none
      type(*), intent(in) :: buffer(..)
    end function has_gaps
  end interface
