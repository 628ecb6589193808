!> The calls that take a stream or padded text, on fakes/timeline.c.
program trace
  use, intrinsic :: iso_c_binding, only: c_int, c_intptr_t
  use rankyoke
  implicit none

  interface
    integer(c_int) function stream_create(stream, flags) bind(c, name='cuStreamCreate')
      import
      integer(c_intptr_t), intent(out) :: stream
      integer(c_int), value, intent(in) :: flags
    end function stream_create
  end interface
  character(20), parameter :: padded = 'on a stream'
  integer(c_intptr_t) :: stream
  integer :: ierror

  call ryk_acc_init(ryk_acc_device_nvidia)
  if (stream_create(stream, 0) /= 0) error stop 'no stream'
  call ryk_trace_cuda_begin(padded, stream)
  call ryk_trace_cuda_begin('on the default', 0_c_intptr_t)
  call ryk_trace_cuda_end(0_c_intptr_t)
  call ryk_trace_cuda_end(stream, ierror)
  if (ierror /= RYK_SUCCESS) error stop 'wrong'
end program trace
