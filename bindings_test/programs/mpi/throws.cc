// Exceptions, and other ways out, from the functions that a program gives to MPI.
#include <mpi.h>
#include <pthread.h>

#include <csetjmp>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace {

std::jmp_buf back;

void throwing_handler(MPI_Comm *, int *code, ...) { throw *code; }
void jumping_handler(MPI_Comm *, int *code, ...) { std::longjmp(back, *code); }
void forgiving_handler(MPI_Comm *, int *code, ...) { *code = MPI_SUCCESS; }
void throwing_op(void *, void *, int *, MPI_Datatype *) { throw std::runtime_error("operation"); }
void exiting_op(void *, void *, int *, MPI_Datatype *) { pthread_exit(nullptr); }
int throwing_copy(MPI_Comm, int, void *, void *, void *, int *) { throw std::runtime_error("attribute"); }

void set_handler(MPI_Comm_errhandler_function *function) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(function, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
}

int send_to_no_rank() {
  int value = 0;
  return MPI_Send(&value, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
}

int code_caught() {
  try {
    send_to_no_rank();
  } catch (int code) {
    return code;
  }
  return MPI_SUCCESS;
}

int code_jumped_with() {
  if (setjmp(back) == MPI_ERR_RANK) return MPI_ERR_RANK;
  send_to_no_rank();
  return MPI_SUCCESS;
}

// The library must go on working after each.
void count_errors(int (*attempt)()) {
  int errors = 0;
  for (int i = 0; i < 50; i++) {
    if (attempt() == MPI_ERR_RANK) errors++;
    MPI_Barrier(MPI_COMM_WORLD);
  }
  std::printf("%d errors\n", errors);
}

void reduce_with(MPI_User_function *function) {
  int in = 0;
  int inout = 0;
  MPI_Op op;
  MPI_Op_create(function, 1, &op);
  MPI_Reduce_local(&in, &inout, 1, MPI_INT, op);
}

void duplicate_with_attribute() {
  int key;
  MPI_Comm copy;
  MPI_Comm_create_keyval(throwing_copy, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
}

}  // namespace

int main(int, char **argv) {
  const std::string scenario = argv[1];
  int provided;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  try {
    if (scenario == "handler-throws") {
      set_handler(throwing_handler);
      count_errors(code_caught);
    }
    if (scenario == "handler-jumps") {
      set_handler(jumping_handler);
      count_errors(code_jumped_with);
    }
    if (scenario == "handler-forgives") {
      set_handler(forgiving_handler);
      count_errors(send_to_no_rank);
    }
    if (scenario == "operation-throws") reduce_with(throwing_op);
    if (scenario == "operation-exits") reduce_with(exiting_op);
    if (scenario == "attribute-throws") duplicate_with_attribute();
  } catch (const std::runtime_error &) {
    std::puts("the exception has passed through a call that was half done");
  }
  return MPI_Finalize();
}
