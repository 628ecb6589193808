package process

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
)

// Init is InitThread for a program without threads.
func (p *Process) Init() error { return p.InitThread(abi.ThreadSingle, 0) }

// InitThread opens the world.
func (p *Process) InitThread(required int, provided abi.Ptr[int32]) error {
	if !isThreadLevel(required) {
		return fault.New(abi.ErrArg, "required is %d, which is not a thread level", required).
			Fix("pass a constant such as RYK_THREAD_FUNNELED")
	}
	p.starting.Lock()
	defer p.starting.Unlock()
	if p.answers.Phase.Load() == abi.Finalized {
		return repeatedInit("finalized")
	}
	isOtherParty := p.layer.noteInit()
	if p.initCalled && isOtherParty {
		provided.Set(int32(p.threadLevel))
		return nil
	}
	if p.initCalled {
		return repeatedInit("initialized")
	}
	if err := p.start(required); err != nil {
		return p.afterFirstRank(err)
	}

	p.lock.Acquire()
	defer p.lock.Release()
	p.connectWorld()
	p.admitCalls()
	p.initCalled = true
	p.Messages.OpenWorld()
	p.lineUp()
	provided.Set(int32(p.threadLevel))
	return nil
}

// lineUp is for the ranks of our launcher's job on the embedded engine. A site's MPI does the like by itself.
func (p *Process) lineUp() {
	if p.site != nil {
		return
	}
	if job, _ := p.job(); job != nil {
		job.LineUp()
	}
}

// connectWorld is collective the first time, on the site's MPI. The caller holds p.starting and the lock.
func (p *Process) connectWorld() {
	if p.site == nil || p.worldConnected {
		return
	}
	if err := p.openSiteWorld(); err != nil {
		fault.Raise(p.afterFirstRank(err))
	}
	p.worldConnected = true
}

func isThreadLevel(level int) bool {
	switch level {
	case abi.ThreadSingle, abi.ThreadFunneled, abi.ThreadSerialized, abi.ThreadMultiple:
		return true
	}
	return false
}

func repeatedInit(state string) error {
	return fault.New(abi.ErrOther, "the library was %s already", state).
		Fix("call ryk_init once; ryk_initialized tells whether it has been called")
}

// open lets calls in, and starts the engine the first time. The caller holds p.starting.
func (p *Process) open(level int) error {
	if p.calls == nil {
		if err := p.startOnce(level); err != nil {
			return err
		}
	}
	// The level can rise only while no thread is inside a call.
	if p.Messages == nil && p.site == nil {
		p.threadLevel = max(p.threadLevel, level)
		p.applyThreadLevel()
	}
	p.admitCalls()
	return nil
}

func (p *Process) admitCalls() {
	if p.Messages == nil {
		p.Messages = p.calls
	}
	p.tellLauncher(shm.Joined)
}

// tellLauncher says whether this rank may exit now.
func (p *Process) tellLauncher(state uint32) {
	if p.mailbox != nil {
		p.mailbox.State.Store(state)
	}
}

// Finalize closes the world. Sessions outlast it.
func (p *Process) Finalize() error {
	if p.layer.leavesFinalizeToMPI() {
		return nil
	}
	p.Enter()
	defer p.lock.Release()
	if p.answers.Phase.Load() != abi.Running {
		return fault.New(abi.ErrOther, "the world is not open").
			Fix("call ryk_finalize once, after ryk_init; a session ends with ryk_session_finalize")
	}
	if err := p.Messages.BeforeFinalize(); err != nil {
		return err
	}
	if err := p.finalizeEngine(); err != nil {
		return err
	}
	p.Messages.CloseWorld()
	p.answers.Phase.Store(abi.Finalized)
	p.closeIfUnused()
	return nil
}

// finalizeEngine returns once every rank has come to its end. The caller holds the lock.
func (p *Process) finalizeEngine() error {
	// A driver that has broken since binding is no reason to fail a job that has done its work.
	_, _ = p.reportStrays()
	p.warnOfSecondMPI()
	// This comes first, so that no rank can end the job while another is still writing.
	_ = p.TraceFinish()
	return p.engine.Finalize(p.calls.Leftovers)
}
