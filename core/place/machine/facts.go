package machine

import (
	"cmp"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"rankyoke/core/gpu/cuda"
	"rankyoke/core/place/diagnose"
)

// Facts looks at everything that rankyoke doctor reports on. What fails is a fact too.
func (p Probe) Facts() diagnose.Facts {
	survey, err := p.Survey()
	facts := diagnose.Facts{
		Env: p.Env, Node: p.Describe(survey), Driver: survey.Driver, CUDA: survey.CUDA, DriverFault: err, Cards: countCards(root),
		UsableCPUs: UsableCPUs(), AddressSpace: limit(unix.RLIMIT_AS).Cur, FileSize: limit(unix.RLIMIT_FSIZE).Cur, OpenFiles: limit(unix.RLIMIT_NOFILE).Max,
	}
	facts.PtraceScope, _ = strconv.Atoi(readLine(root, "proc/sys/kernel/yama/ptrace_scope"))
	if err != nil || len(survey.GPUs) == 0 {
		return facts
	}
	devices, err := p.CUDADevices(p.Env)
	facts.CUDASees, facts.CUDAFault = devices, cmp.Or(err, p.AddCUDAOrder(&facts.Node))
	for _, unit := range facts.Node.Units() {
		if ordinal := cuda.Ordinal(devices, unit.UUID); ordinal >= 0 {
			facts.CUDASees[ordinal] = unit.UUID
		}
	}
	return facts
}

func limit(resource int) (l unix.Rlimit) {
	_ = unix.Getrlimit(resource, &l)
	return l
}

func countCards(files fs.FS) (cards int) {
	const nvidia, displayClass = "0x10de", "0x03"
	vendors, _ := fs.Glob(files, "sys/bus/pci/devices/*/vendor")
	for _, vendor := range vendors {
		if readLine(files, vendor) == nvidia && strings.HasPrefix(readLine(files, path.Join(path.Dir(vendor), "class")), displayClass) {
			cards++
		}
	}
	return cards
}
