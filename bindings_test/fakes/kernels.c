// The fake driver's kernels: an interpreter of the PTX that the library writes, one thread after another.
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

// Registers, constants and parameters' offsets are all cells, found by name. The first few are the grid's.
enum { most_cells = 1024, thread_cell = 0, block_cell, row_cell, threads_cell, blocks_cell, guard_cell };
enum operation { mov, cvt, ld, st, add, sub, mul, mad, divide, and, or, xor, setp, selp, bra, ret, operations };
static const char *const mnemonics[] = {"mov", "cvt", "ld", "st",  "add",  "sub",  "mul", "mad",
                                        "div", "and", "or", "xor", "setp", "selp", "bra", "ret"};

struct instruction {
  enum operation operation;
  char class, test[4], parameter, pair, wide;
  int bits, guard, cells[4];
};

struct kernel {
  char name[32], *names[most_cells];
  uint64_t cells[most_cells];
  struct instruction code[4096];
  int cell_count, length, loop, parameters, sizes[512], bytes;
};

static void reject(const char *what) {
  fprintf(stderr, "fake driver: cannot run %s\n", what);
  abort();
}

// Finds or adds a cell. One whose name is a number starts with that value.
static int cell(struct kernel *k, const char *name) {
  for (int i = 0; i < k->cell_count; i++)
    if (strcmp(k->names[i], name) == 0) return i;
  k->names[k->cell_count] = strdup(name);
  k->cells[k->cell_count] = strtoull(name, NULL, 0);
  return k->cell_count++;
}

// Gives operations for a mnemonic that is not known.
static enum operation operation_named(const char *word) {
  size_t length = strcspn(word, ".");
  for (enum operation o = 0; o < operations; o++)
    if (strlen(mnemonics[o]) == length && strncmp(word, mnemonics[o], length) == 0) return o;
  return operations;
}

// Adds one statement to the kernel. A kernel has one label, the head of its loop.
static void parse(struct kernel *k, char *statement) {
  const char separators[] = " \n,[]{}+";
  char *word = strtok(statement, separators);
  if (word && word[strlen(word) - 1] == ':') {
    k->loop = k->length;
    word = strtok(NULL, separators);
  }
  if (!word || *word == '.') return;
  struct instruction *in = &k->code[k->length++];
  in->guard = guard_cell;
  if (*word == '@') {
    in->guard = cell(k, word + 1);
    word = strtok(NULL, separators);
  }
  in->operation = operation_named(word);
  if (in->operation == operations) reject(word);
  const char *type = strrchr(word, '.');
  if (type) {
    in->class = type[1];
    in->bits = in->class == 'p' ? 64 : atoi(type + 2);
  }
  in->parameter = !!strstr(word, ".param");
  in->pair = !!strstr(word, ".v2");
  in->wide = !!strstr(word, ".wide");
  sscanf(word, "setp.%3[a-z]", in->test);
  for (int i = 0; i < 4; i++) {
    word = strtok(NULL, separators);
    in->cells[i] = cell(k, word ? word : "0");
  }
}

int cuModuleLoadData(struct kernel **module, const char *ptx) {
  if (room_for(1)) return room_for(1);
  struct kernel *k = *module = calloc(1, sizeof *k);
  const char *const fixed[] = {"%tid.x", "%ctaid.x", "%ctaid.y", "%ntid.x", "%nctaid.x", "1"};
  for (int i = 0; i <= guard_cell; i++) cell(k, fixed[i]);
  char *text = strdup(strstr(ptx, ".entry"));
  char *rest = strchr(text, '{');
  char name[32];
  *rest++ = 0;
  sscanf(text, ".entry %31[a-z]", k->name);
  for (char *at = text; (at = strstr(at + 1, ".param")); k->bytes += k->sizes[k->parameters++]) {
    if (sscanf(at, ".param .align 8 .b8 %31[a-z][%d]", name, &k->sizes[k->parameters]) != 2) {
      sscanf(at, ".param .u64 %31[a-z0-9]", name);
      k->sizes[k->parameters] = 8;
    }
    int offset = cell(k, name);
    k->cells[offset] = k->bytes;
  }
  for (char *statement; (statement = strsep(&rest, ";"));) parse(k, statement);
  free(text);
  return k->bytes > 4096 ? invalid_value : 0;
}

int cuModuleGetFunction(struct kernel **function, struct kernel *module, const char *name) {
  *function = module;
  return strcmp(name, module->name) ? not_found : 0;
}

// Keeps so many bits, and extends the sign if the class has one.
static uint64_t narrow(uint64_t x, char class, int bits) {
  x <<= 64 - bits;
  return class == 's' ? (uint64_t)((int64_t)x >> (64 - bits)) : x >> (64 - bits);
}

