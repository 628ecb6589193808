// Package machine gathers the facts about this machine that package bind decides on.
package machine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/gpu/nvml"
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

// Survey asks NVML, and gives up after RYK_PROBE_TIMEOUT. A machine with no driver has an empty survey.
func (p Probe) Survey() (nvml.Survey, error) { return p.survey(func(int) bool { return false }) }

func (p Probe) survey(ours func(pid int) bool) (nvml.Survey, error) {
	type answer struct {
		survey nvml.Survey
		err    error
	}
	answers := make(chan answer, 1)
	go func() {
		survey, err := nvml.Read(ours)
		answers <- answer{survey, err}
	}()
	select {
	case a := <-answers:
		if errors.Is(a.err, nvml.ErrNoLibrary) && unix.Access("/dev/nvidiactl", unix.F_OK) == nil {
			return a.survey, fault.New(abi.ErrOther, "the NVIDIA kernel driver is loaded, but %v", a.err).
				Fix("install the driver's utilities, or give the container the utility capability; %s", nvml.WithoutGPUs)
		}
		if errors.Is(a.err, nvml.ErrNoLibrary) || errors.Is(a.err, nvml.ErrNoDriver) {
			return a.survey, nil
		}
		return a.survey, a.err
	case <-time.After(p.Settings.ProbeTimeout):
		return nvml.Survey{}, p.silent()
	}
}

func (p Probe) silent() error {
	return fault.New(abi.ErrOther, "the NVIDIA driver did not answer within %v", p.Settings.ProbeTimeout).
		Fix("see whether nvidia-smi hangs too, and tell the administrator; raise RYK_PROBE_TIMEOUT if it is only slow; %s", nvml.WithoutGPUs)
}

// Node describes the machine as far as placing this process needs. If its mask is empty, the driver is left alone.
func (p Probe) Node() (bind.Node, error) {
	before, _ := bind.Unbound(p.Env, p.Settings)
	var survey nvml.Survey
	var err error
	if bind.Needs(before) != bind.NeedsNothing {
		if survey, err = p.survey(siblings(root, p.Env, os.Getpid())); err != nil {
			hostname, _ := HostID()
			return bind.Node{}, fmt.Errorf("on %s, %w", hostname, err)
		}
	}
	node := p.Describe(survey)
	if bind.Visible(node.Units(), before).Ambiguous {
		err = p.AddCUDAOrder(&node)
	}
	return node, err
}

// Describe puts a survey's GPUs in their place among the CPUs.
func (p Probe) Describe(survey nvml.Survey) bind.Node {
	node := bind.Node{GPUs: append([]bind.GPU{}, survey.GPUs...), AllowedCPUs: Affinity()}
	node.Hostname, node.BootID = HostID()
	addTopology(root, &node)
	node.MPS = len(node.GPUs) > 0 && p.mpsRuns()
	return node
}

// HostID tells machines apart. The host name alone is shared by machines made from one image, and gethostid by most.
func HostID() (hostname, bootID string) {
	hostname, _ = os.Hostname()
	return hostname, readLine(root, "proc/sys/kernel/random/boot_id")
}

// OpenDevices lists the GPU device files that this process may use. Ranks that differ in it see different GPUs.
func OpenDevices() []string {
	paths, _ := filepath.Glob("/dev/nvidia[0-9]*")
	return slices.DeleteFunc(paths, func(path string) bool { return unix.Access(path, unix.R_OK) != nil })
}

// AddCUDAOrder asks the driver how it numbers mixed GPUs. A child asks, because asking fixes the mask for good.
func (p Probe) AddCUDAOrder(node *bind.Node) error {
	if bind.Visible(node.Units(), nil).CUDA != nil {
		return nil
	}
	env := p.Env.With(nil)
	delete(env, bind.MaskVar)
	delete(env, bind.OrderVar)
	devices, err := p.CUDADevices(env)
	if err != nil {
		return err
	}
	for _, unit := range slices.Backward(node.Units()) {
		if ordinal := cuda.Ordinal(devices, unit.UUID); ordinal >= 0 || unit.GPU.CUDAOrdinal == nil {
			// What the driver does not list comes last.
			if ordinal < 0 {
				ordinal = len(devices)
			}
			unit.GPU.CUDAOrdinal = &ordinal
		}
	}
	return nil
}

// CUDADevices is cuda.Devices in a child with this environment.
func (p Probe) CUDADevices(env config.Env) ([]string, error) {
	limit, cancel := context.WithTimeout(context.Background(), p.Settings.ProbeTimeout)
	defer cancel()
	child := exec.CommandContext(limit, p.Command, "probe", "cuda")
	var complaint strings.Builder
	child.Env, child.Stderr, child.WaitDelay = env.Entries(), &complaint, time.Second
	output, err := child.Output()
	switch {
	case limit.Err() != nil:
		return nil, p.silent()
	case err != nil && !errors.Is(err, unix.ECHILD): // a host that ignores SIGCHLD leaves no status to collect
		cause, _, _ := strings.Cut(strings.TrimPrefix(complaint.String(), "rankyoke: error: "), "\n")
		return nil, fault.New(abi.ErrOther, "%s could not list the CUDA devices (%v) %s", p.Command, err, cause).
			Fix("see that libcuda.so.1 matches the kernel driver, or name the GPUs by UUID in %s", bind.MaskVar)
	}
	return strings.Fields(string(output)), nil
}

// mpsRuns looks for the control daemon where the driver would. A daemon that died leaves its files behind.
func (p Probe) mpsRuns() bool {
	folder := p.Env["CUDA_MPS_PIPE_DIRECTORY"]
	if folder == "" {
		folder = "/tmp/nvidia-mps"
	}
	if unix.Access(filepath.Join(folder, "control"), unix.F_OK) != nil {
		return false
	}
	pid, err := strconv.Atoi(readLine(os.DirFS(folder), "nvidia-cuda-mps-control.pid"))
	return err != nil || unix.Access(fmt.Sprintf("/proc/%d", pid), unix.F_OK) == nil
}

// PlaceSelf places this process from its own environment, waiting for nobody.
func (p Probe) PlaceSelf() (*bind.Plan, error) {
	node, err := p.Node()
	if err != nil {
		return nil, err
	}
	rank := bind.Rank{Env: p.Env}
	if node.AllowedCPUs = permittedCPUs(); len(Affinity()) < len(node.AllowedCPUs) {
		rank.CPUs = Affinity()
	}
	return bind.PlaceEarly(&bind.Job{Nodes: []bind.Node{node}, Ranks: []bind.Rank{rank}})
}

func readLine(files fs.FS, path string) string {
	text, _ := fs.ReadFile(files, path)
	return strings.TrimSpace(string(text))
}
