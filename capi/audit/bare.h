// The little that the module needs of a C library. Linking one would load a second copy into every process of a job.
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>

// Returns the result, or a negative error number.
static inline long system_call(long number, long a, long b, long c, long d) {
#ifdef __x86_64__
  register long fourth __asm__("r10") = d;
  register long fifth __asm__("r8") = 0;
  register long sixth __asm__("r9") = 0;
  long result;
  __asm__ volatile("syscall"
                   : "=a"(result)
                   : "a"(number), "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                   : "rcx", "r11", "memory");
  return result;
#else
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d;
  register long x4 __asm__("x4") = 0;
  register long x5 __asm__("x5") = 0;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
#endif
}

static inline int open_file(const char *path) {
  return system_call(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0);
}

static inline void close_file(int file) { system_call(SYS_close, file, 0, 0, 0); }

static inline bool read_at(int file, void *into, long bytes, long offset) {
  return system_call(SYS_pread64, file, (long)into, bytes, offset) == bytes;
}

// Returns what follows a prefix, or NULL if the string does not start with it.
static inline const char *after(const char *string, const char *prefix) {
  for (; *prefix; prefix++, string++) {
    if (*string != *prefix) return NULL;
  }
  return string;
}

static inline bool equal(const char *a, const char *b) {
  const char *rest = after(a, b);
  return rest && !*rest;
}

// Returns what follows the last occurrence of a part, or NULL if there is none. The string may be NULL.
static inline const char *after_last(const char *string, const char *part) {
  const char *found = NULL;
  for (; string && *string; string++) {
    if (after(string, part)) found = after(string, part);
  }
  return found;
}

static inline unsigned long parse_number(const char *digits) {
  unsigned long number = 0;
  for (; *digits >= '0' && *digits <= '9'; digits++) number = number * 10 + (*digits - '0');
  return number;
}

// Returns NULL if the variable is unset or empty.
static inline const char *variable(char *const *environment, const char *name) {
  for (; *environment; environment++) {
    const char *rest = after(*environment, name);
    if (rest && *rest == '=') return rest[1] ? rest + 1 : NULL;
  }
  return NULL;
}

// A string that is cut short rather than overflow.
struct text {
  size_t length;
  char bytes[PATH_MAX];
};

static inline void cut(struct text *text, size_t length) {
  text->length = length;
  text->bytes[length] = '\0';
}

static inline void append(struct text *text, const char *more) {
  while (*more && text->length + 1 < sizeof text->bytes) text->bytes[text->length++] = *more++;
  cut(text, text->length);
}

static inline void assign(struct text *text, const char *value) {
  cut(text, 0);
  append(text, value);
}

static inline void append_number(struct text *text, unsigned long number) {
  if (number >= 10) append_number(text, number / 10);
  const char digit[] = {'0' + number % 10, '\0'};
  append(text, digit);
}

static inline bool read_link(const char *path, struct text *target) {
  long length = system_call(SYS_readlinkat, AT_FDCWD, (long)path, (long)target->bytes, sizeof target->bytes - 1);
  cut(target, length > 0 ? length : 0);
  return length > 0;
}
