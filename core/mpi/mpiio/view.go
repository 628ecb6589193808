package mpiio

import (
	"sort"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// View is the bytes of a file that a rank sees: those of Filetype, laid end to end from Displacement.
// A position counts those bytes alone, and an offset counts all of the file's.
type View struct {
	Displacement    int
	Etype, Filetype *datatype.Type
	// runs is how many pieces a Filetype has, or 0 if the view has no gaps.
	runs int
	// rising says that a later position always has a higher offset.
	rising bool
}

// NewView checks the arguments.
func NewView(displacement int, etype, filetype *datatype.Type, writable bool) (View, error) {
	v := View{Displacement: displacement, Etype: etype, Filetype: filetype}
	if etype.Size == 0 || filetype.Size%etype.Size != 0 || filetype.Size > 0 && filetype.Extent <= 0 {
		return v, fault.New(abi.ErrType, "filetype has %d bytes and an extent of %d, and etype has %d bytes", filetype.Size, filetype.Extent, etype.Size).
			Fix("build filetype from whole etypes")
	}
	start, end, falls, overlaps := 0, 0, false, false
	filetype.Walk(0, filetype.Size, func(s datatype.Strip) {
		falls = falls || s.At < start || s.Count > 1 && s.Stride < 0
		overlaps = overlaps || s.At < end || s.Count > 1 && s.Stride < s.Size
		start = s.At + (s.Count-1)*s.Stride
		v.runs, end = v.runs+s.Count, start+s.Size
	})
	if falls || overlaps && writable {
		return v, fault.New(abi.ErrIo, "the displacements of filetype are negative, fall or overlap").
			Fix("sort them, and put the data in that order with the buffer's datatype; only a read-only file may have overlaps")
	}
	lower, _ := filetype.TrueBounds()
	if v.rising = !overlaps && end <= lower+filetype.Extent; v.runs == 1 && filetype.Extent == filetype.Size {
		v.runs = 0
	}
	return v, checkOffset("disp", displacement, 1)
}

// walk visits the offsets of n bytes.
func (v *View) walk(position, n int, visit func(datatype.Strip)) {
	v.Filetype.Walk(position, n, func(s datatype.Strip) {
		s.At += v.Displacement
		visit(s)
	})
}

// Locate turns a position into an offset.
func (v *View) Locate(position int) int {
	offset := v.Displacement
	v.walk(position, min(v.Filetype.Size, 1), func(s datatype.Strip) { offset = s.At })
	return offset
}

// below is how many of the n bytes from a position lie below an offset, in a view that rises.
func (v *View) below(offset, position, n int) int {
	if n == 0 || v.Locate(position) >= offset {
		return 0
	}
	return sort.Search(n, func(i int) bool { return v.Locate(position+i) >= offset })
}

// end is the position of the first etype that a file of some size does not reach.
func (v *View) end(size int) int {
	if v.Filetype.Size == 0 {
		return 0
	}
	bytes := v.below(size, 0, (size/v.Filetype.Extent+1)*v.Filetype.Size)
	return (bytes + v.Etype.Size - 1) / v.Etype.Size * v.Etype.Size
}

// pieces is about how many system calls n bytes would take.
func (v *View) pieces(n int) int {
	if n == 0 || v.runs == 0 {
		return min(n, 1)
	}
	return 1 + n/(v.Filetype.Size/v.runs)
}
