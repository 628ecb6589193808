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
	if p.initCalled {
		return repeatedInit("initialized")
	}
	if err := p.start(required); err != nil {
		return p.afterFirstRank(err)
	}

	p.lock.Acquire()
	defer p.lock.Release()
	if p.site != nil {
		if err := p.openSiteWorld(); err != nil {
			fault.Raise(p.afterFirstRank(err))
		}
	}
	p.initCalled = true
	p.Messages.OpenWorld()
	provided.Set(int32(p.threadLevel))
	return nil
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
	p.Messages = p.calls
	p.tellLauncher(shm.Joined)
	return nil
}

// tellLauncher says whether this rank may exit now.
func (p *Process) tellLauncher(state uint32) {
	if p.mailbox != nil {
		p.mailbox.State.Store(state)
	}
}

// Finalize closes the world.
func (p *Process) Finalize() error {
	p.Enter()
	defer p.lock.Release()
	if err := p.Messages.BeforeFinalize(); err != nil {
		return err
	}
	// A driver that has broken since binding is no reason to fail a job that has done its work.
	_, _ = p.reportStrays()
	p.warnOfSecondMPI()
	// This comes first, so that no rank can end the job while another is still writing.
	_ = p.TraceFinish()
	if err := p.engine.Finalize(p.Messages.Leftovers); err != nil {
		return err
	}
	p.Messages = nil
	p.answers.ForgetComms()
	p.answers.Phase.Store(abi.Finalized)
	return nil
}