union word {
  uint64_t bits;
  double wide;
  float single;
};
static double real(uint64_t x, int bits) { return bits == 64 ? (union word){x}.wide : (union word){x}.single; }

// A GPU's NaN is not the host's.
static uint64_t real_bits(double x, int bits) {
  union word w = {0};
  if (bits == 64)
    w.wide = x;
  else
    w.single = x;
  return isnan(x) ? ~0ull >> (65 - bits) : w.bits;
}

static int holds(const struct instruction *in, uint64_t a, uint64_t b) {
  double x = real(a, in->bits);
  double y = real(b, in->bits);
  a = narrow(a, in->class, in->bits);
  b = narrow(b, in->class, in->bits);
  int less = in->class == 'f' ? x < y : in->class == 's' ? (int64_t)a < (int64_t)b : a < b;
  int greater = in->class == 'f' ? x > y : !less && a != b;
  if (strcmp(in->test, "lt") == 0) return less;
  if (strcmp(in->test, "gt") == 0) return greater;
  if (strcmp(in->test, "ge") == 0) return !less;
  if (strcmp(in->test, "ne") == 0) return a != b;
  if (strcmp(in->test, "nan") != 0) reject(in->test);
  return isunordered(x, y);
}

static char *reach(uint64_t address, int size) {
  if (address % size) reject("a misaligned access");
  return bytes_at(address, size);
}

static void run_thread(const struct kernel *k, uint64_t *cells, const char *parameters) {
  for (const struct instruction *in = k->code;; in++) {
    uint64_t *to = &cells[in->cells[0]];
    uint64_t a = cells[in->cells[1]];
    uint64_t b = cells[in->cells[2]];
    uint64_t c = cells[in->cells[3]];
    uint64_t value = 0;
    int size = in->bits / 8;
    int is_real = in->class == 'f';
    if (!cells[in->guard]) continue;
    switch (in->operation) {
    case ret: return;
    case bra: in = k->code + k->loop - 1; continue;
    case st: memcpy(reach(*to, size << in->pair), (uint64_t[]){a, b}, size << in->pair); continue;
    case setp: *to = holds(in, a, b); continue;
    case ld:
      if (in->pair) memcpy(&cells[in->cells[1]], reach(b, 16) + 8, 8);
      memcpy(&value, in->parameter ? parameters + a + b : reach(in->pair ? b : a, size), size);
      break;
    case add: value = is_real ? real_bits(real(a, in->bits) + real(b, in->bits), in->bits) : a + b; break;
    case mul: value = is_real ? real_bits(real(a, in->bits) * real(b, in->bits), in->bits) : a * b; break;
    case sub: value = a - b; break;
    case mad: value = a * b + c; break;
    case divide: value = a / b; break;
    case and: value = a & b; break;
    case or: value = a | b; break;
    case xor: value = a ^ b; break;
    case selp: value = c ? a : b; break;
    default: value = a;
    }
    *to = narrow(value, in->class, in->bits << in->wide);
  }
}

struct launch {
  struct kernel *kernel;
  unsigned columns, rows, threads;
  char parameters[4096];
};

static void run_grid(void *argument) {
  struct launch *l = argument;
  uint64_t cells[most_cells];
  memcpy(cells, l->kernel->cells, sizeof cells);
  cells[threads_cell] = l->threads;
  cells[blocks_cell] = l->columns;
  for (cells[row_cell] = l->rows; cells[row_cell]--;)
    for (cells[block_cell] = 0; cells[block_cell] < l->columns; cells[block_cell]++)
      for (cells[thread_cell] = 0; cells[thread_cell] < l->threads; cells[thread_cell]++)
        run_thread(l->kernel, cells, l->parameters);
}

int cuLaunchKernel(struct kernel *k, unsigned columns, unsigned rows, unsigned layers, unsigned threads, unsigned y,
                   unsigned z, unsigned shared, struct stream *stream, void **parameters) {
  if (!columns || !rows || !threads || threads > 1024 || layers * y * z != 1 || shared) return invalid_value;
  struct launch *l = malloc(sizeof *l);
  *l = (struct launch){.kernel = k, .columns = columns, .rows = rows, .threads = threads};
  for (int i = 0, at = 0; i < k->parameters; at += k->sizes[i++])
    memcpy(l->parameters + at, parameters[i], k->sizes[i]);
  note(strcmp(k->name, "copy") == 0 ? "launch copy" : "launch combine");
  return enqueue(stream, run_grid, l);
}

int cuDeviceGetAttribute(int *multiprocessors) {
  *multiprocessors = 1;
  return 0;
}
