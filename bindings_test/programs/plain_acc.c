// OpenACC's own names. It builds with or without an OpenACC compiler, and says whose runtime answered.
#include <openacc.h>
#include <stdio.h>

int main(void) {
  acc_init(acc_device_host);
  acc_free(acc_malloc(8));
  acc_device_t type = acc_get_device_type();
  printf("%s\n", type == acc_device_host ? acc_get_property_string(0, type, acc_property_vendor) : "not the host");
  return 0;
}
