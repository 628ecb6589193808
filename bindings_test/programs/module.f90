!> What is particular to the Fortran module: its types, sections, sentinels, texts and optional arguments.
program module_test
  use, intrinsic :: iso_c_binding, only: c_associated, c_ptr, c_size_t
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real64, real128
  use rankyoke
  implicit none
  integer :: rank, ranks, left, right, provided, ierror
  logical :: flag

  call ryk_initialized(flag)
  call check(.not. flag, 'not initialized')
  call ryk_init_thread(RYK_THREAD_FUNNELED, provided, ierror)
  call check(ierror == RYK_SUCCESS .and. provided == RYK_THREAD_FUNNELED, 'thread level')
  call ryk_comm_rank(RYK_COMM_WORLD, rank)
  call ryk_comm_size(RYK_COMM_WORLD, ranks)
  left = modulo(rank - 1, ranks)
  right = modulo(rank + 1, ranks)
  call reductions()
  call sections()
  call handles_and_texts()
  call device_memory()
  call ryk_finalize()
  call ryk_finalized(flag)
  call check(flag, 'finalized')
  if (rank == 0) print '(a)', 'correct'

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine check

  subroutine reduce(buffer, datatype, op)
    type(*), contiguous, intent(inout) :: buffer(..)
    type(ryk_datatype), intent(in) :: datatype
    type(ryk_op), intent(in) :: op
    call ryk_allreduce(RYK_IN_PLACE, buffer, 1, datatype, op, RYK_COMM_WORLD)
  end subroutine reduce

  subroutine reductions()
    integer(int8) :: i1
    integer(int16) :: i2
    integer(int64) :: i8
    integer :: located(2)
    real :: r4, pair4(2)
    real(real64) :: pair8(2)
    real(real128) :: r16
    complex :: c8
    complex(real64) :: c16
    logical :: l4
    logical(1) :: l1
    i1 = int(-rank, int8)
    call reduce(i1, RYK_INTEGER1, RYK_MIN)
    call check(i1 == 1 - ranks, 'integer1')
    i2 = 300
    call reduce(i2, RYK_INTEGER2, RYK_SUM)
    call check(i2 == 300*ranks, 'integer2')
    i8 = 2_int64**40
    call reduce(i8, RYK_INTEGER8, RYK_SUM)
    call check(i8 == ranks*2_int64**40, 'integer8')
    r4 = 2
    call reduce(r4, RYK_REAL, RYK_PROD)
    call check(nint(r4) == 2**ranks, 'real')
    r16 = 1 + 2.0_real128**(-100)
    call reduce(r16, RYK_REAL16, RYK_SUM)
    call check(nint((r16 - ranks)*2.0_real128**100) == ranks, 'real16')
    c8 = (0, 1)
    call reduce(c8, RYK_COMPLEX, RYK_PROD)
    call check(abs(c8 - (0, 1)**ranks) < 1e-6, 'complex')
    c16 = (1, 2)
    call reduce(c16, RYK_DOUBLE_COMPLEX, RYK_SUM)
    call check(abs(c16 - ranks*(1, 2)) < 1e-12, 'double complex')
    l4 = rank == ranks - 1
    call reduce(l4, RYK_LOGICAL, RYK_LOR)
    call check(l4, 'logical')
    l1 = logical(rank /= 0, 1)
    call reduce(l1, RYK_LOGICAL1, RYK_LAND)
    call check(logical(.not. l1), 'logical1')
    located = [7, rank]
    call reduce(located, RYK_2INTEGER, RYK_MAXLOC)
    call check(all(located == [7, 0]), '2integer')
    pair4 = real([-rank, rank])
    call reduce(pair4, RYK_2REAL, RYK_MINLOC)
    call check(nint(pair4(2)) == ranks - 1, '2real')
    pair8 = [rank, rank]
    call reduce(pair8, RYK_2DOUBLE_PRECISION, RYK_MAXLOC)
    call check(nint(pair8(2)) == ranks - 1, '2double')
  end subroutine reductions

  subroutine sections()
    integer, asynchronous :: grid(4, 5), copy(4, 5)
    type(ryk_request) :: requests(2)
    type(ryk_status) :: status, statuses(2)
    integer :: got
    grid = rank
    copy = -1
    call ryk_sendrecv(grid(2, :), 5, RYK_INTEGER, right, 3, &
                      copy(3, :), 5, RYK_INTEGER, left, RYK_ANY_TAG, RYK_COMM_WORLD, status)
    call ryk_get_count(status, RYK_INTEGER, got)
    call check(all(copy(3, :) == left) .and. count(copy == -1) == 15, 'a row')
    call check(got == 5 .and. status%RYK_SOURCE == left .and. status%RYK_TAG == 3, 'status')

    copy = -1
    call ryk_irecv(copy(:, 2:3), 8, RYK_INTEGER, left, 4, RYK_COMM_WORLD, requests(1))
    call ryk_isend(grid(1, 2), 8, RYK_INTEGER, right, 4, RYK_COMM_WORLD, requests(2))
    call ryk_waitall(2, requests, statuses)
    call check(all(copy(:, 2:3) == left) .and. statuses(1)%RYK_TAG == 4, 'columns, from an element')
    call check(all(requests == RYK_REQUEST_NULL), 'freed requests')
    call assumed_size(grid, copy)
    call check(all(copy == left), 'assumed size')

    call ryk_comm_set_errhandler(RYK_COMM_WORLD, RYK_ERRORS_RETURN)
    call ryk_irecv(copy(2, :), 5, RYK_INTEGER, left, 5, RYK_COMM_WORLD, requests(1), ierror)
    call check(ierror == RYK_ERR_BUFFER, 'a row cannot be lent to a request')
  end subroutine sections

  subroutine assumed_size(from, to)
    integer, asynchronous, intent(in) :: from(4, *)
    integer, asynchronous, intent(inout) :: to(*)
    type(ryk_request) :: requests(2)
    call ryk_irecv(to, 20, RYK_INTEGER, left, 6, RYK_COMM_WORLD, requests(1))
    call ryk_isend(from, 20, RYK_INTEGER, right, 6, RYK_COMM_WORLD, requests(2))
    call ryk_waitall(2, requests, RYK_STATUSES_IGNORE)
  end subroutine assumed_size

  subroutine handles_and_texts()
    type(ryk_comm) :: half
    type(ryk_placement) :: me
    character(RYK_MAX_ERROR_STRING) :: text
    character(5) :: word
    integer :: length
    call ryk_comm_split(RYK_COMM_WORLD, merge(0, RYK_UNDEFINED, rank == 0), 0, half)
    call check((half /= RYK_COMM_NULL) .eqv. rank == 0, 'split')
    word = merge('hello', '     ', rank == 0)
    call ryk_bcast(word, len(word), RYK_CHARACTER, 0, RYK_COMM_WORLD)
    call check(word == 'hello', 'characters')
    call ryk_error_string(RYK_ERR_BUFFER, text, length)
    call check(length == len_trim(text) .and. index(text, 'section with gaps') > 0, 'error text')
    call ryk_set_option('ryk_surplus  ', 'Host ')
    call ryk_bind(RYK_COMM_WORLD, me)
    call ryk_get_processor_name(text, length)
    call check(me%host == text .and. me%local_size == ranks .and. me%local_rank == rank, 'placement')
    call check(ryk_wtime() > ryk_wtick(), 'clock')
  end subroutine handles_and_texts

  subroutine device_memory()
    type(c_ptr) :: memory
    integer :: there(3), back(3)
    character(80) :: name
    there = [1, 2, 3]
    back = 0
    memory = ryk_acc_malloc(12_c_size_t)
    call check(c_associated(memory), 'malloc')
    call ryk_acc_memcpy_to_device(memory, there, 12_c_size_t)
    call ryk_acc_memcpy_from_device(back, memory, 12_c_size_t)
    call ryk_acc_free(memory)
    call check(all(back == there), 'copies')
    call ryk_acc_get_property_string(0, ryk_acc_device_host, ryk_acc_property_name, name)
    call check(name == 'host', 'property text')
    call check(ryk_acc_get_property(0, ryk_acc_device_host, ryk_acc_property_memory) > 0, 'property')
  end subroutine device_memory

end program module_test
