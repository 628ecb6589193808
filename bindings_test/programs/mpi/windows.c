// A seeded program for one-sided communication. Each round makes a window of some flavor and runs a few epochs on it.
// A part has a lane for each origin and one that all of them accumulate into, so no result depends on timing.
#include "script.h"

enum { lane_length = 1200, lanes = most_ranks + 1, widest = 16, half_lane = lane_length / 2 };

struct located {
  double value;
  int index;
};

static _Alignas(16) char origins[most_ranks][3][half_lane * widest];
static _Alignas(16) char results[most_ranks][2][half_lane * widest];
static _Alignas(16) char own_memory[lanes * lane_length * widest];

enum flavor { created, allocated, shared, dynamic, flavors };
enum epoch { fenced, posted, locked_shared, locked_exclusive, locked_all, epochs };

static struct {
  MPI_Comm comm;
  int rank, size;
  MPI_Win win;
  enum flavor flavor;
  char *memory;
  int unit;
  MPI_Aint bases[most_ranks];
  MPI_Datatype element;
  int width;
  // Every accumulation into the common lane during one epoch has this operation.
  MPI_Op common_op;
  MPI_Request requests[3 * most_ranks];
  int request_count;
  int uses_requests;
} w;

static size_t part_bytes(void) { return (size_t)lanes * lane_length * w.width; }

// Values are small, so that sums are exact, and padding is zero, since an MPI may or may not copy it.
static void fill(char *memory, int count) {
  memset(memory, 0, (size_t)count * w.width);
  for (int i = 0; i < count; i++) {
    int value = next_random(&data) % 7;
    if (w.element == MPI_INT) ((int *)memory)[i] = value;
    if (w.element == MPI_INT64_T) ((int64_t *)memory)[i] = value - 3;
    if (w.element == MPI_DOUBLE) ((double *)memory)[i] = value;
    if (w.element == MPI_DOUBLE_INT) {
      ((struct located *)memory)[i].value = value;
      ((struct located *)memory)[i].index = next_random(&data) % 5;
    }
  }
  put(memory, (size_t)count * w.width);
}

static MPI_Op draw_op(void) {
  if (w.element == MPI_DOUBLE_INT) return draw(2) ? MPI_MINLOC : MPI_MAXLOC;
  const MPI_Op ops[] = {MPI_SUM, MPI_MAX, MPI_MIN, MPI_BXOR, MPI_BOR, MPI_BAND};
  return ops[draw(w.element == MPI_DOUBLE ? 3 : COUNT(ops))];
}

// A layout is so many elements, in at most half a lane.
struct layout {
  int count;
  MPI_Datatype type;
};

static struct layout draw_layout(int pairs) {
  struct layout layout = {.count = 1};
  int places[half_lane];
  switch (draw(6)) {
  case 0:
    MPI_Type_vector(pairs, 2, 3, w.element, &layout.type);
    break;
  case 1:
    for (int i = 0; i < pairs; i++) places[i] = 4 * (pairs - 1 - i) + i % 2;
    MPI_Type_create_indexed_block(pairs, 2, places, w.element, &layout.type);
    break;
  case 2:
    MPI_Type_create_resized(w.element, 0, 2 * w.width, &layout.type);
    layout.count = 2 * pairs;
    break;
  case 3:
    MPI_Type_contiguous(2, w.element, &layout.type);
    layout.count = pairs;
    break;
  default:
    return (struct layout){.count = 2 * pairs, .type = w.element};
  }
  MPI_Type_commit(&layout.type);
  return layout;
}

// MPI lets a type be freed while a transfer still uses it.
static void free_layout(struct layout layout) {
  if (layout.type != w.element) MPI_Type_free(&layout.type);
}

static MPI_Aint displacement(int target, int element) {
  MPI_Aint bytes = (MPI_Aint)element * w.width;
  return w.flavor == dynamic ? MPI_Aint_add(w.bases[target], bytes) : bytes / w.unit;
}

static MPI_Request *next_request(void) { return &w.requests[w.request_count++]; }

// Makes a transfer, or its form with a request.
#define TRANSFER(plain, with_request, ...) \
  (w.uses_requests ? with_request(__VA_ARGS__, w.win, next_request()) : plain(__VA_ARGS__, w.win))

