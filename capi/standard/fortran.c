// Converts Fortran's indices, texts and arrays of handles.
#include <stdlib.h>
#include <string.h>

#include "fortran.h"

void ryk_f_count_from_one(int *indices, int count) {
  for (int i = 0; i < count; i++) {
    if (indices[i] >= 0) indices[i]++;
  }
}

char *ryk_f_trimmed(char *into, const char *text, size_t length) {
  const char *end = text + length;
  while (text < end && end[-1] == ' ') end--;
  while (text < end && text[0] == ' ') text++;
  memcpy(into, text, end - text);
  into[end - text] = '\0';
  return into;
}

// No text that the library writes starts with this.
enum { no_text = 1 };

char *ryk_f_unwritten(text_out text) {
  text[0] = no_text;
  return text;
}

void ryk_f_pad(char *into, size_t length, const text_out text) {
  if (text[0] == no_text) return;
  memset(into, ' ', length);
  memcpy(into, text, strnlen(text, length));
}

// Without memory the call gets NULL, and reports it.
void *ryk_f_widen(struct wide *wide, const int *values, MPI_Count count) {
  const MPI_Count room = sizeof wide->few / sizeof *wide->few;
  wide->values = count <= room ? wide->few : calloc(count, sizeof *wide->values);
  wide->count = wide->values ? count : 0;
  for (MPI_Count i = 0; i < wide->count; i++) wide->values[i] = values[i];
  return wide->values;
}

void ryk_f_narrow(struct wide *wide, int *values) {
  if (values) {
    for (MPI_Count i = 0; i < wide->count; i++) values[i] = (int)wide->values[i];
  }
  if (wide->values != wide->few) free(wide->values);
}

int ryk_f_peers(void *comm, enum peers which) {
  int counts[3] = {0};
  ryk_private_count_peers(HANDLE(comm), counts);
  return counts[which];
}
