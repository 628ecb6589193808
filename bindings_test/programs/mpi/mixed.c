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

// Each of these returns the number of calls that it made.
static int common(MPI_Comm comm) {
  int n = 1 + draw(draw(rarity) ? 24 : most), shift = draw(size), tag = draw(30000), mark = draw(1000), root = draw(size);
  int next = (rank + shift) % size, previous = (rank + size - shift) % size, calls = 1, wanted = mark + previous;
  MPI_Request requests[2];
  MPI_Message message;
  in[n - 1] = mark + rank;
  switch (draw(9)) {
  case 0: MPI_Sendrecv(in, n, MPI_INT, next, tag, out, n, MPI_INT, previous, tag, comm, MPI_STATUS_IGNORE); break;
  case 1:
    MPI_Irecv(out, n, MPI_INT, previous, MPI_ANY_TAG, comm, requests), MPI_Issend(in, n, MPI_INT, next, tag, comm, requests + 1);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE), calls = 3;
    break;
  case 2:
    MPI_Isend(in, n, MPI_INT, next, tag, comm, requests), MPI_Mprobe(previous, tag, comm, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(out, n, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_Wait(requests, MPI_STATUS_IGNORE), calls = 4;
    break;
  case 3:
    MPI_Recv_init(out, n, MPI_INT, previous, tag, comm, requests), MPI_Start(requests), MPI_Send(in, n, MPI_INT, next, tag, comm);
    MPI_Wait(requests, MPI_STATUS_IGNORE), MPI_Request_free(requests), calls = 5;
    break;
  case 4: MPI_Allreduce(in, out, n, MPI_INT, MPI_MAX, comm), wanted = mark + size - 1; break;
  case 5: out[n - 1] = in[n - 1], MPI_Bcast(out, n, MPI_INT, root, comm), wanted = mark + root; break;
  case 6: MPI_Allgather(in, n, MPI_INT, out, n, MPI_INT, comm), wanted = mark; break;
  case 7: MPI_Iscan(in, out, n, MPI_INT, MPI_MIN, comm, requests), MPI_Wait(requests, MPI_STATUS_IGNORE), wanted = mark, calls = 2; break;
  case 8: out[n - 1] = wanted = mark, MPI_Reduce(in, out, n, MPI_INT, MPI_MIN, root, comm); break;
  }
  CHECK(out[n - 1] == wanted);
  return calls;
}

static int objects(void) {
  MPI_Comm comm;
  MPI_Datatype type;
  MPI_Group group;
  draw(2) ? MPI_Comm_dup(MPI_COMM_WORLD, &comm) : MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
  MPI_Type_vector(1 + draw(100), 2, 3, MPI_INT, &type), MPI_Type_commit(&type), MPI_Comm_group(comm, &group);
  MPI_Alltoall(in, 1, type, out, 1, type, comm);
  int calls = common(comm);
  MPI_Group_free(&group), MPI_Type_free(&type), MPI_Comm_free(&comm);
  return calls + 8;
}

static int file_access(const char *path) {
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write_ordered(file, in, 8, MPI_INT, MPI_STATUS_IGNORE), MPI_File_write_shared(file, in, 8, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  return 4;
}

static void mix(long calls, int how_rare, const char *path) {
  rarity = how_rare;
  for (long made = 0; made < calls;) made += draw(rarity) ? common(MPI_COMM_WORLD) : draw(10) ? objects() : file_access(path);
}

struct holdings {
  long kib, mappings, descriptors;
};

static struct holdings holdings(const char *memory) {
  struct holdings now = {status_field(memory), 0, 0};
  FILE *maps = fopen("/proc/self/maps", "r");
  for (int c; (c = getc(maps)) != EOF;) now.mappings += c == '\n';
  fclose(maps);
  DIR *descriptors = opendir("/proc/self/fd");
  while (readdir(descriptors)) now.descriptors++;
  closedir(descriptors);
  return now;
}

int main(int argc, char **argv) {
  printf("pid %d\n", (int)getpid()), fflush(stdout);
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
  printf("peak KiB %ld at half way, %ld at the end; mappings %ld to %ld\n", warm.kib, last.kib, warm.mappings, last.mappings);
  CHECK(last.kib - warm.kib < 4096 && last.mappings - warm.mappings < 20 && last.descriptors == warm.descriptors);
  return MPI_Finalize();
}
