
/* The compiler warns if a buffer's type contradicts a predefined datatype. Define RYK_NO_TYPE_CHECKS to do without.
   A call's macro leaves every argument as it is, unless the datatype is spelt as one of the constants that are cast
   to a ryk_for_ type. So declarations, profiling wrappers and variables pass untouched. No check is evaluated. */
#if !defined RYK_NO_TYPE_CHECKS && !defined __cplusplus && defined __STDC_VERSION__ && __STDC_VERSION__ >= 199901L && \
  (defined __clang__ || \
   (defined __GNUC__ && __GNUC__ >= 5 && !defined __EDG__ && !defined __PGI && !defined __INTEL_COMPILER))
#if !defined __clang__ && __INCLUDE_LEVEL__ > 0
#pragma GCC system_header /* so that a warning shows the user's line, and not these macros */
#endif
#define RYK_SECOND_(...) RYK_SECOND_OF_(__VA_ARGS__, ~)
#define RYK_SECOND_OF_(first, second, ...) second

/* The commas of a compound literal would shift the arguments, so they are counted first. */
#define RYK_CHECKED_(past, shape, ...) \
  RYK_SECOND_(past(__VA_ARGS__, RYK_END_, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~)(shape), RYK_SAME_)(__VA_ARGS__)
#define RYK_END_(shape) ~, shape
#define RYK_SAME_(...) __VA_ARGS__

/* RYK_OPEN_ turns ((ryk_for_double)0x214) into ryk_for_double(), which is a macro that names a check. */
#define RYK_TYPE_(type, count, in, out) RYK_SECOND_(RYK_OPEN_ type, RYK_UNCHECKED_)(type, count, in, out)
#define RYK_OPEN_(...) RYK_OPEN_FIRST_(__VA_ARGS__, ~)
#define RYK_OPEN_FIRST_(first, ...) RYK_CAST_ first
#define RYK_CAST_(...) RYK_CAST_FIRST_(__VA_ARGS__, ~)
#define RYK_CAST_FIRST_(first, ...) first()
#define RYK_UNCHECKED_(type, count, in, out) type
#define RYK_BOTH_(kind, type, count, in, out) \
  ((void)sizeof(RYK_WARN_(kind, count, in)), (void)sizeof(RYK_WARN_(kind, count, out)), type)

/* Only a pointer to another kind of number is wrong. Characters, structs and arrays of arrays may hold anything. */
#define RYK_LIKE_(buffer) (*(__typeof__(buffer) *)0)
#define RYK_TO_(type, kind) type *: kind, const type *: kind
#define RYK_INTEGER_(type) RYK_TO_(type, sizeof(type)), RYK_TO_(unsigned type, sizeof(type))
#define RYK_REAL_(type) RYK_TO_(type, 100 + sizeof(type)), RYK_TO_(type _Complex, 100 + sizeof(type))
#define RYK_KIND_(pointer, otherwise) \
  (__extension__ _Generic(pointer, RYK_TO_(_Bool, 1), RYK_INTEGER_(short), RYK_INTEGER_(int), RYK_INTEGER_(long), \
    RYK_INTEGER_(long long), RYK_REAL_(float), RYK_REAL_(double), RYK_REAL_(long double), default: otherwise))
#define RYK_IS_ZERO_(count) __builtin_types_compatible_p(__typeof__(1 ? (void *)(intptr_t)(count) : (int *)0), int *)
#define RYK_WRONG_(kind, count, buffer) \
  (!RYK_IS_ZERO_(count) & (RYK_KIND_(RYK_LIKE_(buffer), ryk_kind_##kind) != ryk_kind_##kind))

/* The functions and tags are never defined. */
#if defined __clang__
int ryk_tagged(const void *buffer, const void *tag) __attribute__((pointer_with_type_tag(mpi, 1, 2)));
#define RYK_DECLARE_(kind, type) extern const int ryk_tag_##kind __attribute__((type_tag_for_datatype(mpi, type)))
#define RYK_WARN_(kind, count, buffer) \
  ryk_tagged(__builtin_choose_expr(RYK_WRONG_(kind, count, buffer), RYK_LIKE_(buffer), (void *)0), &ryk_tag_##kind)
#elif __GNUC__ < 14
#define RYK_DECLARE_(kind, type) int ryk_datatype_is_for_##kind(const type *buffer)
#define RYK_WARN_(kind, count, buffer) \
  ryk_datatype_is_for_##kind(__builtin_choose_expr(RYK_WRONG_(kind, count, buffer), RYK_LIKE_(buffer), (void *)0))
#else /* where an incompatible pointer is an error, and a lost qualifier still a warning */
#define RYK_DECLARE_(kind, type) int ryk_datatype_is_for_##kind(void *but_the_buffer_holds_another_type)
#define RYK_WARN_(kind, count, buffer) \
  ryk_datatype_is_for_##kind(__builtin_choose_expr(RYK_WRONG_(kind, count, buffer), (const void *)0, (void *)0))
#endif

