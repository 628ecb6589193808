// What the seeded programs cannot show of collectives and communicators. Each scenario checks itself.
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../scenario.h"

static int rank, size;

// The ranks start three persistent collectives in different orders, with an ordinary one in between.
static void persistent_in_any_order(void) {
  int value, sum, prefix, from_root, between;
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Request requests[3];
  MPI_Allreduce_init(&value, &sum, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]);
  MPI_Scan_init(&value, &prefix, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[1]);
  MPI_Bcast_init(&from_root, 1, MPI_INT, 0, comm, MPI_INFO_NULL, &requests[2]);
  MPI_Comm_free(&comm);
  for (value = 1; value <= 20; value++) {
    from_root = rank == 0 ? value : -1;
    for (int i = 0; i < 3; i++) MPI_Start(&requests[(i + rank * value) % 3]);
    MPI_Allreduce(&rank, &between, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Waitall(3, requests, (MPI_Status[3]){{0}});
    CHECK(sum == value * size && prefix == value * (rank + 1) && from_root == value && between == size - 1);
  }
  for (int i = 0; i < 3; i++) MPI_Request_free(&requests[i]);
}

// So too for two exchanges on a ring.
static void persistent_neighbours(void) {
  MPI_Comm ring;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 0, &ring);
  int sent[2], got[2][2];
  MPI_Request requests[2];
  for (int i = 0; i < 2; i++) {
    MPI_Neighbor_allgather_init_c(&sent[i], 1, MPI_INT, got[i], 1, MPI_INT, ring, MPI_INFO_NULL, &requests[i]);
  }
  for (int round = 0; round < 5; round++) {
    for (int i = 0; i < 2; i++) sent[i] = 1000 * round + 100 * i + rank;
    MPI_Start(&requests[rank % 2]);
    MPI_Start(&requests[1 - rank % 2]);
    MPI_Waitall(2, requests, (MPI_Status[2]){{0}});
    for (int i = 0; i < 2; i++) {
      CHECK(got[i][0] == 1000 * round + 100 * i + (rank + size - 1) % size);
      CHECK(got[i][1] == 1000 * round + 100 * i + (rank + 1) % size);
    }
  }
  for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
  MPI_Comm_free(&ring);
}

enum { piece = 1 << 22 };
static const MPI_Count huge = (1LL << 31) + piece;

// Gives a huge array that takes little memory: all but its first and last pieces are the same pages.
static unsigned char *huge_array(void) {
  unsigned char *array = mmap(NULL, huge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  int file = memfd_create("piece", 0);
  CHECK(array != MAP_FAILED && ftruncate(file, piece) == 0);
  for (MPI_Count at = piece; at < huge - piece; at += piece) {
    void *alias = mmap(array + at, piece, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0);
    CHECK(alias != MAP_FAILED);
  }
  close(file);
  return array;
}

static void mark(unsigned char *array, int value) {
  array[0] = value;
  array[piece] = value;
  array[huge - 1] = value;
}

static int is_marked(const unsigned char *array, int value) {
  return array[0] == value && array[piece] == value && array[huge - 1] == value;
}

static void huge_counts(void) {
  unsigned char *array = huge_array();
  mark(array, rank + 1);
  MPI_Bcast_c(array, huge, MPI_UINT8_T, 0, MPI_COMM_WORLD);
  CHECK(is_marked(array, 1));

  mark(array, 1 << rank);
  MPI_Allreduce_c(MPI_IN_PLACE, array, huge, MPI_UINT8_T, MPI_BOR, MPI_COMM_WORLD);
  CHECK(is_marked(array, (1 << size) - 1));

  MPI_Count counts[size];
  MPI_Aint displs[size];
  for (int r = 0; r < size; r++) {
    counts[r] = 1;
    displs[r] = huge - 1 - r;
  }
  unsigned char own = 40 + rank;
  MPI_Allgatherv_c(&own, 1, MPI_UINT8_T, array, counts, displs, MPI_UINT8_T, MPI_COMM_WORLD);
  for (int r = 0; r < size; r++) CHECK(array[huge - 1 - r] == 40 + r);
}

// Gives the size of the communicator that a hint makes, or 0 if this rank is left out.
static int size_of_split(int type, const char *key, const char *value) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  MPI_Comm part;
  MPI_Comm_split_type(MPI_COMM_WORLD, type, 0, info, &part);
  MPI_Info_free(&info);
  if (part == MPI_COMM_NULL) return 0;
  int members;
  MPI_Comm_size(part, &members);
  MPI_Comm_free(&part);
  return members;
}

