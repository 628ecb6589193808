package process

import (
	"fmt"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

// fail ends the job with a call's error. The exit status is the error's class.
func (p *Process) fail(call string, err error) {
	status := fault.Class(err)
	if abi.ClassText(status) == "" || status == abi.Success {
		status = abi.ErrOther
	}
	heading := fmt.Sprintf("error%s in %s", p.onRank(), call)
	p.end(fault.Report(heading, placed(err)), status)
}

// Abort ends the job at the program's wish. A code that is not 0 never becomes the status 0.
func (p *Process) Abort(_ abi.Comm, code int) error {
	status := code & 0xff
	if status == 0 && code != 0 {
		status = 1
	}
	report := fmt.Sprintf("rankyoke: ryk_abort was called%s with code %d\n", p.onRank(), code)
	p.end(report+p.adviceOnAbort(), status)
	return nil
}

// end stops the job with one report, from whichever rank gets here first.
func (p *Process) end(report string, status int) {
	host.Flush()
	report = p.named(report)
	if recorder := p.trace.recorder.Load(); recorder != nil {
		recorder.Fail(report)
	}
	job := p.sharedMemory()
	isReporter := job == nil || job.ClaimReport()
	if !isReporter {
		// Leaving now would have the launcher kill the rank that is reporting.
		time.Sleep(5 * time.Second)
		host.Exit(max(status, 1))
	}
	host.Complain(report)
	if job != nil {
		job.End(status)
	}
	switch {
	case p.site != nil:
		// The site's launcher may drop what it has not yet read.
		time.Sleep(50 * time.Millisecond)
		p.site.Abort(status)
	case job == nil:
		machine.AbortOthers(host.Env(), status)
	}
	host.Exit(status)
}

// named words a message in the names that the program uses.
func (p *Process) named(message string) string {
	if p.answers.StandardNames.Load() != 0 {
		return abi.InStandardNames(message)
	}
	return message
}

// sharedMemory is where the ranks of a node agree who speaks, or nil.
func (p *Process) sharedMemory() *shm.Job {
	if p.site != nil {
		return p.site.NodeJob()
	}
	job, _ := p.job()
	return job
}

// onRank says who is speaking, as well as is known.
func (p *Process) onRank() string {
	if p.engine != nil {
		return fmt.Sprintf(" on rank %d of %d", p.engine.World().Rank(), p.engine.World().Size())
	}
	launch, _ := bind.Launched(host.Env())
	switch {
	case launch.Rank < 0 && launch.LocalRank >= 0:
		return fmt.Sprintf(" on local rank %d", launch.LocalRank)
	case launch.Size == 0:
		return fmt.Sprintf(" on rank %d", max(launch.Rank, 0))
	}
	return fmt.Sprintf(" on rank %d of %d", launch.Rank, launch.Size)
}

// warnOnce speaks for the whole job under our launcher, for a node on the site's MPI, and otherwise for this process.
func (p *Process) warnOnce(topic shm.Topic, warnings ...string) {
	if len(warnings) == 0 {
		return
	}
	p.mu.Lock()
	first := p.warned&(1<<topic) == 0
	p.warned |= 1 << topic
	p.mu.Unlock()
	if job := p.sharedMemory(); first && job != nil {
		first = job.ClaimWarning(topic)
	}
	if first {
		host.Complain(p.named(fault.Warnings(warnings...)))
	}
}