// Every rank draws every origin's transfer, so that the scripts stay in step.
static void transfer_in_own_lane(int origin, int target, int half) {
  int pairs = draw(4) ? draw(6) : draw(half_lane / 4);
  struct layout from = draw_layout(pairs);
  struct layout to = draw_layout(pairs);
  struct layout back = draw_layout(pairs);
  int kind = draw(7);
  MPI_Op op = draw(4) ? draw_op() : MPI_REPLACE;
  MPI_Op fetching_op = draw(4) ? op : MPI_NO_OP;
  void *out = ON(origins[target][half]);
  void *in = ON(results[target][half]);
  MPI_Aint at = displacement(target, origin * lane_length + half * half_lane);
  int is_integer = w.element == MPI_INT || w.element == MPI_INT64_T;
  if (origin != w.rank) {
    // The transfer is another rank's.
  } else if (kind == 0) {
    TRANSFER(MPI_Get, MPI_Rget, in, back.count, back.type, target, at, to.count, to.type);
  } else if (kind == 1) {
    TRANSFER(MPI_Accumulate, MPI_Raccumulate, out, from.count, from.type, target, at, to.count, to.type, op);
  } else if (kind == 2) {
    TRANSFER(MPI_Get_accumulate, MPI_Rget_accumulate, out, from.count, from.type, in, back.count, back.type, target, at,
             to.count, to.type, fetching_op);
  } else if (kind == 3) {
    MPI_Fetch_and_op(out, in, w.element, target, at, fetching_op, w.win);
  } else if (kind == 4 && is_integer) {
    MPI_Compare_and_swap(out, (char *)out + w.width, in, w.element, target, at, w.win);
  } else {
    TRANSFER(MPI_Put, MPI_Rput, out, from.count, from.type, target, at, to.count, to.type);
  }
  free_layout(from);
  free_layout(to);
  free_layout(back);
}

static void transfer_to(int target) {
  for (int origin = 0; origin < w.size; origin++) {
    transfer_in_own_lane(origin, target, 0);
    transfer_in_own_lane(origin, target, 1);
  }
  int count = draw(half_lane);
  TRANSFER(MPI_Accumulate, MPI_Raccumulate, ON(origins[target][2]), count, w.element, target,
           displacement(target, most_ranks * lane_length), count, w.element, w.common_op);
}

static void transfer_to_all(void) {
  for (int target = 0; target < w.size; target++) transfer_to(target);
}

static void wait_for_requests(void) {
  MPI_Status statuses[COUNT(w.requests)];
  MPI_Waitall(w.request_count, w.requests, statuses);
  w.request_count = 0;
}

static void post_and_start(void) {
  MPI_Group everyone;
  MPI_Win_get_group(w.win, &everyone);
  MPI_Win_post(everyone, 0, w.win);
  MPI_Win_start(everyone, 0, w.win);
  MPI_Group_free(&everyone);
  transfer_to_all();
  MPI_Win_complete(w.win);
  if (draw(2)) {
    MPI_Win_wait(w.win);
    return;
  }
  for (int ended = 0; !ended;) MPI_Win_test(w.win, &ended);
}

static void lock_in_turn(int lock_type) {
  for (int target = 0; target < w.size; target++) {
    MPI_Win_lock(lock_type, target, 0, w.win);
    transfer_to(target);
    if (draw(2)) MPI_Win_flush(target, w.win);
    if (draw(2)) MPI_Win_flush_local(target, w.win);
    wait_for_requests();
    MPI_Win_unlock(target, w.win);
  }
}

static void lock_all(void) {
  MPI_Win_lock_all(draw(2) ? MPI_MODE_NOCHECK : 0, w.win);
  transfer_to_all();
  if (draw(2)) MPI_Win_flush_local_all(w.win);
  if (draw(2)) MPI_Win_flush_all(w.win);
  wait_for_requests();
  MPI_Win_unlock_all(w.win);
}

