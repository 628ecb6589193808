package watch

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local/watchdog"
)

// A job of rankyoke run needs no watcher: any process of the user's on that machine can survey its shared memory.

// launched is such a job.
type launched struct {
	// address is its RYK_JOB, and key names its folder if it has one.
	address, key string
	// member is one of its processes.
	member int
}

func newLaunched(address string, member int) launched {
	digest := sha256.Sum256([]byte(address))
	return launched{address: address, key: fmt.Sprintf("%x", digest[:6]), member: member}
}

// launchedHere finds this user's jobs by the environments with which their ranks were started.
func launchedHere() (jobs []launched) {
	processes, _ := os.ReadDir("/proc")
	for _, entry := range processes {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || taskStatus("/proc/" + entry.Name())["Uid"] != taskStatus("/proc/self")["Uid"] {
			continue
		}
		address := config.EnvOf(procList(pid, "environ"))[config.JobVar]
		known := slices.ContainsFunc(jobs, func(job launched) bool { return job.address == address })
		if address != "" && !known {
			jobs = append(jobs, newLaunched(address, pid))
		}
	}
	return jobs
}

func (l launched) startedIn(path string) bool {
	own, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", l.member))
	wanted, _ := filepath.EvalSymlinks(path)
	return own == wanted
}

func (l launched) status() string {
	job, err := shm.Attach(l.address)
	if err != nil {
		return fmt.Sprintf("process %d: %v\n", l.member, err)
	}
	defer job.Close()
	return statusOf(job)
}

func statusOf(job *shm.Job) string {
	// A rank answers only while it waits or polls.
	const patience = 500 * time.Millisecond
	ranks := watchdog.Survey(job, patience, func() {})
	for i := range ranks {
		pid := int(job.Mailboxes[i].PID.Load())
		if ranks[i].Call == "" && pid == 0 {
			ranks[i].Remark = "has not called ryk_init"
		} else if ranks[i].Call == "" {
			activity, _ := examine(pid)
			ranks[i].Remark = "not waiting in a call, and " + activity.String()
		}
	}
	heading := fmt.Sprintf("rankyoke run, process %d on %s: %s",
		job.Launcher, hostName(), fault.Count(len(ranks), "rank"))
	text := layOutStatus(heading, fault.New(abi.ErrOther, "%s", deadlock.Table(ranks)))
	if job.StandardNames.Load() != 0 {
		return abi.InStandardNames(text)
	}
	return text
}

// Serve lets rankyoke status reach a launcher's job from other machines, if the job is watched.
// The result ends that, and removes the folder.
func Serve(job *shm.Job, env config.Env) (stop func()) {
	settings, _ := config.Parse(env)
	if settings.Stall == 0 {
		return func() {}
	}
	f, err := makeFolder(settings.StallDir, newLaunched(job.Address(), 0).key)
	if err != nil {
		// The job's own reports need no folder.
		return func() {}
	}
	_ = f.write(roster{Host: hostName()}, nodesFolder, nodeName())
	ticks := time.NewTicker(betweenLooks)
	go func() {
		for range ticks.C {
			answerStatus(f, job)
		}
	}()
	return func() {
		ticks.Stop()
		f.removeWhole()
	}
}

func answerStatus(f folder, job *shm.Job) {
	for _, entry := range f.list() {
		kind, _ := parseEntry(entry)
		if kind == status && len(f.list(entry)) == 0 {
			_ = f.write(answer{Table: statusOf(job)}, entry, nodeName())
		}
	}
}
