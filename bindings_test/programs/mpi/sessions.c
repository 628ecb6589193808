// Sessions, and what MPI 4 lets a program do before it has started any. Each scenario checks itself.
#include <mpi.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../scenario.h"

static MPI_Session start_session(const char *level) {
  MPI_Info info;
  MPI_Info_create(&info);
  if (level) MPI_Info_set(info, "thread_level", level);
  MPI_Session session;
  MPI_Session_init(info, MPI_ERRORS_RETURN, &session);
  MPI_Info_free(&info);
  return session;
}

static MPI_Comm comm_of(MPI_Session session, const char *set) {
  MPI_Group group;
  MPI_Comm comm;
  CHECK(MPI_Group_from_session_pset(session, set, &group) == MPI_SUCCESS);
  MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free(&group);
  return comm;
}

// Gives the communicator's size, once a collective has shown that so many ranks are in it.
static int count_ranks(MPI_Comm comm) {
  int one = 1, total, size;
  MPI_Comm_size(comm, &size);
  MPI_Allreduce(&one, &total, 1, MPI_INT, MPI_SUM, comm);
  CHECK(total == size);
  return size;
}

// Frees the info object.
static int has_hint(MPI_Info info, const char *key, const char *wanted) {
  char value[MPI_MAX_INFO_VAL + 1];
  int room = sizeof value, found;
  MPI_Info_get_string(info, key, &room, value, &found);
  MPI_Info_free(&info);
  return found && strcmp(value, wanted) == 0 && room == (int)strlen(wanted) + 1;
}

static void check_process_sets(MPI_Session session) {
  int sets, room = 0;
  MPI_Session_get_num_psets(session, MPI_INFO_NULL, &sets);
  CHECK(sets == 2);
  char name[MPI_MAX_PSET_NAME_LEN];
  MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &room, NULL);
  CHECK(room == sizeof "mpi://WORLD");
  MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &room, name);
  CHECK(strcmp(name, "mpi://WORLD") == 0);

  char size[16];
  snprintf(size, sizeof size, "%d", count_ranks(comm_of(session, name)));
  MPI_Info info;
  MPI_Session_get_pset_info(session, name, &info);
  CHECK(has_hint(info, "mpi_size", size));
  CHECK(count_ranks(comm_of(session, "mpi://SELF")) == 1);
}

// Joins the even ranks of the world to the odd ones.
static void check_intercommunicator(MPI_Session session) {
  MPI_Group world, halves[2];
  MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
  int rank, size;
  MPI_Group_rank(world, &rank);
  MPI_Group_size(world, &size);
  if (size == 1) return;
  for (int first = 0; first < 2; first++) {
    MPI_Group_range_incl(world, 1, (int[][3]){{first, size - 1, 2}}, &halves[first]);
  }
  int side = rank % 2;
  MPI_Comm inter;
  MPI_Intercomm_create_from_groups(halves[side], 0, halves[!side], 0, "halves", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                                   &inter);
  int one = 1, others;
  MPI_Allreduce(&one, &others, 1, MPI_INT, MPI_SUM, inter);
  CHECK(others == (size + side) / 2);
  MPI_Comm_disconnect(&inter);
}

static int handled_class;

static void note_error(MPI_Session *session, int *code, ...) {
  (void)session;
  MPI_Error_class(*code, &handled_class);
}

static int deleted;

static int note_deletion(MPI_Comm comm, int key, void *value, void *state) {
  (void)comm, (void)key, (void)value, (void)state;
  deleted++;
  return MPI_SUCCESS;
}

