! The calls take INTEGERs of 4 bytes. With wider ones they would read
! half of each array, so these statements then refuse to compile. The
! second is there to have the compiler's message name the cause.
      integer RYK_NEEDS_4_BYTE_INTEGERS
      parameter (RYK_NEEDS_4_BYTE_INTEGERS = 1/(32/bit_size(0)))
      integer(4*RYK_NEEDS_4_BYTE_INTEGERS), parameter :: RYK_I4 = 4
