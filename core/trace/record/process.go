package record

/*
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int64_t read_clock(clockid_t clock) {
  struct timespec t;
  clock_gettime(clock, &t);
  return t.tv_sec * 1000000000ll + t.tv_nsec;
}

static uintptr_t this_thread(void) { return (uintptr_t)pthread_self(); }

// Weak, because only the library has it.
extern int ryk_private_trace_finish(void) __attribute__((weak));
static pid_t recording_process;

static void *finish(void *unused) {
  ryk_private_trace_finish();
  return unused;
}

// The program may be exiting from a signal handler that has interrupted one of our calls, and this thread cannot make
// another.
static void finish_on_new_thread(void) {
  pthread_t thread;
  struct timespec limit = {.tv_sec = time(NULL) + 15};
  if (getpid() != recording_process) return;
  int failed = pthread_create(&thread, NULL, finish, NULL);
  if (!failed) pthread_timedjoin_np(thread, NULL, &limit);
}

static void finish_at_exit(void) {
  recording_process = getpid();
  if (ryk_private_trace_finish) atexit(finish_on_new_thread);
}
*/
import "C"

import (
	"fmt"
	"math"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/host"
)

// clock is the node's steady clock, the one of ryk_wtime, counted from a trace's origin.
type clock struct{ zero, tick time.Duration }

func steady() time.Duration { return time.Duration(C.read_clock(C.CLOCK_MONOTONIC)) }

// newClock reads the wall clock between two readings of the steady one. Their difference is the same for every process
// of a node.
func newClock(origin int64) clock {
	const costOfASpan = 100 * time.Nanosecond
	var resolution unix.Timespec
	_ = unix.ClockGetres(unix.CLOCK_MONOTONIC, &resolution)
	c := clock{tick: max(time.Duration(resolution.Nano()), costOfASpan)}
	narrowest := time.Duration(math.MaxInt64)
	for range 100 {
		before := steady()
		wall := time.Duration(C.read_clock(C.CLOCK_REALTIME))
		after := steady()
		if after-before < narrowest {
			narrowest = after - before
			c.zero = (before+after)/2 - (wall - time.Duration(origin)*time.Second)
		}
	}
	return c
}

func (c clock) now() time.Duration { return steady() - c.zero }

func thisThread() uintptr { return uintptr(C.this_thread()) }

// finishAtExit has the trace completed before the exit handlers that are there now, such as a GPU runtime's.
func finishAtExit() { C.finish_at_exit() }

// parentProcess names the process that started this one, by node, pid and time of birth.
func parentProcess(node string) string {
	const startTimeField = 22
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", os.Getppid()))
	if len(stat) == 0 {
		return ""
	}
	return fmt.Sprintf("%s %d %d", node, os.Getppid(), host.StatField(stat, startTimeField))
}
