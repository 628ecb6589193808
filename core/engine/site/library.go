package site

import (
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/mpiabi"
)

// Library is an MPI in this process. We reach it by its PMPI_ names, which no profiler replaces.
type Library struct {
	Path string
	// ABI also gives its constants by name, such as AnySource or LockShared.
	*mpiabi.ABI
	// entries holds the address of each function.
	entries []int
	// objects holds its predefined handles, by ours.
	objects map[uintptr]int
	// loaded is what dlopen gave for it, or 0 if the program has linked it.
	loaded int
}

// status is as large as any ABI's.
type status struct {
	_     [0]int64
	words [8]int32
}

// Loaded finds the MPI that the program has linked or opened, or returns nil.
func Loaded() (*Library, error) {
	if symbol(0, "PMPI_Initialized") != 0 {
		return describeLibrary(0)
	}
	for _, family := range mpiabi.All() {
		for _, name := range family.Sonames {
			if loaded, err := openIfLoaded(name); err == nil {
				return describeLibrary(loaded)
			}
		}
	}
	return nil, nil
}

// Load opens the first of some libraries that can be opened. The reason says why one is needed.
func Load(paths []string, reason string) (*Library, error) {
	var problems []string
	for _, path := range paths {
		loaded, err := open(path)
		if err == nil {
			return describeLibrary(loaded)
		}
		problems = append(problems, err.Error())
	}
	return nil, fault.New(abi.ErrOther, "the site's MPI is needed, because %s, but none can be loaded:\n%s",
		reason, strings.Join(problems, "\n")).
		Fix("load the site's MPI module, or set RYK_MPI_LIBRARY to its libmpi.so on every node; " +
			"on one node, use rankyoke run")
}

// Is tells whether a name stands for this library.
func (l *Library) Is(name string) bool {
	_, err := openIfLoaded(name)
	return err == nil
}

func describeLibrary(loaded int) (*Library, error) {
	l := &Library{loaded: loaded, objects: map[uintptr]int{}}
	for _, name := range functionNames {
		entry := l.find("PMPI_" + name)
		if entry == 0 {
			return nil, fault.New(abi.ErrOther, "the MPI library has no PMPI_%s", name).
				Fix("use the C library, libmpi.so or libmpich.so, of an MPI that has version 3 of the standard")
		}
		l.entries = append(l.entries, entry)
	}
	l.Path = fileOf(l.entries[initialized])
	l.ABI = l.detectABI()
	for _, object := range l.Objects {
		if object.Symbol != "" {
			object.Value = l.find(object.Symbol)
		}
		l.objects[object.Ours] = object.Value
	}
	return l, nil
}

// find gives the address of one of its symbols, or 0.
func (l *Library) find(name string) int { return symbol(l.loaded, name) }

func (l *Library) detectABI() *mpiabi.ABI {
	// A library with another ABI may have this function too, and answer -1.
	if getVersion := l.find("PMPI_Abi_get_version"); getVersion != 0 {
		invoke(getVersion, &arguments{at(&answers[0]), at(&answers[1])})
		if answers[0] >= 1 {
			return mpiabi.Standard
		}
	}
	if l.find("ompi_mpi_comm_world") != 0 {
		return mpiabi.OpenMPI
	}
	return mpiabi.MPICH
}

// theirs gives the library's handle for one of our predefined ones. It is 0 if the ABI has none.
// An older release may also lack a type that a newer one of its ABI has added, such as MPI_LOGICAL1.
func theirs[H ~uintptr](l *Library, ours H) int { return l.objects[uintptr(ours)] }

// answers is memory that does not move, for the calls that are made before there is an engine.
var answers [2]int32

// flag asks a question that may be asked at any time.
func (l *Library) flag(question function) bool {
	invoke(l.entries[question], &arguments{at(&answers[0])})
	return answers[0] != 0
}

// Initialized tells whether the program, or we, have called its MPI_Init.
func (l *Library) Initialized() bool { return l.flag(initialized) }

// Finalized tells whether it can no longer be used.
func (l *Library) Finalized() bool { return l.flag(finalized) }

// handle drops the bits that a 32-bit handle does not have.
func (l *Library) handle(value int) int {
	if l.IntHandles {
		return int(uint32(value))
	}
	return value
}

// commFromFortran converts the INTEGER that stands for a communicator.
func (l *Library) commFromFortran(value int) int {
	switch l.ABI {
	case mpiabi.OpenMPI:
		return invoke(l.find("PMPI_Comm_f2c"), &arguments{value})
	case mpiabi.Standard:
		return invoke(l.find("PMPI_Comm_fromint"), &arguments{value})
	}
	return value
}

// threadLevels lists an ABI's values from single to multiple.
func threadLevels(a *mpiabi.ABI) []int {
	return []int{a.ThreadSingle, a.ThreadFunneled, a.ThreadSerialized, a.ThreadMultiple}
}
