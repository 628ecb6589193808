// Package process is a process's state: it picks the engine, wires the parts together and shuts down.
// Each exported method of Process that takes a caller's arguments is one row of the API table.
//
//   - process.go: the state, the settings, and the way into a call.
//   - lifetime.go, sessions.go: init, finalize and sessions, which open and close the library.
//   - start.go, site.go: the engine, which starts once.
//   - beside.go, second_mpi.go, layer.go: a program that has an MPI of its own, or a layer in its place.
//   - errors.go, ending.go, reporter.go: what a failed call does, and the job's one report.
//   - bind_*.go, tracing.go: binding from inside the program, and traces.
//   - queries.go, codes.go, memory.go, items.go: the calls that need no engine.
package process

import (
	"sync"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/site"
	"rankyoke/core/gpu/acc"
	"rankyoke/core/mpi"
	"rankyoke/core/place/machine"
	"rankyoke/core/trace"
)

// Process is the library inside one program.
type Process struct {
	// Messages is nil unless the world or a session is open.
	Messages *mpi.Calls
	Devices  *acc.Devices
	Tokens   mpi.Tokens
	// InfoObjects and Errhandlers may be used at any time.
	InfoObjects mpi.InfoObjects
	Errhandlers mpi.Errhandlers

	answers *abi.Answers
	layer   layer
	// command is the rankyoke executable of the same installation.
	command string
	lock    engine.Lock
	codes   mpi.Codes
	trace   tracing
	// job is the launcher's job, or nil. It is there before init and after finalize too, for the job's one report.
	job func() (*shm.Job, error)

	// starting is held while the library opens or closes. It guards the fields down to mu.
	starting sync.Mutex
	engine   engine.Engine
	// site is the engine, if that is the site's MPI.
	site *site.Engine
	// mailbox is what the launcher knows of this rank, if the engine is the embedded one.
	mailbox *shm.Mailbox
	checks  *engine.Checks
	// calls outlasts Messages, because a session may open after all else has closed.
	calls      *mpi.Calls
	initCalled bool
	// worldConnected says that the ranks of the site's world have met.
	worldConnected bool
	threadLevel    int
	mainThread     int

	mu        sync.Mutex
	options   config.Env
	allocated map[abi.Addr]bool
	// sharedHeap is nil unless other ranks of the embedded engine could use its blocks.
	sharedHeap *shm.Heap
	// warned has a bit for each shm.Topic.
	warned uint32
}

// New starts nothing. command is the rankyoke executable of the same installation.
func New(answers *abi.Answers, command string) *Process {
	leaveOuterJob()
	p := &Process{
		answers:   answers,
		command:   command,
		job:       sync.OnceValues(launchersJob),
		options:   config.Env{},
		allocated: map[abi.Addr]bool{},
	}
	p.Devices = acc.New(answers, p.probe)
	return p
}

// leaveOuterJob forgets our launcher if one of its ranks has started this process through another launcher.
// It goes by the environment at the start, because an MPI that starts alone sets a launcher's variables by itself.
func leaveOuterJob() {
	left := host.EnvAtStart().LeftByOuterJob()
	for _, name := range left {
		host.Unsetenv(name)
	}
	if len(left) > 0 {
		host.ShareReports("")
	}
}

func launchersJob() (*shm.Job, error) {
	address := host.Env()[config.JobVar]
	if address == "" {
		return nil, nil
	}
	return shm.Attach(address)
}

// probe reads the settings as they are now.
func (p *Process) probe() (machine.Probe, error) {
	p.mu.Lock()
	env := host.Env().With(p.options)
	p.mu.Unlock()
	p.warnOnce(shm.AboutSettings, config.Misspelt(env)...)
	settings, err := config.Parse(env)
	return machine.Probe{Env: env, Settings: settings, Command: p.command}, err
}

// SetOption gives a setting a value that overrides the environment's.
func (p *Process) SetOption(name, value abi.Text) error {
	variable, err := config.Find(name.String())
	if err != nil {
		return err
	}
	if _, err := config.Parse(config.Env{variable: value.String()}); err != nil {
		return err
	}
	p.mu.Lock()
	p.options[variable] = value.String()
	p.mu.Unlock()
	if variable == trace.Variable {
		return p.traceAsSet(p.traceSetting())
	}
	return nil
}

// Enter starts a call that needs the world or a session to be open, and takes the lock.
// It is small enough to be inlined.
func (p *Process) Enter() {
	if p.Messages == nil || p.lock.On {
		p.checkAndLock()
	}
}

func (p *Process) checkAndLock() {
	if p.Messages == nil {
		p.raiseClosed()
	}
	p.lock.Acquire()
}

func (p *Process) raiseClosed() {
	switch {
	case p.answers.Phase.Load() == abi.Finalized:
		fault.Raise(fault.New(abi.ErrOther, "the call comes after ryk_finalize").
			Fix("make ryk_finalize the last call, and call it once"))
	case p.calls != nil:
		fault.Raise(fault.New(abi.ErrOther, "the call comes after the last session was finalized").
			Fix("keep a session open until the last call, or start another"))
	}
	fault.Raise(fault.New(abi.ErrOther, "the call comes before ryk_init").Fix("call ryk_init first"))
}
