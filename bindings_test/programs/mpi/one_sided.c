// Scenarios for one-sided communication that check themselves, and mistakes that must be reported.
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../check.h"
#include "../scenario.h"

enum { length = 16 };

static int rank, size, next, previous;
static int created_memory[length];

static MPI_Win create(void) {
  MPI_Win win;
  MPI_Win_create(created_memory, sizeof created_memory, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  return win;
}

static MPI_Win allocate(int **memory) {
  MPI_Win win;
  MPI_Win_allocate(length * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, memory, &win);
  memset(*memory, 0, length * sizeof(int));
  MPI_Barrier(MPI_COMM_WORLD);
  return win;
}

static MPI_Group group_of(int member) {
  MPI_Group world, group;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, &member, &group);
  MPI_Group_free(&world);
  return group;
}

// Rank 0 makes no call until every other rank's transfers have landed in its memory.
static void land_while_target_computes(MPI_Win win, int *memory) {
  int one = 1;
  if (rank == 0) {
    while (__atomic_load_n(&memory[0], __ATOMIC_ACQUIRE) < size - 1) sched_yield();
    for (int origin = 1; origin < size; origin++) CHECK(memory[origin] == origin);
  } else {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Put(&rank, 1, MPI_INT, 0, rank, 1, MPI_INT, win);
    MPI_Win_flush(0, win);
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_unlock(0, win);
  }
  MPI_Win_free(&win);
}

