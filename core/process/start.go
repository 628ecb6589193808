package process

import (
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local"
	"rankyoke/core/engine/site"
	"rankyoke/core/gpu/devcomm"
	"rankyoke/core/mpi"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/choice"
	"rankyoke/core/place/machine"
)

// start makes the library usable as ryk_init does, though without a world yet. The caller holds p.starting.
func (p *Process) start(level int) error {
	if err := p.open(level); err != nil {
		return err
	}
	p.mainThread = unix.Gettid()
	p.answers.Phase.Store(abi.Running)
	return nil
}

// startOnce starts the engine and makes the predefined objects. Both last as long as the process.
func (p *Process) startOnce(level int) error {
	probe, err := p.probe()
	if err != nil {
		return err
	}
	p.checks = &engine.Checks{
		Lenient: probe.Settings.Check == config.Lenient,
		Strict:  probe.Settings.Check == config.Strict,
		Warn:    p.warnOfCall,
	}
	devices := devcomm.New(devcomm.Options{
		IPC:  probe.Settings.IPC,
		NCCL: probe.Settings.NCCL,
		Lock: &p.lock,
		Warn: func(warning string) { p.warnOnce(shm.AboutDeviceBuffers, warning) },
	})
	near := local.Options{
		SingleCopy: probe.Settings.SingleCopy,
		Lock:       &p.lock,
		GPUPaths:   devices,
		Checks:     p.checks,
	}
	if strings.Contains(probe.Env["LD_PRELOAD"], "vgpreload_memcheck") {
		near.Unaided = true
		near.MarkDefined = host.MarkDefined
	}
	if err := p.startEngine(probe, near, level); err != nil {
		return err
	}
	p.applyThreadLevel()
	p.answers.MayReside.Store(probe.Settings.DirectCalls)
	p.Devices.Prime()
	p.calls = mpi.New(p.engine, mpi.Host{
		Answers:           p.answers,
		Lock:              &p.lock,
		Tokens:            &p.Tokens,
		Codes:             &p.codes,
		GPUBuffers:        devices,
		Checks:            p.checks,
		CallBack:          p.callBack,
		DeferErrorHandler: host.DeferErrorHandler,
		Warn:              func(warning string) { p.warnOnce(shm.AboutFiles, warning) },
		Untraced:          abi.AddressOf(&p.trace.idle),
		PlaceOf:           host.PlaceOf,
		InfoObjects:       &p.InfoObjects,
		Errhandlers:       &p.Errhandlers,
	})
	return p.startTrace(probe)
}

func (p *Process) callBack(function abi.Function, arguments *[7]uintptr) int {
	return host.Function(p.answers.CallBack).Call(int(function), int(abi.AddressOf(arguments)))
}

func (p *Process) applyThreadLevel() {
	if p.threadLevel == abi.ThreadMultiple && !p.lock.On {
		p.lock.On = true
		p.answers.Threaded.Store(1)
		p.answers.CallSite = abi.CallSite{}
	}
}

// startEngine chooses the engine and sets p.engine and p.threadLevel.
func (p *Process) startEngine(probe machine.Probe, near local.Options, level int) error {
	if err := p.refuseSecondMPI(); err != nil {
		return err
	}
	facts, err := probe.Surroundings()
	if err != nil {
		return err
	}
	library, unusable := site.Loaded()
	if library != nil {
		facts.Loaded = library.Path
		facts.Initialized = library.Initialized()
	}
	chosen, err := choice.Make(facts)
	switch {
	case err != nil:
		return err
	case !chosen.Site:
		return p.startEmbedded(probe, facts.Launch, near, level)
	case unusable != nil:
		return unusable
	}
	return p.startSite(probe, facts, chosen, library, near, level)
}

func (p *Process) startEmbedded(probe machine.Probe, launch bind.Launch, options local.Options, level int) error {
	job, rank, err := p.findJob(probe.Env, launch)
	if err != nil {
		return err
	}
	options.Reporter = reporter{p}
	options.Stall = probe.Settings.Stall
	options.Program, _ = strconv.Atoi(probe.Env[config.ProgramVar])
	joined, err := local.Join(job, rank, options)
	if err != nil {
		return err
	}
	p.engine = joined
	p.mailbox = &job.Mailboxes[rank]
	if job.Size > 1 && joined.AcceptsWrites() && shm.HasAddressSpace() {
		p.shareAllocations(job)
	}
	p.threadLevel = level
	return nil
}

// findJob gives the launcher's job, or else a new one for this process alone.
func (p *Process) findJob(env config.Env, launch bind.Launch) (job *shm.Job, rank int, err error) {
	job, err = p.job()
	if err != nil {
		return nil, 0, err
	}
	if job == nil {
		job, err = local.NewJob(1)
		return job, 0, err
	}
	if launch.Rank < 0 || launch.Rank >= int(job.Size) {
		return nil, 0, fault.New(abi.ErrOther, "%s is %q, but the job has %s",
			config.RankVar, env[config.RankVar], fault.Count(int(job.Size), "rank")).
			Fix("leave the launcher's variables as they are")
	}
	job.DieWithLauncher()
	job.StandardNames.Or(p.answers.StandardNames.Load())
	host.BufferLines()
	keepJobFromChildren(env)
	return job, launch.Rank, nil
}

// keepJobFromChildren makes whatever the rank starts a job of its own, on the MPI that it was built with.
// The variables that give the rank's place stay, because programs read them after init.
func keepJobFromChildren(env config.Env) {
	host.Unsetenv(config.JobVar)
	if env.HasOwnPMI() {
		host.Unsetenv(config.PMIVar)
	}
	others, hadOurs := env.OtherAuditModules()
	switch {
	case hadOurs && others == "":
		host.Unsetenv(config.AuditVar)
	case hadOurs:
		host.Setenv(config.Env{config.AuditVar: others})
	}
}
