// Passes and gets every kind of constant whose value differs between ABIs. Its argument is a file that it may write.
#include <mpi.h>

#include "../check.h"

static int rank, size, next, previous;

static void ranks_and_statuses(void) {
  int got[3], count, flag;
  MPI_Status status;
  status.MPI_ERROR = 77;
  MPI_Sendrecv(&rank, 1, MPI_INT, next, 5, got, 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(got[0] == previous && status.MPI_SOURCE == previous && status.MPI_TAG == 5 && count == 1);
  MPI_Recv(got, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &status);
  CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);

  const MPI_Count huge = 5000000000;
  MPI_Count elements;
  MPI_Fint in_fortran[sizeof status / sizeof(MPI_Fint)];
  MPI_Status copy;
  MPI_Status_set_elements_x(&status, MPI_BYTE, huge);
  MPI_Status_set_cancelled(&status, 1);
  MPI_Status_c2f(&status, in_fortran);
  MPI_Status_f2c(in_fortran, &copy);
  MPI_Get_elements_x(&copy, MPI_BYTE, &elements);
  MPI_Test_cancelled(&copy, &flag);
  CHECK(elements == huge && flag && copy.MPI_SOURCE == MPI_PROC_NULL);

  MPI_Message message;
  MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  CHECK(message == MPI_MESSAGE_NO_PROC);
  MPI_Mrecv(got, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  CHECK(message == MPI_MESSAGE_NULL);
}

// There are more than a layer keeps on its stack, and than one slot has generations.
static void many_requests(void) {
  enum { many = 150 };
  MPI_Request requests[2 * many];
  MPI_Status statuses[2 * many];
  int got[many];
  for (int i = 0; i < many; i++) {
    MPI_Irecv(&got[i], 1, MPI_INT, previous, i, MPI_COMM_WORLD, &requests[i]);
    MPI_Isend(&rank, 1, MPI_INT, next, i, MPI_COMM_WORLD, &requests[many + i]);
  }
  MPI_Waitall(2 * many, requests, statuses);
  for (int i = 0; i < many; i++) {
    CHECK(got[i] == previous && statuses[i].MPI_TAG == i && requests[i] == MPI_REQUEST_NULL);
    MPI_Datatype type;
    MPI_Type_contiguous(2, MPI_INT, &type);
    CHECK(type != MPI_DATATYPE_NULL && type != MPI_FLOAT_INT && MPI_Type_f2c(MPI_Type_c2f(type)) == type);
    MPI_Type_free(&type);
    CHECK(type == MPI_DATATYPE_NULL);
  }
}

static void collectives(void) {
  struct {
    double value;
    int rank;
  } best = {-rank, rank};
  MPI_Allreduce(MPI_IN_PLACE, &best, 1, MPI_DOUBLE_INT, MPI_MINLOC, MPI_COMM_WORLD);
  CHECK(best.rank == size - 1);

  // A datatype that a rank does not use may be any value.
  int all[16];
  MPI_Datatype unused;
  memset(&unused, 0x42, sizeof unused);
  MPI_Gather(&rank, 1, MPI_INT, all, 1, rank == 0 ? MPI_INT : unused, 0, MPI_COMM_WORLD);
  CHECK(rank != 0 || all[size - 1] == size - 1);

  MPI_Comm half, both;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &both);
  int value = rank == 0 ? 42 : 0;
  int root_on_even_side = rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
  MPI_Bcast(&value, 1, MPI_INT, rank % 2 ? 0 : root_on_even_side, both);
  CHECK(rank % 2 == 0 || value == 42);
  MPI_Comm_free(&both);
  MPI_Comm_free(&half);
}

static void communicators(void) {
  int answer, source, dest, found, *value;
  MPI_Comm node, line, graph;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_compare(node, MPI_COMM_WORLD, &answer);
  CHECK(answer == MPI_CONGRUENT);
  MPI_Topo_test(node, &answer);
  CHECK(answer == MPI_UNDEFINED);
  MPI_Cart_create(node, 1, &size, (int[]){0}, 0, &line);
  MPI_Topo_test(line, &answer);
  MPI_Cart_shift(line, 0, size, &source, &dest);
  CHECK(answer == MPI_CART && source == MPI_PROC_NULL && dest == MPI_PROC_NULL);
  int *volatile unweighted = MPI_UNWEIGHTED;
  MPI_Dist_graph_create_adjacent(node, 1, &previous, unweighted, 1, &next, unweighted, MPI_INFO_NULL, 0, &graph);
  MPI_Dist_graph_neighbors_count(graph, &source, &dest, &answer);
  CHECK(!answer);

  MPI_Group group;
  int translated[2];
  MPI_Comm_group(node, &group);
  MPI_Group_translate_ranks(group, 2, (int[]){MPI_PROC_NULL, 1}, group, translated);
  CHECK(translated[0] == MPI_PROC_NULL && translated[1] == 1);
  MPI_Group_free(&group);

  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &value, &found);
  CHECK(found && *value >= 32767);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_IO, &value, &found);
  CHECK(found && *value == MPI_ANY_SOURCE);
  MPI_Comm_free(&graph);
  MPI_Comm_free(&line);
  MPI_Comm_free(&node);
}

// In the standard ABI, 19 stands for the default block. In the others it is a length like any other.
#define BLOCK (MPI_DISTRIBUTE_DFLT_DARG == 19 ? 20 : 19)

