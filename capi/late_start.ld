/* Takes the Go runtime's constructor out of .init_array, for start.c to call. */
SECTIONS {
  .go_init : { PROVIDE_HIDDEN(go_init = .); KEEP(*go.o(.init_array)) }
} INSERT BEFORE .init_array;

/* Marks where the Go code and its variables lie, for signals.c and go_signals.c. */
SECTIONS {
  .go_text : { PROVIDE_HIDDEN(go_text = .); *go.o(.text) PROVIDE_HIDDEN(go_text_end = .); }
} INSERT BEFORE .text;
SECTIONS {
  .go_data : ALIGN(64) { PROVIDE_HIDDEN(go_data = .); *go.o(.data) PROVIDE_HIDDEN(go_data_end = .); }
} INSERT BEFORE .data;

/* Go's linker hands over its work as go.o. If that changes, the patterns above match nothing. */
ASSERT(SIZEOF(.go_init) == 8, "late_start.ld has not found the one constructor of Go's runtime");
ASSERT(SIZEOF(.go_text) > 0 && SIZEOF(.go_data) > 0, "late_start.ld has not found Go's code and variables");