static void hardware_splits(void) {
  const char *resource = "mpi_hw_resource_type";
  CHECK(size_of_split(MPI_COMM_TYPE_HW_GUIDED, resource, "mpi_shared_memory") == size);
  CHECK(size_of_split(MPI_COMM_TYPE_HW_GUIDED, resource, "abacus") == 0);
  CHECK(size_of_split(MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_pset_name", "mpi://SELF") == 1);

  // Every rank moves to the processor that rank 0 is on.
  int cpu = sched_getcpu();
  MPI_Bcast(&cpu, 1, MPI_INT, 0, MPI_COMM_WORLD);
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(cpu, &only);
  CHECK(sched_setaffinity(0, sizeof only, &only) == 0);
  CHECK(size_of_split(MPI_COMM_TYPE_HW_GUIDED, resource, "hwloc://PU") == size);
  CHECK(size_of_split(MPI_COMM_TYPE_HW_GUIDED, resource, rank % 2 ? "hwloc://PU" : "hwloc://Machine") == size);
  CHECK(size_of_split(MPI_COMM_TYPE_HW_UNGUIDED, "unused", "hint") == 0);
  MPI_Info info;
  MPI_Get_hw_resource_info(&info);
  char confined[8];
  int room = sizeof confined, found;
  MPI_Info_get_string(info, "hwloc://PU", &room, confined, &found);
  CHECK(found && strcmp(confined, "true") == 0);
  MPI_Info_free(&info);
}

static void removed_codes(void) {
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  int class, code, found, *last;
  MPI_Add_error_class(&class);
  MPI_Add_error_code(class, &code);
  MPI_Add_error_string(code, "own");
  CHECK(MPI_Remove_error_class(class) == MPI_ERR_ARG);
  CHECK(MPI_Remove_error_code(code) == MPI_ERR_ARG);
  CHECK(MPI_Remove_error_string(code) == MPI_SUCCESS);
  CHECK(MPI_Remove_error_code(code) == MPI_SUCCESS);
  CHECK(MPI_Remove_error_class(class) == MPI_SUCCESS);
  CHECK(MPI_Error_class(code, &class) == MPI_ERR_ARG);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &found);
  CHECK(found && *last == MPI_ERR_LASTCODE);
}

static void failed_constructor(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm grid = MPI_COMM_SELF;
  CHECK(MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){size + 1}, (int[]){0}, 0, &grid) == MPI_ERR_DIMS);
  CHECK(grid == MPI_COMM_NULL);
}

// Each element is added to the next, as it was before the call.
static void overlapping_operands(void) {
  int values[100];
  for (int i = 0; i < COUNT(values); i++) values[i] = i;
  MPI_Reduce_local(values, values + 1, COUNT(values) - 1, MPI_INT, MPI_SUM);
  for (int i = 1; i < COUNT(values); i++) CHECK(values[i] == 2 * i - 1);
}

// The blocks of one array are sent from some places and received at others, with the w form if there are types.
// The same places are a mistake. Interleaved ones are not.
static void exchange_within_an_array(int has_types, int interleaved) {
  enum { length = 30000 };
  int *values = malloc(2 * size * length * sizeof(int));
  int counts[size], from[size], to[size];
  MPI_Datatype types[size];
  int unit = has_types ? sizeof(int) : 1;
  for (int r = 0; r < size; r++) {
    counts[r] = length;
    types[r] = MPI_INT;
    from[r] = 2 * r * length * unit;
    to[r] = (2 * (size - 1 - r) + interleaved) * length * unit;
    for (int i = 0; i < length; i++) values[from[r] / unit + i] = (rank * size + r) * length + i;
  }
  if (has_types) {
    MPI_Alltoallw(values, counts, from, types, values, counts, to, types, MPI_COMM_WORLD);
  } else {
    MPI_Alltoallv(values, counts, from, MPI_INT, values, counts, to, MPI_INT, MPI_COMM_WORLD);
  }
  for (int r = 0; r < size; r++) {
    for (int i = 0; i < length; i++) CHECK(values[to[r] / unit + i] == (r * size + rank) * length + i);
  }
  free(values);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  SCENARIO("persistent") {
    persistent_in_any_order();
    persistent_neighbours();
  }
  SCENARIO("huge") huge_counts();
  SCENARIO("hardware") hardware_splits();
  SCENARIO("errors") {
    removed_codes();
    failed_constructor();
  }
  SCENARIO("overlap") overlapping_operands();
  SCENARIO("overlap-v") exchange_within_an_array(0, 0);
  SCENARIO("overlap-w") exchange_within_an_array(1, 0);
  SCENARIO("interleaved") {
    exchange_within_an_array(0, 1);
    exchange_within_an_array(1, 1);
  }
  CHECK(scenarios_run == 1);
  return MPI_Finalize();
}
