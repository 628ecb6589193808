  !> Gives the bytes in one item of an array.
  subroutine ryk_sizeof(x, size, ierror)
    type(*), intent(in) :: x(..)
    integer(c_int), intent(out) :: size
    integer(c_int), optional, intent(out) :: ierror
    size = item_size(x)
    call set_ierror(RYK_SUCCESS, ierror)
  end subroutine ryk_sizeof

  !> Makes the compiler store a buffer that it holds in registers, and load it again afterwards.
  subroutine ryk_f_sync_reg(buf)
    type(*), asynchronous :: buf(..)
    call touch(buf)
  end subroutine ryk_f_sync_reg

  subroutine set_ierror(code, ierror)
    integer(c_int), intent(in) :: code
    integer(c_int), optional, intent(out) :: ierror
    if (present(ierror)) ierror = code
  end subroutine set_ierror

  integer(c_int) function c_truth(truth)
    logical, intent(in) :: truth
    c_truth = merge(1_c_int, 0_c_int, truth)
  end function c_truth

  type(c_ptr) function buffer_address(address)
    type(c_ptr), intent(in) :: address
    integer(c_intptr_t), parameter :: in_place = 1, automatic = 2
    buffer_address = address
    if (c_associated(address, c_loc(RYK_IN_PLACE))) buffer_address = transfer(in_place, address)
    if (c_associated(address, c_loc(RYK_BOTTOM))) buffer_address = c_null_ptr
    if (c_associated(address, c_loc(RYK_BUFFER_AUTOMATIC))) buffer_address = transfer(automatic, address)
  end function buffer_address

  logical function is_array(address)
    type(c_ptr), intent(in) :: address
    is_array = c_associated(address, buffer_address(address))
  end function is_array

  type(c_ptr) function weights_address(address)
    type(c_ptr), intent(in) :: address
    integer(c_intptr_t), parameter :: unweighted = 10
    weights_address = address
    if (c_associated(address, c_loc(RYK_UNWEIGHTED))) weights_address = transfer(unweighted, address)
  end function weights_address

  type(c_ptr) function codes_address(address)
    type(c_ptr), intent(in) :: address
    codes_address = address
    if (c_associated(address, c_loc(RYK_ERRCODES_IGNORE))) codes_address = c_null_ptr
  end function codes_address

  ! The predefined attribute callbacks serve every kind of object, and ignore most of their arguments.
  subroutine dup_fn(object, keyval, extra_state, value_in, value_out, flag, ierror)
    integer(c_intptr_t), intent(in) :: object, extra_state, value_in
    integer(c_int), intent(in) :: keyval
    integer(c_intptr_t), intent(out) :: value_out
    logical(4), intent(out) :: flag
    integer(c_int), intent(out) :: ierror
    call null_delete_fn(object, keyval, value_in, extra_state, ierror)
    value_out = value_in
    flag = .true.
  end subroutine dup_fn

  subroutine null_copy_fn(object, keyval, extra_state, value_in, value_out, flag, ierror)
    integer(c_intptr_t), intent(in) :: object, extra_state, value_in
    integer(c_int), intent(in) :: keyval
    integer(c_intptr_t), intent(out) :: value_out
    logical(4), intent(out) :: flag
    integer(c_int), intent(out) :: ierror
    call dup_fn(object, keyval, extra_state, value_in, value_out, flag, ierror)
    flag = .false.
  end subroutine null_copy_fn

  subroutine null_delete_fn(object, keyval, attribute_val, extra_state, ierror)
    integer(c_intptr_t), intent(in) :: object, attribute_val, extra_state
    integer(c_int), intent(in) :: keyval
    integer(c_int), intent(out) :: ierror
    associate (unused => [object, int(keyval, c_intptr_t), attribute_val, extra_state])
    end associate
    ierror = RYK_SUCCESS
  end subroutine null_delete_fn

  ! A section with gaps would be copied, and the copy freed while a request still uses it. The library reports it.
  type(c_ptr) function held_address(address, gaps)
    type(c_ptr), intent(in) :: address
    integer(c_int), intent(in) :: gaps
    integer(c_intptr_t), parameter :: section_with_gaps = 3
    held_address = buffer_address(address)
    if (gaps /= 0) held_address = transfer(section_with_gaps, address)
  end function held_address

  type(c_ptr) function status_address(address)
    type(c_ptr), intent(in) :: address
    status_address = address
    if (c_associated(address, c_loc(RYK_STATUS_IGNORE))) status_address = c_null_ptr
    if (c_associated(address, c_loc(RYK_STATUSES_IGNORE))) status_address = c_null_ptr
  end function status_address

  type(c_ptr) function placement_address(placement)
    type(ryk_placement), target, optional, intent(in) :: placement
    placement_address = c_null_ptr
    if (present(placement)) placement_address = c_loc(placement)
  end function placement_address

  subroutine pad_placement(placement)
    type(ryk_placement), intent(inout) :: placement
    placement%uuid = blank_padded(placement%uuid)
    placement%name = blank_padded(placement%name)
    placement%host = blank_padded(placement%host)
    placement%cpus = blank_padded(placement%cpus)
  end subroutine pad_placement

  pure function blank_padded(text)
    character(*, c_char), intent(in) :: text
    character(len(text)) :: blank_padded
    blank_padded = text(:index(text, c_null_char) - 1)
  end function blank_padded

  subroutine copy_c_text(address, string)
    type(c_ptr), intent(in) :: address
    character(*), intent(out) :: string
    character(1, c_char), pointer :: letters(:)
    integer :: i
    string = ''
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [len(string)])
    do i = 1, len(string)
      if (letters(i) == c_null_char) return
      string(i:i) = letters(i)
    end do
  end subroutine copy_c_text
