  integer, parameter, public :: RYK_ADDRESS_KIND = c_intptr_t, RYK_OFFSET_KIND = c_int64_t, RYK_COUNT_KIND = c_int64_t
  ! Recognised by their addresses
  integer(c_int), target, save, public :: RYK_IN_PLACE, RYK_BOTTOM, RYK_UNWEIGHTED(1), RYK_WEIGHTS_EMPTY(1)
  integer(c_int), target, save, public :: RYK_BUFFER_AUTOMATIC, RYK_ERRCODES_IGNORE(1)
  character, target, save, public :: RYK_ARGV_NULL(1), RYK_ARGVS_NULL(1, 1)
  type(ryk_status), target, save, public :: RYK_STATUS_IGNORE, RYK_STATUSES_IGNORE(1)
