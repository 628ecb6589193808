// The way into Go that costs no crossing.
//
// cgo tells Go's scheduler each time that a thread comes and goes, which takes longer than a small message does.
// So a thread that keeps calling becomes resident: it makes one callback, and that is suspended and not ended.
// For the scheduler the goroutine runs on, with its processor, and each later call is only a switch to its stack.
// Such a call is ordinary Go, and may allocate, block, panic and call C.
//
// The price is that the runtime cannot stop a resident that is back in the program, as a collection must. So the
// residence closes, by letting the callback end, whenever the runtime might wait for it:
//   - after a call, if a collection is under way;
//   - before a call, if the runtime has asked the goroutine to yield;
//   - when the thread has made no call for a while. Another thread, the evictor, then closes it in its place.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "_cgo_export.h"
#include "front.h"
#include "go_runtime.h"

#define UNLIKELY(condition) __builtin_expect(condition, 0)

// Every cgo export crosses through a function of this type.
typedef void crossing(void (*function)(void *), void *arguments, int size, size_t context);
extern crossing __real_crosscall2 __attribute__((weak));
// Go crosses through this one when a thread ends.
extern crossing *x_crosscall2_ptr __attribute__((weak));

// A thread becomes resident after so many crossings, and is evicted after one or two such periods without a call.
enum { crossings_before_residence = 16, idle_period_ns = 50 * 1000 * 1000 };

enum status { visitor, resident, under_notice };

// The evictor reads the resident's, and changes its status.
struct caller {
  volatile enum status status;
  volatile bool in_go;
  volatile unsigned calls;
  unsigned crossings;
};
static THREAD_LOCAL struct caller self;

static struct go_switch *go;
static bool crossing_is_wrapped;
// This is false if the system cannot give the evictor its thread or its fence.
static bool can_evict;

// The lock guards all that follows, and is held while a residence opens or closes.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t opened = PTHREAD_COND_INITIALIZER;
static struct caller *occupant;
static bool has_evictor;

// The suspended callback's C frames must outlast the call that opened it, so they have a stack of their own.
static char callback_stack[64 << 10] __attribute__((aligned(64)));
static uintptr_t callback_sp;
// What the system goroutine said of the resident's own stack before that.
static struct go_stack thread_stack;
static uintptr_t thread_sp;

static uintptr_t guard_distance(void) { return thread_stack.guard - thread_stack.low; }

static void describe_callback_stack(void) {
  uintptr_t low = (uintptr_t)callback_stack;
  go->system->stack = (struct go_stack){
      .low = low,
      .high = low + sizeof callback_stack,
      .guard = low + guard_distance(),
      .system_guard = low + guard_distance(),
  };
}

// A call may come from a coroutine's stack or a signal stack, whose extent only a crossing finds out.
static inline bool runs_on(const struct go_stack *stack) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  return here > stack->guard && here <= stack->high;
}

static inline bool is_asked_to_yield(void) { return go->goroutine->stack.guard == GO_GUARD_TO_YIELD; }

static void open_residence(void) {
  go->system = go->current();
  go->system_sp = &go->system->saved_sp;
  thread_stack = go->system->stack;
  thread_sp = go->system->saved_sp;
  describe_callback_stack();
  go->open(rykgo_reside, callback_stack + sizeof callback_stack);
  callback_sp = go->system->saved_sp;
  go->system->stack = thread_stack;
  self.status = resident;
  __atomic_store_n(&occupant, &self, __ATOMIC_RELAXED);
}

// Any thread may do this, provided that the resident stays out of Go meanwhile.
static void close_residence(void) {
  // Ending the callback gives the runtime all that yielding would, and needs no other thread.
  go->goroutine->asked_to_yield = false;
  go->goroutine->stack.guard = go->goroutine->stack.low + guard_distance();

  describe_callback_stack();
  go->system->saved_sp = callback_sp;
  go->close();
  go->system->stack = thread_stack;
  go->system->saved_sp = thread_sp;
  // A resident that reads this may cross at once, or end.
  __atomic_store_n(&occupant->status, visitor, __ATOMIC_RELEASE);
  __atomic_store_n(&occupant, NULL, __ATOMIC_RELAXED);
}

static void move_out(void) {
  if (__atomic_load_n(&self.status, __ATOMIC_ACQUIRE) == visitor) return;
  pthread_mutex_lock(&lock);
  if (occupant == &self) close_residence();
  pthread_mutex_unlock(&lock);
}

// A signal handler that forks meanwhile must not come back here for the lock, so this counts as being in Go.
__attribute__((noinline)) static void move_out_unless_in_go(void) {
  if (self.in_go) return;
  self.in_go = true;
  move_out();
  self.in_go = false;
}

