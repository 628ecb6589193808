package process

/*
#include <stdlib.h>
#include <unistd.h>

// Weak, because only the library has it.
extern int ryk_private_finalize(void) __attribute__((weak));

// This is the process that is to leave the job at exit, or 0. A child of a fork inherits the handler, and must not.
static pid_t leaver;

static void leave(void) {
  if (__atomic_load_n(&leaver, __ATOMIC_RELAXED) == getpid()) ryk_private_finalize();
}

static void leave_at_exit(int wanted) {
  static int registered;
  if (wanted && !registered && ryk_private_finalize) registered = atexit(leave) == 0;
  __atomic_store_n(&leaver, wanted ? getpid() : 0, __ATOMIC_RELAXED);
}
*/
import "C"

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
)

// A program may start a session after its last one has ended, and an engine starts only once. So the engine of a
// program that has used sessions runs until the process exits.

// SessionInit starts a session, and opens the library if nothing else has.
func (p *Process) SessionInit(info abi.Info, errhandler abi.Errhandler, session abi.Ptr[abi.Session]) error {
	p.starting.Lock()
	defer p.starting.Unlock()
	if p.site != nil && p.site.Finalized() {
		return fault.New(abi.ErrOther, "the site's MPI has been finalized, and cannot start again").
			Fix("start a session before ryk_finalize; others may then follow it")
	}
	if err := p.open(p.InfoObjects.ThreadLevel(info)); err != nil {
		return p.afterFirstRank(err)
	}

	p.lock.Acquire()
	defer p.lock.Release()
	p.connectWorld()
	if p.site != nil {
		p.site.KeepRunning()
	}
	// Another thread may have closed the last session meanwhile.
	p.admitCalls()
	C.leave_at_exit(0)
	err := p.calls.Sessions.Init(info, errhandler, p.threadLevel, session)
	p.closeIfUnused()
	return err
}

// SessionFinalize ends a session. It waits for no other rank.
func (p *Process) SessionFinalize(session abi.Ptr[abi.Session]) error {
	p.Enter()
	defer p.lock.Release()
	if err := p.Messages.Sessions.Finalize(session); err != nil {
		return err
	}
	p.closeIfUnused()
	return nil
}

// closeIfUnused refuses calls from now on, unless the world or a session is open. The caller holds the lock.
func (p *Process) closeIfUnused() {
	if p.answers.Phase.Load() == abi.Running || p.calls.Sessions.Open() > 0 {
		p.tellLauncher(shm.Joined)
		return
	}
	p.Messages = nil
	p.answers.ForgetComms()
	p.answers.Flushes = abi.FlushPermit{}
	p.tellLauncher(shm.Finalized)
	if p.calls.Sessions.Used() {
		C.leave_at_exit(1)
	}
}

// FinalizeAtExit ends the engine at exit, for a program that has used sessions and ended them all.
func (p *Process) FinalizeAtExit() error {
	p.lock.Acquire()
	defer p.lock.Release()
	// Other ranks may still need this one to move their messages, or to answer in a deadlock's report.
	if p.answers.Phase.Load() == abi.BeforeInit {
		if err := p.calls.CheckFinished(); err != nil {
			return err
		}
		if err := p.finalizeEngine(); err != nil {
			return err
		}
	}
	if p.site != nil {
		return p.site.Stop()
	}
	return nil
}
