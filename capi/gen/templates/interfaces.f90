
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

    integer(c_int) function item_size(buffer) bind(c, name='ryk_private_item_size')
      import
      implicit none
      type(*), intent(in) :: buffer(..)
    end function item_size

    ! It does nothing with the buffer, but the compiler cannot know that.
    subroutine touch(buffer) bind(c, name='ryk_private_touch')
      implicit none
      type(*), asynchronous :: buffer(..)
    end subroutine touch
  end interface
