// What the C test programs share. Each is a set of scenarios, chosen by the first argument.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), exit(99)))

#define SCENARIO(name) if (argc > 1 && strcmp(argv[1], name) == 0)
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// A field of /proc/self/status, such as "VmRSS:" in KiB.
static inline long status_field(const char *name) {
  char line[256];
  long value = -1;
  FILE *status = fopen("/proc/self/status", "r");
  while (value < 0 && fgets(line, sizeof line, status))
    if (strncmp(line, name, strlen(name)) == 0) value = atol(line + strlen(name));
  fclose(status);
  CHECK(value >= 0);
  return value;
}

static inline uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return *state >> 33;
}

static inline uint64_t digest(const void *data, size_t bytes) {
  uint64_t hash = 14695981039346656037u;
  for (size_t i = 0; i < bytes; i++) hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  return hash;
}
