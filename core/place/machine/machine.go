// Package machine gathers the facts about this machine that package bind decides on.
//
//	machine.go    the probe, and the survey of the GPUs
//	topology.go   NUMA nodes, cores and network cards, from sysfs
//	cpus.go       which CPUs this process may use, and pinning
//	numbering.go  asks the CUDA driver what its numbers mean
//	place.go      places ranks here, among the other jobs
//	siblings.go   which processes belong to this job
//	devices.go    answers the questions of the acc calls
//	launcher.go   the launcher that started this process
//	program.go    what a program imports and loads
//	advice.go     what to say to a program that chooses its device itself
//	facts.go      all that rankyoke doctor reports on
package machine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
	"rankyoke/core/gpu/nvml"
	"rankyoke/core/gpu/rocm"
	"rankyoke/core/place/bind"
)

// Probe looks at the machine on behalf of one process.
type Probe struct {
	Env      config.Env
	Settings config.Settings
	// Command is the rankyoke executable, which asks the CUDA driver what this process must not.
	Command string
}

var root = os.DirFS("/")

// Survey asks every vendor's driver. A machine with none has an empty survey.
func (p Probe) Survey() (gpu.Survey, error) {
	return p.survey(gpu.Vendors, func(int) bool { return false })
}

// survey takes no account of the processes for which ours is true.
func (p Probe) survey(vendors []gpu.Vendor, ours func(pid int) bool) (gpu.Survey, error) {
	all := gpu.Survey{Cards: []gpu.Card{}, Drivers: map[gpu.Vendor]string{}, Processes: map[string][]int{}}
	for _, vendor := range vendors {
		found, err := p.askInTime(vendor, ours)
		if err != nil {
			return all, err
		}
		all.Cards = append(all.Cards, found.Cards...)
		maps.Copy(all.Drivers, found.Drivers)
		maps.Copy(all.Processes, found.Processes)
	}
	return all, nil
}

var surveyors = map[gpu.Vendor]func(ours func(pid int) bool) (gpu.Survey, error){
	gpu.NVIDIA: surveyNVIDIA,
	gpu.AMD:    surveyAMD,
}

// askInTime gives up after RYK_PROBE_TIMEOUT, because a sick driver may never answer.
func (p Probe) askInTime(vendor gpu.Vendor, ours func(pid int) bool) (gpu.Survey, error) {
	type answer struct {
		survey gpu.Survey
		err    error
	}
	answers := make(chan answer, 1)
	go func() {
		survey, err := surveyors[vendor](ours)
		answers <- answer{survey: survey, err: err}
	}()
	select {
	case a := <-answers:
		return a.survey, a.err
	case <-time.After(p.Settings.ProbeTimeout):
		return gpu.Survey{}, p.timedOut(vendor)
	}
}

func (p Probe) timedOut(vendor gpu.Vendor) error {
	_, monitor := vendor.Tools()
	return fault.New(abi.ErrOther, "the %v driver did not answer within %v", vendor, p.Settings.ProbeTimeout).
		Fix("see whether %s hangs too, and tell the administrator; raise RYK_PROBE_TIMEOUT if it is only slow; %s",
			monitor, nvml.WithoutGPUs)
}

func surveyNVIDIA(ours func(pid int) bool) (gpu.Survey, error) {
	survey, err := nvml.Survey(ours)
	switch {
	case errors.Is(err, nvml.ErrNoLibrary) && exists("/dev/nvidiactl"):
		return survey, fault.New(abi.ErrOther, "the NVIDIA kernel driver is loaded, but %v", err).
			Fix("install the driver's utilities, or give the container the utility capability; %s", nvml.WithoutGPUs)
	case errors.Is(err, nvml.ErrNoLibrary), errors.Is(err, nvml.ErrNoDriver):
		return survey, nil
	}
	return survey, err
}

func surveyAMD(ours func(pid int) bool) (gpu.Survey, error) {
	return rocm.Survey(root, func(path string) bool { return usable("/" + path) }, ours), nil
}

func exists(path string) bool { return unix.Access(path, unix.F_OK) == nil }

// usable tells whether this process may open a device file. The kernel consults the device cgroup too.
func usable(path string) bool { return unix.Access(path, unix.R_OK|unix.W_OK) == nil }

// OpenDevices lists the GPU device files that this process may use. Ranks that differ in it see different GPUs.
func OpenDevices() []string {
	nvidia, _ := filepath.Glob("/dev/nvidia[0-9]*")
	amd, _ := filepath.Glob("/dev/dri/renderD*")
	return slices.DeleteFunc(slices.Concat(nvidia, amd), func(path string) bool { return !usable(path) })
}

// VendorsInSight leaves out each vendor whose mask hides every GPU, so that its driver is left alone.
func (p Probe) VendorsInSight() []gpu.Vendor {
	before, _ := bind.Unbound(p.Env, p.Settings)
	return slices.DeleteFunc(slices.Clone(gpu.Vendors), func(v gpu.Vendor) bool { return v.HidesAll(before) })
}

// Node describes the machine as far as placing this process needs.
func (p Probe) Node() (bind.Node, error) {
	survey, err := p.survey(p.VendorsInSight(), siblings(root, p.Env, os.Getpid()))
	if err != nil {
		hostname, _ := HostID()
		return bind.Node{}, fmt.Errorf("on %s, %w", hostname, err)
	}
	node := p.describe(survey)
	before, _ := bind.Unbound(p.Env, p.Settings)
	if _, view := bind.Look(node.Units(), before, nil); view.Ambiguous != nil {
		err = p.AddCUDAOrder(&node)
	}
	return node, err
}

// describe puts a survey's GPUs in their place among the CPUs.
func (p Probe) describe(survey gpu.Survey) bind.Node {
	node := bind.Node{GPUs: survey.Cards, AllowedCPUs: Affinity()}
	node.Hostname, node.BootID = HostID()
	addTopology(root, &node)
	if p.Settings.NearNIC {
		AddNICs(&node)
	}
	node.MPS = len(node.GPUs) > 0 && p.mpsRuns()
	node.Shared = p.Settings.Claims != "" && !p.underScheduler()
	return node
}

// HostID tells machines apart. The host name alone is shared by machines made from one image, and gethostid by most.
func HostID() (hostname, bootID string) {
	hostname, _ = os.Hostname()
	return hostname, readLine(root, "proc/sys/kernel/random/boot_id")
}

// underScheduler tells whether Slurm, PBS, LSF, Flux, Grid Engine or PALS has set these CPUs aside for the job.
func (p Probe) underScheduler() bool {
	names := []string{"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "SGE_TASK_ID", "PALS_APID"}
	return slices.ContainsFunc(names, func(name string) bool { return p.Env[name] != "" })
}

// mpsRuns looks for the control daemon where the driver would. A daemon that died leaves its files behind.
func (p Probe) mpsRuns() bool {
	folder := cmp.Or(p.Env["CUDA_MPS_PIPE_DIRECTORY"], "/tmp/nvidia-mps")
	if !exists(filepath.Join(folder, "control")) {
		return false
	}
	pid, err := strconv.Atoi(readLine(os.DirFS(folder), "nvidia-cuda-mps-control.pid"))
	return err != nil || exists(fmt.Sprintf("/proc/%d", pid))
}

func readLine(files fs.FS, path string) string {
	text, _ := fs.ReadFile(files, path)
	return strings.TrimSpace(string(text))
}
