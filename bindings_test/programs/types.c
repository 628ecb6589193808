// Every C type with every operation that MPI gives it, against the compiler's own arithmetic, in rank order.
// The operands are chosen so that another order of summation would round differently.
#include <complex.h>
#include <rankyoke.h>
#include <stdbool.h>

#include "check.h"

static int rank, size, checks;
// One count for each algorithm, none a multiple of the vector width.
static const int counts[] = {1, 67, 40003};

// These give rank r's operand number i.
static long double real_of(int r, int i) {
  return (r % 2 ? -1 : 1) * (1 + (r * 7 + i * 3) % 11) / 7.0L * (r == 1 ? 1000 : 1);
}
static long integer_of(int r, int i) { return (r * 5 + i * 3) % 7 - 3; }
static long double complex complex_of(int r, int i) { return real_of(r, i) + I * real_of(r + 2, i + 1); }

static void wrong(const char *type, const char *op, int element, int count) {
  fprintf(stderr, "%s %s: element %d of %d\n", type, op, element, count);
  exit(99);
}

// Checks an operation, which the expression does in C to a and b.
#define FOLD(T, type, op, operand, expression)                       \
  for (int c = 0; c < COUNT(counts); c++) {                          \
    T *in = malloc(counts[c] * sizeof(T));                           \
    T *out = malloc(counts[c] * sizeof(T));                          \
    for (int i = 0; i < counts[c]; i++) in[i] = (T)operand(rank, i); \
    ryk_allreduce(in, out, counts[c], type, op, RYK_COMM_WORLD);     \
    for (int i = 0; i < counts[c]; i++) {                            \
      T a = (T)operand(0, i);                                        \
      for (int r = 1; r < size; r++) {                               \
        T b = (T)operand(r, i);                                      \
        a = expression;                                              \
      }                                                              \
      if (out[i] != a) wrong(#type, #op, i, counts[c]);              \
    }                                                                \
    free(in);                                                        \
    free(out);                                                       \
    checks++;                                                        \
  }

#define NUMBER(T, type, operand)          \
  FOLD(T, type, RYK_SUM, operand, a + b)  \
  FOLD(T, type, RYK_PROD, operand, a * b)

#define ORDERED(T, type, operand)                \
  NUMBER(T, type, operand)                       \
  FOLD(T, type, RYK_MIN, operand, a < b ? a : b) \
  FOLD(T, type, RYK_MAX, operand, a > b ? a : b)

#define BITS(T, type)                        \
  FOLD(T, type, RYK_BAND, integer_of, a & b) \
  FOLD(T, type, RYK_BOR, integer_of, a | b)  \
  FOLD(T, type, RYK_BXOR, integer_of, a ^ b)

#define TRUTH(T, type)                          \
  FOLD(T, type, RYK_LAND, integer_of, a && b)   \
  FOLD(T, type, RYK_LOR, integer_of, a || b)    \
  FOLD(T, type, RYK_LXOR, integer_of, !a != !b)

#define INTEGER(T, type)       \
  ORDERED(T, type, integer_of) \
  BITS(T, type)                \
  TRUTH(T, type)

// Halving makes ties, which the lowest index must win. That is the last rank's.
static long tied_of(int r, int i) { return integer_of(r, i) / 2; }

static int best_rank(int i, int greatest) {
  int best = size - 1;
  for (int r = size - 2; r >= 0; r--)
    if (greatest ? tied_of(r, i) > tied_of(best, i) : tied_of(r, i) < tied_of(best, i)) best = r;
  return best;
}

#define LOCATED(T, type)                                                                         \
  for (int greatest = 0; greatest < 2; greatest++) {                                             \
    struct {                                                                                     \
      T value;                                                                                   \
      int index;                                                                                 \
    } in[9], out[9];                                                                             \
    for (int i = 0; i < COUNT(in); i++) {                                                        \
      in[i].value = tied_of(rank, i);                                                            \
      in[i].index = size - rank;                                                                 \
    }                                                                                            \
    ryk_allreduce(in, out, COUNT(in), type, greatest ? RYK_MAXLOC : RYK_MINLOC, RYK_COMM_WORLD); \
    for (int i = 0; i < COUNT(in); i++) {                                                        \
      int best = best_rank(i, greatest);                                                         \
      CHECK(out[i].value == tied_of(best, i) && out[i].index == size - best);                    \
    }                                                                                            \
    checks++;                                                                                    \
  }

int main(int argc, char **argv) {
  ryk_init(&argc, &argv);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  ryk_comm_size(RYK_COMM_WORLD, &size);
  INTEGER(signed char, RYK_SIGNED_CHAR)
  INTEGER(unsigned char, RYK_UNSIGNED_CHAR)
  INTEGER(short, RYK_SHORT)
  INTEGER(unsigned short, RYK_UNSIGNED_SHORT)
  INTEGER(int, RYK_INT)
  INTEGER(unsigned, RYK_UNSIGNED)
  INTEGER(long, RYK_LONG)
  INTEGER(unsigned long, RYK_UNSIGNED_LONG)
  INTEGER(long long, RYK_LONG_LONG)
  INTEGER(unsigned long long, RYK_UNSIGNED_LONG_LONG)
  INTEGER(int8_t, RYK_INT8_T)
  INTEGER(uint8_t, RYK_UINT8_T)
  INTEGER(int16_t, RYK_INT16_T)
  INTEGER(uint16_t, RYK_UINT16_T)
  INTEGER(int32_t, RYK_INT32_T)
  INTEGER(uint32_t, RYK_UINT32_T)
  INTEGER(int64_t, RYK_INT64_T)
  INTEGER(uint64_t, RYK_UINT64_T)
  INTEGER(intptr_t, RYK_AINT)
  INTEGER(int64_t, RYK_OFFSET)
  INTEGER(int64_t, RYK_COUNT)
  INTEGER(__int128, RYK_INTEGER16)
  BITS(unsigned char, RYK_BYTE)
  TRUTH(bool, RYK_C_BOOL)
  TRUTH(bool, RYK_CXX_BOOL)
  ORDERED(float, RYK_FLOAT, real_of)
  ORDERED(double, RYK_DOUBLE, real_of)
  ORDERED(long double, RYK_LONG_DOUBLE, real_of)
  ORDERED(_Float128, RYK_REAL16, real_of)
  ORDERED(_Float16, RYK_REAL2, real_of)
  NUMBER(float complex, RYK_C_FLOAT_COMPLEX, complex_of)
  NUMBER(double complex, RYK_C_DOUBLE_COMPLEX, complex_of)
  NUMBER(long double complex, RYK_C_LONG_DOUBLE_COMPLEX, complex_of)
  NUMBER(_Complex _Float128, RYK_COMPLEX32, complex_of)
  NUMBER(_Complex _Float16, RYK_COMPLEX4, integer_of)
  LOCATED(float, RYK_FLOAT_INT)
  LOCATED(double, RYK_DOUBLE_INT)
  LOCATED(long, RYK_LONG_INT)
  LOCATED(int, RYK_2INT)
  LOCATED(short, RYK_SHORT_INT)
  LOCATED(long double, RYK_LONG_DOUBLE_INT)
  if (rank == 0) printf("%d reductions agree\n", checks);
  return ryk_finalize();
}
