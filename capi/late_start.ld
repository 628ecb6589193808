/* Takes the Go runtime's constructor out of .init_array, for start.c to call. */
SECTIONS {
  .go_init : { PROVIDE_HIDDEN(go_init = .); KEEP(*go.o(.init_array)) }
} INSERT BEFORE .init_array;
