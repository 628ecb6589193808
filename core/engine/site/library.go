package site

import (
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/place/choice"
)

// Library is an MPI in this process. We reach it by its PMPI_ names, which no profiler and no layer of ours replaces.
type Library struct {
	Path string
	adapter
	entries [functions]int
	// queryCUDA is its MPIX_Query_cuda_support, or 0.
	queryCUDA int
}

// adapter is all that differs between ABIs.
type adapter struct {
	Family choice.Family
	// wide handles are pointers, and others are 32 bits.
	wide bool

	world, self, commNull, infoNull, errorsReturn int
	// types and ops are by our own handles. Only those that every MPI reduces rightly are here.
	types map[abi.Datatype]int
	ops   map[abi.Op]int

	anySource, anyTag, inPlace, splitShared int
	tagLimitKey, programKey, truncated      int
	// threadLevels are from single to multiple.
	threadLevels [4]int

	// envelope is where a status has the source, which the tag follows.
	envelope int
	// bytes reads a status's length. It is nil where the layout is private.
	bytes func(*status) int
	// fromFortran is the function that converts a Fortran communicator, or 0 if it is the same number.
	fromFortran int
}

// status is as large as any ABI's.
type status struct {
	_     [0]int64
	words [8]int32
}

// Loaded finds the MPI that the program has linked or opened, or returns nil.
func Loaded() (*Library, error) {
	if symbol(0, "PMPI_Init") != 0 {
		return adapt(0)
	}
	for _, name := range choice.Sonames() {
		if handle, err := open(name, true); err == nil {
			return adapt(handle)
		}
	}
	return nil, nil
}

// Load opens the first of some libraries that can be opened.
func Load(c choice.Choice) (*Library, error) {
	var problems []string
	for _, path := range c.Libraries {
		handle, err := open(path, false)
		if err == nil {
			return adapt(handle)
		}
		problems = append(problems, err.Error())
	}
	return nil, fault.New(abi.ErrOther, "the site's MPI is needed, because %s, but none can be loaded:\n%s", c.Reason, strings.Join(problems, "\n")).
		Fix("load the site's MPI module, or set RYK_MPI_LIBRARY to its libmpi.so on every node; on one node, use rankyoke run")
}

// Is tells whether a name stands for this library.
func (l *Library) Is(name string) bool {
	_, err := open(name, true)
	return err == nil
}

func adapt(handle int) (*Library, error) {
	find := func(name string) int { return symbol(handle, name) }
	l := &Library{queryCUDA: find("MPIX_Query_cuda_support")}
	for f, name := range functionNames {
		if l.entries[f] = find("PMPI_" + name); l.entries[f] == 0 {
			return nil, fault.New(abi.ErrOther, "the MPI library has no PMPI_%s", name).
				Fix("use the C library, libmpi.so or libmpich.so, of an MPI that has version 3 of the standard")
		}
	}
	switch l.Path = fileOf(l.entries[initThread]); {
	case hasStandardABI(find("PMPI_Abi_get_version")):
		l.adapter = standardABI(find)
	case find("ompi_mpi_comm_world") != 0:
		l.adapter = openMPI(find)
	default:
		l.adapter = mpich()
	}
	return l, nil
}

// flag asks a question that may be asked at any time.
func (l *Library) flag(question function) bool {
	invoke(l.entries[question], &arguments{at(&answers[0])})
	return answers[0] != 0
}

// answers is memory that does not move, for the calls that are made before there is an engine.
var answers [2]int32

// Initialized tells whether the program, or we, have called its MPI_Init.
func (l *Library) Initialized() bool { return l.flag(initialized) }

// Finalized tells whether it can no longer be used.
func (l *Library) Finalized() bool { return l.flag(finalized) }

// handle drops the bits that a 32-bit handle does not have.
func (l *Library) handle(value int) int {
	if l.wide {
		return value
	}
	return int(uint32(value))
}
