package host

/*
#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>

// The C library keeps the end of the heap here.
extern void *__curbrk;

struct extent {
  uintptr_t start, size;
};

// The program is the first object, and its last writable segment holds its variables and common blocks.
static int note_variables(struct dl_phdr_info *program, size_t size, void *result) {
  (void)size;
  struct extent *found = result;
  for (int i = 0; i < program->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
      *found = (struct extent){.start = program->dlpi_addr + segment->p_vaddr, .size = segment->p_memsz};
  }
  return 1;
}

static struct extent find_variables(void) {
  struct extent found = {0};
  dl_iterate_phdr(note_variables, &found);
  return found;
}

static uintptr_t find_heap_end(void) { return (uintptr_t)&__curbrk; }
*/
import "C"

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
)

// OwnMemory is where nothing else, such as a GPU's memory, can ever be mapped: the program's variables, its main
// thread's stack, and the heap from which malloc takes small blocks. The zero value holds nothing.
// The C front reads it as struct ryk_own_memory.
type OwnMemory struct {
	variables, stack extent
	heapStart        abi.Addr
	// heapEnd is read afresh each time, because the heap can shrink.
	heapEnd *abi.Addr
}

type extent struct{ start, size abi.Addr }

func (e extent) holds(address abi.Addr) bool { return address-e.start < e.size }

// FindOwnMemory leaves out what the system does not tell.
func FindOwnMemory() OwnMemory {
	variables := C.find_variables()
	own := OwnMemory{variables: extent{start: abi.Addr(variables.start), size: abi.Addr(variables.size)}}
	// These are the numbers of the fields in proc_pid_stat(5).
	const stackStartField, heapStartField = 28, 47
	stat, _ := os.ReadFile("/proc/self/stat")
	if top := abi.Addr(StatField(stat, stackStartField)); top != 0 {
		size := stackRoom()
		own.stack = extent{start: top - size, size: size}
	}
	own.heapStart = abi.Addr(StatField(stat, heapStartField))
	if own.heapStart != 0 {
		own.heapEnd = abi.Ptr[abi.Addr](C.find_heap_end()).Ref()
	}
	return own
}

// stackRoom is no more than the kernel has kept free for the stack. The limit may have been raised since it did so.
func stackRoom() abi.Addr {
	const usualLimit = 8 << 20
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_STACK, &limit)
	return abi.Addr(min(limit.Cur, usualLimit))
}

// StatField reads a number from a process's stat file in /proc. It is 0 if there is no such field.
func StatField(stat []byte, number int) uint64 {
	// The second field is a name in parentheses, which may hold any character.
	const firstAfterName = 3
	text := string(stat)
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:])
	if number-firstAfterName >= len(fields) {
		return 0
	}
	value, _ := strconv.ParseUint(fields[number-firstAfterName], 10, 64)
	return value
}

// Holds tells whether an address lies in it.
func (m *OwnMemory) Holds(address abi.Addr) bool {
	return m.stack.holds(address) || m.variables.holds(address) ||
		m.heapEnd != nil && m.heapStart <= address && address < *m.heapEnd
}
