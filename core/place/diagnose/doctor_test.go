package diagnose

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/choice"
)

const cardUUID = "GPU-a0ddeaa6-0000-4000-8000-000000000000"

func healthyMachine() Facts {
	cpus := cpuset.Set{0, 1, 2, 3}
	card := gpu.Card{UUID: cardUUID, Name: "Tesla K40c", PCI: "0000:10:00.0", CC: "3.5"}
	return Facts{
		Env:          config.Env{},
		Node:         bind.Node{NUMA: map[int]cpuset.Set{0: cpus}, AllowedCPUs: cpus, GPUs: []gpu.Card{card}},
		Drivers:      map[gpu.Vendor]string{gpu.NVIDIA: "550.54"},
		Cards:        1,
		CUDASees:     []string{cardUUID},
		UsableCPUs:   len(cpus),
		AddressSpace: Unlimited,
		FileSize:     Unlimited,
		OpenFiles:    1024,
		Engine:       choice.Choice{Reason: "this process is the only rank"},
		MPI:          "libmpi.so.40",
	}
}

func concerns(facts Facts) []Finding {
	return slices.DeleteFunc(Examine(facts), func(f Finding) bool { return f.Level == Fine })
}

func TestAHealthyMachineRaisesNoConcern(t *testing.T) {
	assert.Empty(t, concerns(healthyMachine()))

	withoutMPI := healthyMachine()
	withoutMPI.MPIFault = fault.New(abi.ErrOther, "none can be loaded")
	assert.Empty(t, concerns(withoutMPI), "one machine needs no MPI")
}

func TestEachFaultIsFoundOnceWithARemedy(t *testing.T) {
	broken := fault.New(abi.ErrOther, "it is broken").Fix("mend it")
	for _, c := range []struct {
		spoil        func(*Facts)
		level        Level
		topic, words string
	}{
		{spoil: func(f *Facts) { f.DriverFault = broken }, level: Problem, topic: "driver", words: "it is broken"},
		{spoil: func(f *Facts) { f.Drivers = nil }, level: Note, topic: "driver", words: "bus has 1 NVIDIA GPU"},
		{spoil: func(f *Facts) { f.Node.GPUs[0].Mode = gpu.Exclusive }, level: Note, topic: "GPU", words: "exclusive"},
		{spoil: func(f *Facts) { f.CUDAFault = broken }, level: Problem, topic: "CUDA", words: "it is broken"},
		{spoil: func(f *Facts) { f.CUDASees = nil }, level: Problem, topic: "CUDA", words: "the driver sees []"},
		{spoil: func(f *Facts) { f.Env["RYK_SELCT"] = "x" }, level: Note, topic: "settings", words: "is RYK_SELECT"},
		{spoil: func(f *Facts) { f.Env["RYK_STALL"] = "soon" }, level: Problem, topic: "settings", words: `"soon"`},
		{spoil: func(f *Facts) { f.Env["RYK_SELECT"] = "name=H100" }, level: Problem, topic: "settings", words: "H100"},
		{spoil: func(f *Facts) { f.EngineFault = broken }, level: Problem, topic: "engine", words: "it is broken"},
		{spoil: func(f *Facts) { f.AddressSpace = 1 << 30 }, level: Problem, topic: "limits", words: "address space"},
		{spoil: func(f *Facts) { f.FileSize = 1 << 20 }, level: Note, topic: "limits", words: "files are limited"},
		{spoil: func(f *Facts) { f.OpenFiles = 20 }, level: Note, topic: "limits", words: "20 open files"},
		{spoil: func(f *Facts) { f.UsableCPUs = 2 }, level: Note, topic: "limits", words: "2 CPUs out of 4"},
		{spoil: func(f *Facts) { f.PtraceScope = 2 }, level: Note, topic: "limits", words: "copied twice"},
		{level: Problem, topic: "engine", words: "it is broken", spoil: func(f *Facts) {
			f.Engine.Site = true
			f.MPIFault = broken
		}},
		{level: Note, topic: "mask", words: "hides every GPU", spoil: func(f *Facts) {
			f.Env[gpu.CUDAMask] = ""
			f.CUDASees = nil
		}},
	} {
		facts := healthyMachine()
		c.spoil(&facts)
		found := concerns(facts)
		require.Len(t, found, 1, c.words)
		assert.Equal(t, c.level, found[0].Level, c.words)
		assert.Equal(t, c.topic, found[0].Topic, c.words)
		assert.Contains(t, found[0].State, c.words)
		assert.NotEmpty(t, found[0].Remedy, c.words)
	}
}

func TestAReportKeepsItsColumns(t *testing.T) {
	report := Report([]Finding{{Level: Problem, Topic: "engine", State: "one\ntwo", Remedy: "three"}})
	assert.Equal(t, "problem engine    one\n                  two\n                  remedy: three\n", report)
}
