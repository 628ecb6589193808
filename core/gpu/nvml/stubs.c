// go-nvml leaves NVML's functions undefined, which would break the user's link. These hidden stubs forward them.
#include <dlfcn.h>
#include <stdint.h>

enum { function_not_found = 13 };

// Every NVML function takes at most eight integers, pointers or handles, and returns one.
typedef uintptr_t word;
typedef word function(word, word, word, word, word, word, word, word);

// go-nvml loads and unloads the library, so nothing is cached here.
static function *find(const char *symbol) {
  void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!library) return 0;
  function *found = (function *)dlsym(library, symbol);
  dlclose(library);
  return found;
}

#define SYMBOL(name)                                                                                     \
  __attribute__((visibility("hidden"))) word name(word a, word b, word c, word d, word e, word f, word g, word h) { \
    function *found = find(#name);                                                                       \
    return found ? found(a, b, c, d, e, f, g, h) : function_not_found;                                   \
  }
#include "symbols.h"