// The resident sets in_go and then reads its status, and the evictor does the reverse, so one of them must see the
// other's write. That takes a fence on both sides. The kernel supplies the resident's, which keeps it out of each call.
static void give_notice(void) {
  occupant->status = under_notice;
  bool fenced = syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
  // A resident that is in a call moves out by itself at the end of it.
  if (fenced && !occupant->in_go) close_residence();
  if (!fenced) __atomic_store_n(&can_evict, false, __ATOMIC_RELAXED);
}

static void *evict_when_idle(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    while (!occupant || occupant->status != resident) pthread_cond_wait(&opened, &lock);
    const struct caller *watched = occupant;
    unsigned calls = watched->calls;
    pthread_mutex_unlock(&lock);
    nanosleep(&(struct timespec){.tv_nsec = idle_period_ns}, NULL);
    pthread_mutex_lock(&lock);
    if (occupant == watched && occupant->calls == calls) give_notice();
  }
  return unused;
}

static bool may_move_in(void) {
  // One of Go's own threads would return to Go by a way that this file does not see.
  if (ryk_thread_is_own || !ryk_answers.may_reside || !go->open) return false;
  if (!__atomic_load_n(&can_evict, __ATOMIC_RELAXED) || __atomic_load_n(&occupant, __ATOMIC_RELAXED)) return false;
  return !*go->collecting && runs_on(&go->current()->stack);
}

static void try_to_move_in(void) {
  if (!may_move_in() || pthread_mutex_trylock(&lock) != 0) return;
  int host_errno = errno;
  pthread_t thread;
  if (!has_evictor) has_evictor = ryk_start_own_thread(&thread, evict_when_idle, NULL);
  if (!has_evictor) __atomic_store_n(&can_evict, false, __ATOMIC_RELAXED);
  if (has_evictor && !occupant) open_residence();
  pthread_mutex_unlock(&lock);
  pthread_cond_signal(&opened);
  errno = host_errno;
}

// A thread that is in Go already has called C, and so has told the scheduler that it is gone.
__attribute__((noinline)) static intptr_t cross(size_t export, const uintptr_t *arguments, bool was_in_go) {
  if (was_in_go) return rykgo_cross(export, (uintptr_t)arguments);
  move_out();
  intptr_t result = rykgo_cross(export, (uintptr_t)arguments);
  self.crossings++;
  if (self.crossings % crossings_before_residence == 0) try_to_move_in();
  self.in_go = false;
  if (self.status == under_notice) move_out_unless_in_go();
  return result;
}

intptr_t ryk_call_go(size_t export, const uintptr_t *arguments) {
  bool was_in_go = self.in_go;
  self.in_go = true;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  if (UNLIKELY(was_in_go || self.status != resident || is_asked_to_yield() || !runs_on(&thread_stack))) {
    return cross(export, arguments, was_in_go);
  }
  intptr_t result = go->call(export, arguments);
  self.calls++;
  self.in_go = false;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  if (UNLIKELY(self.status != resident || *go->collecting)) move_out_unless_in_go();
  return result;
}

// The linker sends every crossing here, since some start in other files: the site's MPI may call Go at any time.
void __wrap_crosscall2(void (*function)(void *), void *arguments, int size, size_t context) {
  if (!go) crossing_is_wrapped = true;
  if (self.in_go) {
    // The residence's own callback comes this way, and may end on another thread.
    __real_crosscall2(function, arguments, size, context);
    return;
  }
  self.in_go = true;
  move_out();
  __real_crosscall2(function, arguments, size, context);
  self.in_go = false;
}

static crossing *cross_at_thread_end;

// Go expects to find the goroutine of a thread that ends, or that a fork has copied, as a crossing leaves it.
static void on_thread_end(void (*function)(void *), void *arguments, int size, size_t context) {
  move_out_unless_in_go();
  cross_at_thread_end(function, arguments, size, context);
}

// Registering takes milliseconds once a process has a second thread, so it is done at load.
__attribute__((constructor)) static void ask_for_barrier(void) {
  int host_errno = errno;
  can_evict = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
  errno = host_errno;
}

// Returns false if some crossing would pass this file by.
bool ryk_prepare_residence(void) {
  go = (struct go_switch *)rykgo_prepare_residence();
  if (!crossing_is_wrapped || !&x_crosscall2_ptr || !x_crosscall2_ptr) return false;
  cross_at_thread_end = x_crosscall2_ptr;
  x_crosscall2_ptr = on_thread_end;
  pthread_atfork(move_out_unless_in_go, NULL, NULL);
  return true;
}
