!> OpenACC's own names. It builds with or without an OpenACC compiler, and says whose runtime answered.
program plain_acc
  use openacc
  implicit none
  integer(acc_device_kind) :: device
  character(40) :: vendor
  call acc_init(acc_device_host)
  device = acc_get_device_type()
  call acc_get_property_string(0, device, acc_property_vendor, vendor)
  print '(a)', trim(vendor)
end program plain_acc
