// The build runs this against the new library. The first call starts Go, and fails if a patch of ours has not applied.
#include "../../include/rankyoke.h"

int main(void) {
  int version, subversion;
  return ryk_get_version(&version, &subversion);
}
