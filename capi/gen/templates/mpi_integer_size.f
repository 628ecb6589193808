! The calls take INTEGERs of 4 bytes. With wider ones they would read
! half of each array, so the next statement then refuses to compile.
      integer RYK_I4
      parameter (RYK_I4=1/(32/bit_size(0))) ! no -fdefault-integer-8/-i8