int main(int argc, char **argv) {
  int flag;
  SCENARIO("alone") {
    MPI_Session session = start_session(NULL);
    MPI_Initialized(&flag);
    CHECK(!flag);
    check_process_sets(session);
    check_intercommunicator(session);
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, &key, NULL);
    MPI_Comm_set_attr(comm_of(session, "mpi://SELF"), key, NULL);
    MPI_Session_finalize(&session);
    CHECK(session == MPI_SESSION_NULL && deleted == 1);
  }
  SCENARIO("again") {
    // The ranks need not have started as many sessions as each other.
    for (int i = 0; i < 2 + getpid() % 3; i++) {
      MPI_Session session = start_session("MPI_THREAD_SINGLE");
      if (i < 2) count_ranks(comm_of(session, "mpi://WORLD"));
      MPI_Session_finalize(&session);
    }
    // A child's exit must not end its parent's part in the job.
    pid_t child = fork();
    if (child == 0) exit(0);
    CHECK(waitpid(child, &flag, 0) == child && flag == 0);
  }
  SCENARIO("around-the-world") {
    MPI_Session session = start_session(NULL);
    MPI_Comm comm = comm_of(session, "mpi://WORLD");
    MPI_Init(&argc, &argv);
    int size = count_ranks(MPI_COMM_WORLD);
    MPI_Request request;
    MPI_Ibarrier(comm, &request);
    MPI_Finalize();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(count_ranks(comm) == size);
    MPI_Session_finalize(&session);
    session = start_session(NULL);
    CHECK(count_ranks(comm_of(session, "mpi://WORLD")) == size);
    MPI_Session_finalize(&session);
  }
  SCENARIO("within-the-world") {
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
      MPI_Session session = start_session(NULL);
      count_ranks(comm_of(session, "mpi://SELF"));
      MPI_Session_finalize(&session);
    }
    count_ranks(MPI_COMM_WORLD);
    MPI_Finalize();
  }
  SCENARIO("hints-and-handlers") {
    MPI_Errhandler handler;
    MPI_Session_create_errhandler(note_error, &handler);
    MPI_Session session;
    CHECK(MPI_Session_init((MPI_Info)12345, handler, &session) == MPI_ERR_INFO && handled_class == MPI_ERR_INFO);
    CHECK(MPI_Session_init(MPI_INFO_NULL, handler, NULL) == MPI_ERR_ARG && handled_class == MPI_ERR_ARG);
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "several");
    CHECK(MPI_Session_init(info, MPI_ERRORS_RETURN, &session) == MPI_ERR_INFO_VALUE);
    MPI_Info_free(&info);
    MPI_Session_init(MPI_INFO_NULL, handler, &session);
    MPI_Errhandler_free(&handler);
    MPI_Group group;
    CHECK(MPI_Group_from_session_pset(session, "mpi://NOWHERE", &group) == MPI_ERR_ARG && handled_class == MPI_ERR_ARG);
    CHECK(MPI_Comm_create_from_group(MPI_GROUP_EMPTY, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, NULL) == MPI_ERR_ARG);
    MPI_Session_get_info(session, &info);
    CHECK(has_hint(info, "thread_level", "MPI_THREAD_MULTIPLE"));

    char size[16];
    snprintf(size, sizeof size, "%d", count_ranks(comm_of(session, "mpi://WORLD")));
    MPI_Session_finalize(&session);
    MPI_Info_create_env(argc, argv, &info);
    CHECK(has_hint(info, "maxprocs", size));
  }

  // The rest are mistakes.
  SCENARIO("world-unopened") {
    start_session(NULL);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  SCENARIO("after-the-last") {
    MPI_Session session = start_session(NULL);
    MPI_Comm comm = comm_of(session, "mpi://WORLD");
    MPI_Session_finalize(&session);
    MPI_Barrier(comm);
  }
  SCENARIO("finalize-without-init") {
    start_session(NULL);
    MPI_Finalize();
  }
  SCENARIO("left-early") {
    MPI_Session session = start_session("MPI_THREAD_SINGLE");
    MPI_Comm comm = comm_of(session, "mpi://WORLD");
    int rank;
    MPI_Comm_rank(comm, &rank);
    if (rank == 0) MPI_Recv(&flag, 1, MPI_INT, 1, 0, comm, MPI_STATUS_IGNORE);
    MPI_Session_finalize(&session);
  }
  CHECK(scenarios_run == 1);
}