// Each of three ways to add one must lose nothing under contention.
static void contend(MPI_Win win) {
  enum { rounds = 300 };
  int one = 1, seen[3];
  for (int i = 0; i < rounds; i++) {
    int old, guess;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Get(&old, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_flush(0, win);
    old++;
    MPI_Put(&old, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_unlock(0, win);

    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    MPI_Fetch_and_op(&one, &old, MPI_INT, 0, 1, MPI_SUM, win);
    MPI_Win_flush(0, win);
    do {
      guess = old;
      int raised = guess + 1;
      MPI_Compare_and_swap(&raised, &guess, &old, MPI_INT, 0, 2, win);
      MPI_Win_flush(0, win);
    } while (old != guess);
    MPI_Win_unlock(0, win);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
  MPI_Get(seen, 3, MPI_INT, 0, 0, 3, MPI_INT, win);
  MPI_Win_unlock(0, win);
  for (int i = 0; i < 3; i++) CHECK(seen[i] == rounds * size);
  MPI_Win_free(&win);
}

static bool is_out_of_epoch(int code) {
  int class;
  MPI_Error_class(code, &class);
  return class == MPI_ERR_RMA_SYNC;
}

// A repeated flush skips its checks, which must not let a wrong one through.
static void flush_wrongly_after_rightly(MPI_Win win, MPI_Win other) {
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_set_errhandler(other, MPI_ERRORS_RETURN);
  MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win);
  for (int i = 0; i < 100; i++) {
    CHECK(MPI_Win_flush(next, win) == MPI_SUCCESS);
    if (next != rank) CHECK(is_out_of_epoch(MPI_Win_flush_local(rank, win)));
    CHECK(is_out_of_epoch(MPI_Win_flush(next, other)));
    CHECK(MPI_Win_flush_all(win) == MPI_SUCCESS);
  }
  MPI_Win_unlock(next, win);
  CHECK(is_out_of_epoch(MPI_Win_flush(next, win)));
  CHECK(is_out_of_epoch(MPI_Win_flush_all(win)));

  MPI_Win_lock_all(0, win);
  CHECK(MPI_Win_flush(rank, win) == MPI_SUCCESS);
  CHECK(MPI_Win_flush(size, win) != MPI_SUCCESS);
  MPI_Win_unlock_all(win);
  CHECK(is_out_of_epoch(MPI_Win_flush_local_all(win)));
  MPI_Win_free(&other);
}

// The last rank raises a flag only when rank 0, which does nothing but flush, has matched its message.
static void spin_on_flushes(MPI_Win win, volatile int *memory) {
  int last = size - 1;
  int one = 1;
  int received = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Win_lock_all(0, win);
  if (rank == 0) MPI_Irecv(&received, 1, MPI_INT, last, 0, MPI_COMM_WORLD, &request);
  if (rank == last) {
    usleep(20 * 1000);
    MPI_Ssend(&one, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_flush(0, win);
  }
  while (rank == 0 && memory[0] == 0) MPI_Win_flush(0, win);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(received == (rank == 0));
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
}

// MPI does not allow one variable as both operand and result, but programs do it, and other MPIs serve them.
static void fetch_into_operands(MPI_Win win) {
  int value = 5;
  const int replacement = 20;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win);
  MPI_Fetch_and_op(&value, &value, MPI_INT, next, 0, MPI_SUM, win);
  CHECK(value == 0);
  value = 9;
  MPI_Fetch_and_op(&value, &value, MPI_INT, next, 0, MPI_REPLACE, win);
  CHECK(value == 5);
  MPI_Compare_and_swap(&replacement, &value, &value, MPI_INT, next, 0, win);
  CHECK(value == 9);
  MPI_Compare_and_swap(&replacement, &value, &value, MPI_INT, next, 0, win);
  CHECK(value == 9);
  MPI_Fetch_and_op(NULL, &value, MPI_INT, next, 0, MPI_NO_OP, win);
  CHECK(value == replacement);
  MPI_Win_unlock(next, win);
  MPI_Win_free(&win);
}

static void share(void) {
  MPI_Win win;
  MPI_Aint bytes;
  int *own, *first, *other, unit;
  MPI_Win_allocate_shared(rank * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &own, &win);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  for (int i = 0; i < rank; i++) own[i] = rank;
  MPI_Win_sync(win);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_sync(win);
  MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &first);
  CHECK(bytes == (size > 1 ? 4 : 0));
  for (int owner = 1; owner < size; owner++) {
    MPI_Win_shared_query(win, owner, &bytes, &unit, &other);
    CHECK(bytes == owner * 4 && unit == 4);
    CHECK(other == first + owner * (owner - 1) / 2);
    CHECK(other[owner - 1] == owner);
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);

  MPI_Info spaced;
  MPI_Info_create(&spaced);
  MPI_Info_set(spaced, "alloc_shared_noncontig", "true");
  MPI_Win_allocate_shared(rank * sizeof(int), sizeof(int), spaced, MPI_COMM_WORLD, &own, &win);
  MPI_Info_free(&spaced);
  MPI_Win_shared_query(win, 0, &bytes, &unit, &first);
  CHECK(bytes == 0 && first == NULL);
  MPI_Win_free(&win);
}

static int deletions, handled_class;

static int count_deletion(MPI_Win win, int key, void *value, void *extra) {
  (void)win, (void)key, (void)value, (void)extra;
  deletions++;
  return MPI_SUCCESS;
}

static void note_error(MPI_Win *win, int *code, ...) {
  (void)win;
  MPI_Error_class(*code, &handled_class);
}

static void *attribute(MPI_Win win, int key) {
  void *value;
  int found;
  MPI_Win_get_attr(win, key, &value, &found);
  CHECK(found);
  return value;
}

static void describe(void) {
  MPI_Win win = create();
  CHECK(attribute(win, MPI_WIN_BASE) == created_memory);
  CHECK(*(MPI_Aint *)attribute(win, MPI_WIN_SIZE) == sizeof created_memory);
  CHECK(*(int *)attribute(win, MPI_WIN_DISP_UNIT) == sizeof(int));
  CHECK(*(int *)attribute(win, MPI_WIN_CREATE_FLAVOR) == MPI_WIN_FLAVOR_CREATE);
  CHECK(MPI_Win_f2c(MPI_Win_c2f(win)) == win);

  char text[MPI_MAX_OBJECT_NAME];
  int key, found;
  MPI_Win_set_name(win, "halo");
  MPI_Win_get_name(win, text, &found);
  CHECK(strcmp(text, "halo") == 0);
  MPI_Info info;
  MPI_Win_get_info(win, &info);
  MPI_Info_get(info, "no_locks", sizeof text - 1, text, &found);
  CHECK(found && strcmp(text, "false") == 0);
  MPI_Info_free(&info);

  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &key, NULL);
  MPI_Win_set_attr(win, key, text);
  CHECK(attribute(win, key) == text);
  MPI_Win_free_keyval(&key);
  MPI_Win_free(&win);
  CHECK(deletions == 1 && win == MPI_WIN_NULL);
}

// A refused access goes to the window's handler, and writes not even the part of its data that would fit.
static void survive_refusals(MPI_Win win, int *memory) {
  MPI_Errhandler handler;
  MPI_Win_create_errhandler(note_error, &handler);
  MPI_Win_set_errhandler(win, handler);
  MPI_Errhandler_free(&handler);
  int ones[2] = {1, 1};
  CHECK(MPI_Put(ones, 1, MPI_INT, next, 0, 1, MPI_INT, win) != MPI_SUCCESS && handled_class == MPI_ERR_RMA_SYNC);
  MPI_Win_fence(0, win);
  CHECK(MPI_Put(ones, 2, MPI_INT, next, length - 1, 2, MPI_INT, win) != MPI_SUCCESS);
  CHECK(handled_class == MPI_ERR_RMA_RANGE);
  CHECK(MPI_Accumulate(ones, 1, MPI_INT, next, -1, 1, MPI_INT, MPI_SUM, win) != MPI_SUCCESS);
  CHECK(MPI_Accumulate(&(float){1}, 1, MPI_FLOAT, next, 0, 1, MPI_FLOAT, MPI_BAND, win) != MPI_SUCCESS);
  CHECK(MPI_Get(ones, 1, MPI_INT, size, 0, 1, MPI_INT, win) != MPI_SUCCESS && handled_class == MPI_ERR_RANK);
  CHECK(MPI_Put(ones, 2, MPI_INT, MPI_PROC_NULL, length, 2, MPI_INT, win) == MPI_SUCCESS);
  MPI_Win_fence(0, win);
  for (int i = 0; i < length; i++) CHECK(memory[i] == 0);
  MPI_Win_free(&win);
}

