package machine

import (
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"rankyoke/core/gpu"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/place/diagnose"
)

// Facts looks at everything that rankyoke doctor reports on. What fails is a fact too.
func (p Probe) Facts() diagnose.Facts {
	survey, err := p.Survey()
	facts := diagnose.Facts{
		Env:          p.Env,
		Node:         p.describe(survey),
		Drivers:      survey.Drivers,
		DriverFault:  err,
		Cards:        countCards(root),
		UsableCPUs:   UsableCPUs(),
		AddressSpace: limit(unix.RLIMIT_AS).Cur,
		FileSize:     limit(unix.RLIMIT_FSIZE).Cur,
		OpenFiles:    limit(unix.RLIMIT_NOFILE).Max,
	}
	facts.PtraceScope, _ = strconv.Atoi(readLine(root, "proc/sys/kernel/yama/ptrace_scope"))
	p.MarkBusy(&facts.Node)
	units := gpu.Of(gpu.NVIDIA, facts.Node.Units())
	if err != nil || len(units) == 0 {
		return facts
	}
	devices, err := p.cudaDevices(p.Env)
	orderErr := p.AddCUDAOrder(&facts.Node)
	facts.CUDAFault = cmp.Or(err, orderErr)
	facts.CUDASees = slices.Clone(devices)
	for _, unit := range units {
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

// countCards counts NVIDIA's GPUs on the PCI bus, with or without a driver.
func countCards(files fs.FS) (cards int) {
	const nvidia, displayClass = "0x10de", "0x03"
	devices, _ := fs.Glob(files, "sys/bus/pci/devices/*")
	for _, device := range devices {
		isDisplay := strings.HasPrefix(readLine(files, device+"/class"), displayClass)
		if isDisplay && readLine(files, device+"/vendor") == nvidia {
			cards++
		}
	}
	return cards
}
