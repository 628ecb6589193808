/* Each rank has a line of a different length. One call writes them all to ordered.txt, in rank order.
     rankyoke run -n 4 ./ordered */
#include <rankyoke.h>
#include <stdio.h>
#include <string.h>

static int compose(char *line, int rank) {
  return sprintf(line, "rank %d %.*s\n", rank, 1 + rank % 20, "********************");
}

int main(int argc, char **argv) {
  int rank, ranks;
  char line[64], wanted[64];
  ryk_file file;
  ryk_init(&argc, &argv);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  ryk_comm_size(RYK_COMM_WORLD, &ranks);

  /* File calls return their errors unless told otherwise. */
  ryk_file_set_errhandler(RYK_FILE_NULL, RYK_ERRORS_ARE_FATAL);
  ryk_file_open(RYK_COMM_WORLD, "ordered.txt", RYK_MODE_CREATE | RYK_MODE_WRONLY, RYK_INFO_NULL, &file);
  ryk_file_set_size(file, 0);
  ryk_file_write_ordered(file, line, compose(line, rank), RYK_CHAR, RYK_STATUS_IGNORE);
  ryk_file_close(&file);

  if (rank == 0) {
    FILE *text = fopen("ordered.txt", "r");
    for (int r = 0; r < ranks; r++) {
      compose(wanted, r);
      if (!text || !fgets(line, sizeof line, text) || strcmp(line, wanted) != 0) ryk_abort(RYK_COMM_WORLD, 1);
    }
    fclose(text);
    puts("correct");
  }
  return ryk_finalize();
}