static void run_epoch(void) {
  enum epoch epoch = draw(epochs);
  w.uses_requests = epoch != fenced && epoch != posted && draw(2);
  w.common_op = draw_op();
  for (int target = 0; target < w.size; target++) {
    for (int i = 0; i < 3; i++) fill(origins[target][i], half_lane);
    for (int i = 0; i < 2; i++) fill(results[target][i], half_lane);
  }
  MPI_Barrier(w.comm);
  if (epoch == fenced) {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, w.win);
    transfer_to_all();
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
  }
  if (epoch == posted) post_and_start();
  if (epoch == locked_shared) lock_in_turn(MPI_LOCK_SHARED);
  if (epoch == locked_exclusive) lock_in_turn(MPI_LOCK_EXCLUSIVE);
  if (epoch == locked_all) lock_all();
  MPI_Barrier(w.comm);

  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w.rank, 0, w.win);
  uint64_t held = seen(w.memory, part_bytes());
  MPI_Win_unlock(w.rank, w.win);
  uint64_t fetched = 0;
  for (int target = 0; target < w.size; target++)
    for (int i = 0; i < 2; i++) fetched = 31 * fetched + seen(results[target][i], (size_t)half_lane * w.width);
  SHOW("flavor %d epoch %d width %d: %llx %llx", w.flavor, epoch, w.width, (unsigned long long)held,
       (unsigned long long)fetched);
  step++;
}

// With ALLOC_MEM set, the even ranks' parts lie inside a large block from MPI_Alloc_mem.
static void create_window(void) {
  enum { margin = 200 << 10 };
  static char *block;
  if (getenv("ALLOC_MEM") && world_rank % 2 == 0) {
    if (!block) MPI_Alloc_mem(margin + sizeof own_memory, MPI_INFO_NULL, &block);
    w.memory = block + margin;
    MPI_Win_create(w.memory, part_bytes(), w.unit, MPI_INFO_NULL, w.comm, &w.win);
    return;
  }
  MPI_Win_create(ON(own_memory), part_bytes(), w.unit, MPI_INFO_NULL, w.comm, &w.win);
}

static void open_window(void) {
  w.flavor = draw(flavors);
  w.unit = draw(2) ? w.width : 1;
  w.memory = own_memory;
  if (w.flavor == created) create_window();
  if (w.flavor == allocated) MPI_Win_allocate(part_bytes(), w.unit, MPI_INFO_NULL, w.comm, &w.memory, &w.win);
  if (w.flavor == shared) MPI_Win_allocate_shared(part_bytes(), w.unit, MPI_INFO_NULL, w.comm, &w.memory, &w.win);
  if (w.flavor == dynamic) {
    MPI_Aint base;
    MPI_Win_create_dynamic(MPI_INFO_NULL, w.comm, &w.win);
    MPI_Win_attach(w.win, ON(own_memory), part_bytes());
    MPI_Get_address(ON(own_memory), &base);
    MPI_Allgather(&base, 1, MPI_AINT, w.bases, 1, MPI_AINT, w.comm);
  }
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w.rank, 0, w.win);
  fill(w.memory, lanes * lane_length);
  MPI_Win_unlock(w.rank, w.win);
}

static void play_round(void) {
  const MPI_Datatype elements[] = {MPI_INT, MPI_INT64_T, MPI_DOUBLE, MPI_DOUBLE_INT};
  const int widths[] = {sizeof(int), sizeof(int64_t), sizeof(double), sizeof(struct located)};
  int choice = draw(COUNT(elements));
  w.element = elements[choice];
  w.width = widths[choice];
  MPI_Comm_split(MPI_COMM_WORLD, 0, draw(2) ? world_rank : -world_rank, &w.comm);
  MPI_Comm_rank(w.comm, &w.rank);
  MPI_Comm_size(w.comm, &w.size);

  open_window();
  for (int i = 0; i < 3; i++) run_epoch();
  MPI_Barrier(w.comm);
  if (w.flavor == dynamic) MPI_Win_detach(w.win, ON(own_memory));
  MPI_Win_free(&w.win);
  MPI_Comm_free(&w.comm);
}

int main(int argc, char **argv) {
  MIRROR(0, origins);
  MIRROR(1, results);
  // A site's MPI that is not CUDA-aware takes GPU memory only as an origin.
  if (!getenv("HOST_WINDOWS")) MIRROR(2, own_memory);
  return play(argc, argv, play_round);
}