// Transfers longer than any piece in which they are carried, with more runs than any batch holds.
static void move_much(void) {
  enum { count = 300000 };
  static int memory[2 * count], values[count], fetched[count];
  MPI_Win win;
  MPI_Datatype every_other;
  MPI_Type_vector(count, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  for (int i = 0; i < count; i++) values[i] = i + rank;
  MPI_Win_create(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  MPI_Put(values, count, MPI_INT, next, 1, 1, every_other, win);
  MPI_Win_fence(0, win);
  MPI_Get_accumulate(values, count, MPI_INT, fetched, count, MPI_INT, next, 1, 1, every_other, MPI_SUM, win);
  MPI_Win_fence(0, win);
  for (int i = 0; i < count; i++) CHECK(fetched[i] == i + rank);
  for (int i = 0; i < count; i++) CHECK(memory[2 * i] == 0 && memory[2 * i + 1] == 2 * (i + previous));
  MPI_Type_free(&every_other);
  MPI_Win_free(&win);
}

static void churn(void) {
  long threads = 0, mapped = 0;
  for (int i = 0; i < 600; i++) {
    int *memory;
    MPI_Win win = i % 2 ? create() : allocate(&memory);
    MPI_Win_free(&win);
    if (i == 99) {
      threads = status_field("Threads:");
      mapped = status_field("RssShmem:");
    }
  }
  CHECK(status_field("Threads:") <= threads + 4);
  CHECK(status_field("RssShmem:") <= mapped + 256);
}

static void *add_from_thread(void *window) {
  int one = 1, old;
  for (int i = 0; i < 500; i++) {
    MPI_Fetch_and_op(&one, &old, MPI_INT, i % size, 0, MPI_SUM, *(MPI_Win *)window);
    MPI_Win_flush(i % size, *(MPI_Win *)window);
  }
  return NULL;
}

static void add_from_threads(void) {
  pthread_t threads[3];
  MPI_Win win = create();
  MPI_Win_lock_all(0, win);
  for (int i = 0; i < COUNT(threads); i++) pthread_create(&threads[i], NULL, add_from_thread, &win);
  for (int i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Allreduce(MPI_IN_PLACE, created_memory, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK(created_memory[0] == 500 * COUNT(threads) * size);
}

static void deadlock(int argc, char **argv) {
  MPI_Win win = create();
  MPI_Win_set_name(win, "halo");
  SCENARIO("skipped-fence") {
    if (rank != 1) MPI_Win_fence(0, win);  // fence
  }
  SCENARIO("no-post") {
    if (rank == 0) {
      MPI_Win_start(group_of(1), 0, win);
      MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    }
  }
  SCENARIO("no-start") {
    if (rank == 0) {
      MPI_Win_post(group_of(1), 0, win);
      MPI_Win_wait(win);
    }
  }
  SCENARIO("crossed-locks") {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win);  // second lock
  }
  MPI_Win_free(&win);
}

// Only rank 0 makes these mistakes.
static void misuse_in_fence(int argc, char **argv, MPI_Win win) {
  int values[length + 1] = {0};
  double real = 0;
  SCENARIO("past-the-end") MPI_Put(values, 4, MPI_INT, 1, 13, 4, MPI_INT, win);  // past the end
  SCENARIO("negative") MPI_Get(values, 1, MPI_INT, 1, -1, 1, MPI_INT, win);
  SCENARIO("huge") MPI_Get(values, 1, MPI_INT, 1, (MPI_Aint)1 << 62, 1, MPI_INT, win);
  SCENARIO("target-rank") MPI_Put(values, 1, MPI_INT, size, 0, 1, MPI_INT, win);
  SCENARIO("truncated") MPI_Put(values, 3, MPI_INT, 1, 0, 2, MPI_INT, win);
  SCENARIO("types") MPI_Put(&real, 1, MPI_DOUBLE, 1, 0, 2, MPI_INT, win);
  SCENARIO("operand-types") MPI_Accumulate(&(float){0}, 1, MPI_FLOAT, 1, 0, 1, MPI_INT, MPI_SUM, win);
  SCENARIO("no-op") MPI_Accumulate(values, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_NO_OP, win);
  SCENARIO("real-swap") MPI_Compare_and_swap(&real, &real, values, MPI_DOUBLE, 1, 0, win);
  SCENARIO("request-in-fence") MPI_Rput(values, 1, MPI_INT, 1, 0, 1, MPI_INT, win, &(MPI_Request){0});
  SCENARIO("attach") MPI_Win_attach(win, values, sizeof values);
  SCENARIO("assert") MPI_Win_fence(MPI_MODE_NOCHECK, win);
  SCENARIO("unlock") MPI_Win_unlock(1, win);
  SCENARIO("flush") MPI_Win_flush_all(win);
  SCENARIO("complete") MPI_Win_complete(win);
  SCENARIO("lock-type") MPI_Win_lock(0, 1, 0, win);
  SCENARIO("other-lock") {
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    MPI_Put(values, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
  }
  SCENARIO("still-locked") MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
  SCENARIO("unfinished") MPI_Put(values, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
}

static void misuse_dynamic(int argc, char **argv) {
  MPI_Win win;
  MPI_Aint theirs;
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_attach(win, created_memory, sizeof created_memory);
  MPI_Get_address(&created_memory[length - 1], &theirs);
  MPI_Bcast(&theirs, 1, MPI_AINT, 1, MPI_COMM_WORLD);
  MPI_Win_fence(0, win);
  if (rank == 0) {
    SCENARIO("dynamic-past-the-end") MPI_Put(created_memory, 2, MPI_INT, 1, theirs, 2, MPI_INT, win);
    SCENARIO("dynamic-twice") MPI_Win_attach(win, created_memory + 1, 4);
    SCENARIO("dynamic-detach") MPI_Win_detach(win, created_memory + 1);
  }
  MPI_Win_free(&win);
}

// The memory of a window is read-only, which fails only the second half of an accumulation.
static void misuse_protected(int argc, char **argv) {
  MPI_Win win;
  void *page = mmap(NULL, sizeof(int), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MPI_Win_create(page, sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  if (rank == 0) {
    SCENARIO("put-to-read-only") MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    SCENARIO("sum-to-read-only") MPI_Accumulate(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_SUM, win);
    SCENARIO("get-to-read-only") MPI_Get(page, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
  }
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
}

static void misuse(int argc, char **argv) {
  int *memory;
  MPI_Win win = create();
  SCENARIO("no-epoch") {
    if (rank == 0) MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
  }
  SCENARIO("flavors") win = rank == 0 ? create() : allocate(&memory);
  SCENARIO("too-large") MPI_Win_allocate((MPI_Aint)1 << 45, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
  MPI_Win_fence(0, win);
  if (rank == 0) misuse_in_fence(argc, argv, win);
  SCENARIO("never-completed") {
    MPI_Put(&rank, 1, MPI_INT, next, 0, 1, MPI_INT, win);
    MPI_Barrier(MPI_COMM_WORLD);
    return;
  }
  MPI_Win_free(&win);
  misuse_dynamic(argc, argv);
  misuse_protected(argc, argv);
}

// Arguments: a scenario that checks itself, or else a mistake and its kind, which is "deadlock" or "misuse".
int main(int argc, char **argv) {
  int level = MPI_THREAD_SINGLE;
  int *memory;
  SCENARIO("threads") level = MPI_THREAD_MULTIPLE;
  MPI_Init_thread(&argc, &argv, level, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  SCENARIO("computing") {
    MPI_Win win = allocate(&memory);
    land_while_target_computes(win, memory);
    land_while_target_computes(create(), created_memory);
  }
  SCENARIO("contention") {
    contend(allocate(&memory));
    contend(create());
  }
  SCENARIO("flushes") {
    MPI_Win win = allocate(&memory);
    flush_wrongly_after_rightly(win, create());
    spin_on_flushes(win, memory);
  }
  SCENARIO("one-variable") {
    fetch_into_operands(allocate(&memory));
    fetch_into_operands(create());
  }
  SCENARIO("shared") share();
  SCENARIO("attributes") describe();
  SCENARIO("refusals") {
    survive_refusals(create(), created_memory);
    MPI_Win win = allocate(&memory);
    survive_refusals(win, memory);
  }
  SCENARIO("much") move_much();
  SCENARIO("churn") churn();
  SCENARIO("threads") add_from_threads();
  if (argc > 2 && strcmp(argv[2], "deadlock") == 0) deadlock(argc, argv);
  if (argc > 2 && strcmp(argv[2], "misuse") == 0) misuse(argc, argv);
  // A mistake is made by some ranks only.
  CHECK(scenarios_run > 0 || argc > 2);
  return MPI_Finalize();
}
