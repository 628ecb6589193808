// Lets the library call a program's reduction operations and error handlers.
//
// Such a function gets no state of ours, so each needs an entry of its own. The entries are a fixed table of jumps,
// because a site may forbid code that is written at run time. Each puts its number in the sixth argument.
#include <pthread.h>

#include "c_library.h"

#define MOST_CLOSURES 4096
#define QUOTED(text) #text
#define VALUE_OF(macro) QUOTED(macro)

#ifdef __x86_64__
#define JUMP "endbr64\nmov $.Lnumber, %r9d\njmp run_closure\n"
#else
#define JUMP "hint 34\nmov w5, #.Lnumber\nb run_closure\n"
#endif

extern const char closure_entries[MOST_CLOSURES][16] __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
        ".balign 16\n"
        "closure_entries:\n"
        ".set .Lnumber, 0\n"
        ".rept " VALUE_OF(MOST_CLOSURES) "\n" JUMP
        ".balign 16\n"
        ".set .Lnumber, .Lnumber + 1\n"
        ".endr\n"
        ".popsection");

// A closure is never freed, because a request may outlive its operation. A function that comes again shares it.
static struct closure {
  bool is_operation;
  enum language language;
  void *function;
  // The C++ bindings add a second function.
  void *added;
} closures[MOST_CLOSURES];
static int closure_count;
static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;
static __thread struct closure *last_made;

// The machines are little-endian, so the address of this value serves for a handle of 32 bits too.
static intptr_t handle_in(enum language language, const void *ours) {
  return language == in_c ? their_handle(ours) : their_fortran_handle(ours);
}

static void run_operation(const struct closure *closure, void *in, void *inout, void *count, ryk_datatype *datatype) {
  intptr_t theirs = handle_in(closure->language, *datatype);
  if (closure->added) {
    call_cxx_operation(closure->function, closure->added, in, inout, count, &theirs);
  } else {
    ((void (*)(void *, void *, void *, void *))closure->function)(in, inout, count, &theirs);
  }
}

static void run_error_handler(const struct closure *closure, void **object, int *code) {
  intptr_t theirs = handle_in(closure->language, *object);
  int their_error = their_code(*code);
  // Open MPI documents two more arguments, and programs read them: the call's name, and NULL.
  ((void (*)(void *, int *, ...))closure->function)(&theirs, &their_error, "", NULL);
}

__attribute__((used, visibility("hidden"))) void run_closure(void *a, void *b, void *c, void *d, void *e, int number) {
  (void)e;
  const struct closure *closure = &closures[number];
  if (closure->is_operation) {
    run_operation(closure, a, b, c, d);
  } else {
    run_error_handler(closure, a, b);
  }
}

static bool is_same(const struct closure *a, const struct closure *b) {
  return a->function == b->function && a->is_operation == b->is_operation && a->language == b->language && !a->added;
}

static void *entry_for(struct closure wanted) {
  if (!wanted.function) return NULL;
  pthread_mutex_lock(&making);
  int number = 0;
  while (number < closure_count && !is_same(&closures[number], &wanted)) number++;
  if (number == closure_count && number < MOST_CLOSURES) closures[closure_count++] = wanted;
  pthread_mutex_unlock(&making);

  if (number == MOST_CLOSURES) {
    ryk_private_refuse(wanted.is_operation ? "MPI_Op_create" : "MPI_Comm_create_errhandler",
                       "room for more than " VALUE_OF(MOST_CLOSURES) " functions of a prebuilt program", true);
  }
  last_made = &closures[number];
  return (void *)closure_entries[number];
}

void *our_operation(enum language language, void *function) {
  return entry_for((struct closure){.is_operation = true, .language = language, .function = function});
}

void *our_error_handler(enum language language, void *function) {
  return entry_for((struct closure){.language = language, .function = function});
}

void add_to_last_operation(void *function) {
  if (last_made) last_made->added = function;
}