static void datatypes(void) {
  int integers[12], counts[3], combiner;
  MPI_Aint no_addresses[1];
  MPI_Datatype type, inner;
  const int distributions[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK};
  const int arguments[] = {BLOCK, MPI_DISTRIBUTE_DFLT_DARG};
  const int sizes[] = {BLOCK + 2, 6}, grid[] = {2, 1};
  MPI_Type_create_darray(2, 1, 2, sizes, distributions, arguments, grid, MPI_ORDER_FORTRAN, MPI_FLOAT, &type);
  MPI_Type_size(type, &counts[0]);
  CHECK(counts[0] == 2 * 6 * sizeof(float));
  MPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &combiner);
  MPI_Type_get_contents(type, 12, 0, 1, integers, no_addresses, &inner);
  CHECK(combiner == MPI_COMBINER_DARRAY && inner == MPI_FLOAT && integers[11] == MPI_ORDER_FORTRAN);
  CHECK(memcmp(&integers[5], distributions, sizeof distributions) == 0);
  CHECK(memcmp(&integers[7], arguments, sizeof arguments) == 0);
  MPI_Type_free(&type);
  MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 8, &type);
  MPI_Type_size(type, &counts[0]);
  CHECK(counts[0] == 8);

  MPI_Get_address(MPI_IN_PLACE, &no_addresses[0]);
  CHECK(no_addresses[0] == (MPI_Aint)MPI_IN_PLACE);

  // The room is what the program's own header asks for.
  char room[2 * (sizeof(int) + MPI_BSEND_OVERHEAD)];
  void *detached;
  MPI_Buffer_attach(room, sizeof room);
  for (int i = 0; i < 2; i++) MPI_Bsend(&rank, 1, MPI_INT, next, 0, MPI_COMM_WORLD);
  for (int i = 0; i < 2; i++) MPI_Recv(counts, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Buffer_detach(&detached, &counts[0]);
  CHECK(detached == room);
}

static void windows(void) {
  int *part, *value, found;
  MPI_Win window;
  // MPICH 4.0 misplaces the parts of a smaller window.
  MPI_Win_allocate(64, sizeof *part, MPI_INFO_NULL, MPI_COMM_WORLD, &part, &window);
  MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &value, &found);
  CHECK(found && *value == MPI_WIN_FLAVOR_ALLOCATE);
  MPI_Win_get_attr(window, MPI_WIN_MODEL, &value, &found);
  CHECK(found && *value == MPI_WIN_UNIFIED);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  MPI_Put(&rank, 1, MPI_INT, next, 0, 1, MPI_INT, window);
  MPI_Put(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  CHECK(*part == previous);
  MPI_Win_lock(MPI_LOCK_SHARED, next, 0, window);
  MPI_Get(&found, 1, MPI_INT, next, 0, 1, MPI_INT, window);
  MPI_Win_unlock(next, window);
  CHECK(found == rank);
  MPI_Win_free(&window);
  CHECK(window == MPI_WIN_NULL);
}

static void files(const char *path) {
  const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  int answer;
  MPI_File file;
  MPI_Offset position;
  MPI_Status status;
  MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file);
  MPI_File_get_amode(file, &answer);
  CHECK(answer == mode && MPI_File_f2c(MPI_File_c2f(file)) == file);
  MPI_File_write_at_all(file, rank * sizeof rank, &rank, 1, MPI_INT, &status);
  MPI_Get_count(&status, MPI_INT, &answer);
  CHECK(answer == 1);
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_seek(file, 0, MPI_SEEK_END);
  MPI_File_get_position(file, &position);
  CHECK(position == (MPI_Offset)(size * sizeof rank));
  MPI_File_close(&file);
  CHECK(file == MPI_FILE_NULL);
}

static void errors(void) {
  int class, code, length, found, *last;
  struct {
    char text[MPI_MAX_ERROR_STRING];
    char guard;
  } room = {.guard = 'x'};
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Error_class(MPI_Send(&rank, 1, MPI_INT, size, 0, MPI_COMM_WORLD), &class);
  CHECK(class == MPI_ERR_RANK);
  MPI_Error_class(MPI_Bcast(&rank, 1, MPI_INT, size, MPI_COMM_WORLD), &class);
  CHECK(class == MPI_ERR_ROOT);

#ifdef MPIX_ERR_REVOKED
  MPI_Error_class(MPIX_ERR_REVOKED, &class);
  CHECK(class == MPIX_ERR_REVOKED);
#endif

  MPI_Add_error_class(&class);
  MPI_Add_error_code(class, &code);
  MPI_Add_error_string(code, "of our own");
  MPI_Error_string(code, room.text, &length);
  CHECK(strcmp(room.text, "of our own") == 0 && length == 10 && room.guard == 'x');
  MPI_Error_class(code, &found);
  CHECK(found == class && class > MPI_ERR_LASTCODE);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &found);
  CHECK(found && *last >= class);

  char name[MPI_MAX_OBJECT_NAME + 1], long_name[200] = {0};
  memset(long_name, 'n', sizeof long_name - 1);
  name[MPI_MAX_OBJECT_NAME] = 'x';
  MPI_Comm_set_name(MPI_COMM_SELF, long_name);
  MPI_Comm_get_name(MPI_COMM_SELF, name, &length);
  CHECK(length == MPI_MAX_OBJECT_NAME - 1 && name[length] == '\0' && name[MPI_MAX_OBJECT_NAME] == 'x');
}

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  CHECK(provided == MPI_THREAD_SERIALIZED);
#ifdef OPEN_MPI
  int version, subversion;
  MPI_Get_version(&version, &subversion);
  CHECK(version == MPI_VERSION && subversion == MPI_SUBVERSION);
#endif
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  CHECK(size > 1 && size <= 16);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  ranks_and_statuses();
  MPI_Barrier(MPI_COMM_WORLD);
  many_requests();
  collectives();
  communicators();
  datatypes();
  windows();
  files(argv[1]);
  errors();
  if (rank == 0) puts("correct");
  return MPI_Finalize();
}
