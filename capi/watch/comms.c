// Communicators, windows and files. Their members reach the same id without a message, from what they all know:
// the parent's id and how many collectives it has had, or else the list of members.
#include <stdlib.h>
#include <string.h>

#include "layer.h"

// The entries that are in use are chained by handle. A link is a slot plus one.
enum { chain_count = 1024 };
static uint32_t chains[chain_count];

// A freed entry stays for a while, because another rank may still be waiting on that communicator.
enum { freed_kept = 64 };
static uint32_t freed[freed_kept];
static uint32_t freed_count;
static uint32_t reusable;

static uint32_t *chain_of(word handle) { return &chains[spread(handle) % chain_count]; }

// This is the step of SplitMix64, whose results look unrelated however alike its inputs are.
static uint64_t scramble(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

static uint64_t mix(uint64_t hash, uint64_t value) { return scramble(scramble(hash) + value); }

// A file is a pointer in every ABI.
static word handle_for(word passed, enum watch_object object) {
  return object == watch_file ? passed : handle_of(passed);
}

static word handle_behind(word pointer, enum watch_object object) {
  return object == watch_file ? *(word *)pointer : handle_at(pointer, 0);
}

struct watch_comm *find_comm(word passed, enum watch_object object) {
  word handle = handle_for(passed, object);
  for (uint32_t link = *chain_of(handle); link; link = record->comms[link - 1].next) {
    struct watch_comm *comm = &record->comms[link - 1];
    if (comm->handle == handle && comm->object == object) return comm;
  }
  return NULL;
}

// Returns NULL if the table is full. Calls on the communicator are then never said to be stuck.
static struct watch_comm *add(const struct watch_comm *description, const char *name) {
  uint32_t link = reusable;
  if (link) {
    reusable = record->comms[link - 1].next;
  } else if (record->comm_count < watch_most_comms) {
    link = ++record->comm_count;
  } else {
    return NULL;
  }
  struct watch_comm *comm = &record->comms[link - 1];
  *comm = *description;
  comm->id |= 1;
  comm->next = *chain_of(comm->handle);
  *chain_of(comm->handle) = link;
  if (name) strncpy(comm->name, name, sizeof comm->name - 1);
  return comm;
}

void add_predefined_comms(void) {
  struct watch_comm world = {
      .id = 1, .handle = abi.comm_world.value, .rank = record->rank, .size = record->size, .like_world = true};
  struct watch_comm self = {.id = mix(2, record->rank), .handle = abi.comm_self.value, .size = 1};
  add(&world, "MPI_COMM_WORLD");
  add(&self, "MPI_COMM_SELF");
}

// A call that frees takes the address of the handle. The entry is found before it, and forgotten after it.
struct watch_comm *find_to_free(word pointer, enum watch_object object) {
  if (!record || !pointer) return NULL;
  lock();
  struct watch_comm *comm = find_comm(handle_behind(pointer, object), object);
  unlock();
  return comm;
}

static void retire(uint32_t link) {
  uint32_t *oldest = &freed[freed_count++ % freed_kept];
  if (*oldest) {
    record->comms[*oldest - 1].id = 0;
    record->comms[*oldest - 1].next = reusable;
    reusable = *oldest;
  }
  *oldest = link;
}

// Under a profiler this is called twice for one entry, and the second call finds it in no chain.
void forget_comm(struct watch_comm *comm) {
  if (!record || !comm) return;
  lock();
  uint32_t own = comm - record->comms + 1;
  uint32_t *link = chain_of(comm->handle);
  while (*link && *link != own) link = &record->comms[*link - 1].next;
  if (*link) {
    *link = comm->next;
    retire(own);
  }
  unlock();
}

void name_comm(word handle, enum watch_object object, word name) {
  struct watch_comm *comm = find_comm(handle, object);
  if (comm) strncpy(comm->name, (const char *)name, sizeof comm->name - 1);
}

void note_collective(struct thread *thread, word handle, enum watch_object object, int root, int64_t bytes) {
  struct watch_operation *operation = &thread->shared->own[0];
  struct watch_comm *comm = find_comm(handle, object);
  thread->comm = comm;
  if (!comm) {
    operation->kind = watch_opaque;
    return;
  }
  uint64_t number = ++comm->collectives;
  // The two groups of an intercommunicator pass different roots and sizes.
  bool alike = comm->remote_size == 0;
  comm->history[number % watch_history_length] = (struct watch_collective_call){
      .kind = thread->entry->name_index,
      .call = thread->shared->call,
      .root = alike ? root : watch_none,
      .bytes = alike ? bytes : watch_none,
  };
  *operation = (struct watch_operation){
      .kind = watch_collective, .comm = comm->id, .comm_slot = comm - record->comms, .ordinal = number};
}

// The size of a gather's or a scatter's block, which the root gives with other arguments than the rest do.
int64_t block_bytes(word handle, int root, int64_t root_count, word root_type, int64_t count, word type) {
  const struct watch_comm *comm = find_comm(handle, watch_communicator);
  if (!comm || comm->remote_size > 0) return watch_none;
  return comm->rank == root ? bytes_of(root_count, root_type) : bytes_of(count, type);
}

// Gives the ranks in the world of a group's first members, hashed. Returns false if one is not in the world.
static bool hash_group(word group, int count, uint64_t *hash, int *first) {
  int *ranks = calloc(2 * count, sizeof *ranks);
  if (!ranks) return false;
  int *in_world = ranks + count;
  for (int i = 0; i < count; i++) ranks[i] = i;
  word world = 0;
  ASK(PMPI_Comm_group, abi.comm_world.value, (word)&world);
  ASK(PMPI_Group_translate_ranks, group, (word)count, (word)ranks, world, (word)in_world);
  ASK(PMPI_Group_free, (word)&world);

  bool all_in_world = true;
  *first = in_world[0];
  *hash = 0;
  for (int i = 0; i < count; i++) {
    *hash = mix(*hash, in_world[i] + 1);
    if (in_world[i] == abi.undefined) all_in_world = false;
  }
  free(ranks);
  return all_in_world;
}

// Asks the MPI about a communicator, and makes its id a hash of its members: of all, or of each group's first.
static bool describe(struct watch_comm *comm, bool all_members) {
  int inter = 0;
  int first = 0;
  word group = 0;
  ASK(PMPI_Comm_rank, comm->handle, (word)&comm->rank);
  ASK(PMPI_Comm_size, comm->handle, (word)&comm->size);
  ASK(PMPI_Comm_test_inter, comm->handle, (word)&inter);
  ASK(PMPI_Comm_group, comm->handle, (word)&group);
  bool known = hash_group(group, all_members ? comm->size : 1, &comm->id, &first);
  ASK(PMPI_Group_free, (word)&group);
  if (!inter || !known) return known;

  int remote_first = 0;
  uint64_t remote_hash = 0;
  ASK(PMPI_Comm_remote_size, comm->handle, (word)&comm->remote_size);
  ASK(PMPI_Comm_remote_group, comm->handle, (word)&group);
  known = hash_group(group, all_members ? comm->remote_size : 1, &remote_hash, &remote_first);
  ASK(PMPI_Group_free, (word)&group);
  comm->side = first > remote_first;
  comm->id += remote_hash;
  return known;
}

static uint64_t lineage(const struct thread *thread) {
  const struct watch_operation *birth = &thread->shared->own[0];
  return mix(birth->comm, birth->ordinal);
}

// The new object has the ranks of the collective's communicator. It may not be usable yet, so the MPI is not asked.
void add_copy(struct thread *thread, word made, enum watch_object object, word name) {
  const struct watch_comm *parent = thread->comm;
  if (!parent) return;
  struct watch_comm copy = {
      .id = lineage(thread),
      .handle = handle_behind(made, object),
      .object = object,
      .rank = parent->rank,
      .size = parent->size,
      .remote_size = parent->remote_size,
      .side = parent->side,
      .like_world = parent->like_world,
  };
  add(&copy, (const char *)name);
}

// The site engine may duplicate a communicator that was made before the layer was loaded.
void add_duplicate(struct thread *thread, word made) {
  if (thread->comm) {
    add_copy(thread, made, watch_communicator, 0);
  } else {
    add_by_members(made, watch_none);
  }
}

// The collective may have made several communicators, and their first members tell them apart.
// Translating every member takes some MPIs the square of their number.
void add_part(struct thread *thread, word made) {
  struct watch_comm part = {.handle = handle_at(made, 0)};
  if (!thread->comm || part.handle == abi.comm_null.value) return;
  if (!describe(&part, false)) return;
  part.id = mix(lineage(thread), part.id);
  add(&part, NULL);
}

// Counts the communicators that have been made with these members and this tag. Every member has made them all.
static uint64_t count_occurrence(uint64_t key) {
  static struct occurrence {
    uint64_t key, count;
    struct occurrence *next;
  } *seen[chain_count];
  struct occurrence **link = &seen[key % chain_count];
  while (*link && (*link)->key != key) link = &(*link)->next;
  if (!*link) *link = calloc(1, sizeof **link);
  if (!*link) return 0;
  (*link)->key = key;
  return ++(*link)->count;
}

// This is for the calls that are collective over no communicator that all the new members have.
void add_by_members(word made, int tag) {
  struct watch_comm comm = {.handle = handle_at(made, 0)};
  if (comm.handle == abi.comm_null.value || !describe(&comm, true)) return;
  uint64_t key = mix(comm.id, tag);
  comm.id = mix(key, count_occurrence(key));
  add(&comm, NULL);
}
