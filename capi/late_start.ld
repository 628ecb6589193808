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
