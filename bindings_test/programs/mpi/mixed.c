// Mixed traffic that checks itself. Arguments: a seed, the calls to make (0 for ever), and a file.
// After a set number of calls it checks that its memory, mappings and descriptors have stopped growing.
#include <dirent.h>
#include <limits.h>
#include <mpi.h>
#include <unistd.h>

#include "../check.h"

enum { most = 40000, most_ranks = 8 };

static int in[most * most_ranks], out[most * most_ranks], rank, size;
static uint64_t script;
// One call in so many is large, and one in so many makes objects.
static int rarity;

static int draw(int below) { return next_random(&script) % below; }

// One exchange, which all ranks draw alike. Each puts mark + rank in the last of the n elements that it sends.
struct round {
  MPI_Comm comm;
  int n, next, previous, tag, mark, root;
};

// Each kind of exchange returns what the last element that it has received must be.

static int sendrecv(struct round r) {
  MPI_Sendrecv(in, r.n, MPI_INT, r.next, r.tag, out, r.n, MPI_INT, r.previous, r.tag, r.comm, MPI_STATUS_IGNORE);
  return r.mark + r.previous;
}

static int synchronous(struct round r) {
  MPI_Request requests[2];
  MPI_Irecv(out, r.n, MPI_INT, r.previous, MPI_ANY_TAG, r.comm, &requests[0]);
  MPI_Issend(in, r.n, MPI_INT, r.next, r.tag, r.comm, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  return r.mark + r.previous;
}

static int probed(struct round r) {
  MPI_Request request;
  MPI_Message message;
  MPI_Isend(in, r.n, MPI_INT, r.next, r.tag, r.comm, &request);
  MPI_Mprobe(r.previous, r.tag, r.comm, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(out, r.n, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return r.mark + r.previous;
}

static int persistent(struct round r) {
  MPI_Request request;
  MPI_Recv_init(out, r.n, MPI_INT, r.previous, r.tag, r.comm, &request);
  MPI_Start(&request);
  MPI_Send(in, r.n, MPI_INT, r.next, r.tag, r.comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  return r.mark + r.previous;
}

static int allreduce(struct round r) {
  MPI_Allreduce(in, out, r.n, MPI_INT, MPI_MAX, r.comm);
  return r.mark + size - 1;
}

static int bcast(struct round r) {
  out[r.n - 1] = in[r.n - 1];
  MPI_Bcast(out, r.n, MPI_INT, r.root, r.comm);
  return r.mark + r.root;
}

static int allgather(struct round r) {
  MPI_Allgather(in, r.n, MPI_INT, out, r.n, MPI_INT, r.comm);
  return r.mark;
}

static int scan(struct round r) {
  MPI_Request request;
  MPI_Iscan(in, out, r.n, MPI_INT, MPI_MIN, r.comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return r.mark;
}

enum { untouched = -1 };

static int reduce(struct round r) {
  MPI_Reduce(in, out, r.n, MPI_INT, MPI_MIN, r.root, r.comm);
  return rank == r.root ? r.mark : untouched;
}

static const struct {
  int (*run)(struct round);
  int calls;
} exchanges[] = {
    {.run = sendrecv, .calls = 1},   {.run = synchronous, .calls = 3}, {.run = probed, .calls = 4},
    {.run = persistent, .calls = 5}, {.run = allreduce, .calls = 1},   {.run = bcast, .calls = 1},
    {.run = allgather, .calls = 1},  {.run = scan, .calls = 2},        {.run = reduce, .calls = 1},
};

// This and the next two return the number of calls that they have made.
static int common(MPI_Comm comm) {
  struct round r = {.comm = comm};
  int longest = draw(rarity) ? 24 : most;
  r.n = 1 + draw(longest);
  int shift = draw(size);
  r.next = (rank + shift) % size;
  r.previous = (rank + size - shift) % size;
  r.tag = draw(30000);
  r.mark = draw(1000);
  r.root = draw(size);
  in[r.n - 1] = r.mark + rank;
  out[r.n - 1] = untouched;
  int kind = draw(COUNT(exchanges));
  int wanted = exchanges[kind].run(r);
  CHECK(out[r.n - 1] == wanted);
  return exchanges[kind].calls;
}

static int objects(void) {
  MPI_Comm comm;
  if (draw(2)) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  } else {
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
  }
  MPI_Datatype type;
  MPI_Type_vector(1 + draw(100), 2, 3, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Group group;
  MPI_Comm_group(comm, &group);
  MPI_Alltoall(in, 1, type, out, 1, type, comm);
  int calls = common(comm);
  MPI_Group_free(&group);
  MPI_Type_free(&type);
  MPI_Comm_free(&comm);
  return calls + 8;
}

static int file_access(const char *path) {
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write_ordered(file, in, 8, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_write_shared(file, in, 8, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  return 4;
}

static void mix(long calls, int how_rare, const char *path) {
  rarity = how_rare;
  for (long made = 0; made < calls;) {
    if (draw(rarity)) {
      made += common(MPI_COMM_WORLD);
    } else {
      made += draw(10) ? objects() : file_access(path);
    }
  }
}

struct holdings {
  long kib, mappings, descriptors;
};

static struct holdings holdings(const char *memory) {
  struct holdings now = {.kib = status_field(memory)};
  FILE *maps = fopen("/proc/self/maps", "r");
  for (int c; (c = getc(maps)) != EOF;) now.mappings += c == '\n';
  fclose(maps);
  DIR *descriptors = opendir("/proc/self/fd");
  while (readdir(descriptors)) now.descriptors++;
  closedir(descriptors);
  return now;
}

int main(int argc, char **argv) {
  printf("pid %d\n", (int)getpid());
  fflush(stdout);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  script = atoi(argv[1]);
  // A dense start and the first half bring pools and the collector to their steady sizes.
  long calls = atol(argv[2]);
  mix(calls ? 30000 : LONG_MAX, 10, argv[3]);
  mix(calls / 2, 1000, argv[3]);
  struct holdings warm = holdings("VmHWM:");
  mix(calls / 2, 1000, argv[3]);
  struct holdings last = holdings("VmRSS:");
  printf("peak KiB %ld at half way, %ld at the end; mappings %ld to %ld\n", warm.kib, last.kib, warm.mappings,
         last.mappings);
  CHECK(last.kib - warm.kib < 4096);
  CHECK(last.mappings - warm.mappings < 20);
  CHECK(last.descriptors == warm.descriptors);
  return MPI_Finalize();
}
