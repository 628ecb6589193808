package mpiio

import (
	"sort"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// These are the representations of data in a file. Internal is the same as Native.
const (
	Native     = "native"
	Internal   = "internal"
	External32 = "external32"
)

// ViewArguments is a view as the program gives it.
type ViewArguments struct {
	Displacement    int
	Etype, Filetype *datatype.Type
	Representation  string
}

// IsExternal tells whether data is converted on its way to and from the file.
func (v *ViewArguments) IsExternal() bool { return v.Representation == External32 }

// InFile is a type as it lies in the file.
func (v *ViewArguments) InFile(t *datatype.Type) *datatype.Type {
	if v.IsExternal() {
		return t.External()
	}
	return t
}

// View is the bytes of a file that a rank sees: those of Filetype, laid end to end from Displacement.
// A position counts those bytes alone, and an offset counts all of the file's.
type View struct {
	ViewArguments
	// tile is Filetype as it lies in the file, and unit is the size of Etype there.
	tile *datatype.Type
	unit int
	// runs is how many pieces a tile has, or 0 if the view has no gaps.
	runs int
	// rising says that a later position always has a higher offset.
	rising bool
}

// defaultView is every byte of the file.
func defaultView() View {
	view, _ := newView(ViewArguments{Etype: datatype.Byte, Filetype: datatype.Byte, Representation: Native}, true)
	return view
}

func newView(given ViewArguments, writable bool) (View, error) {
	v := View{ViewArguments: given, tile: given.InFile(given.Filetype), unit: given.InFile(given.Etype).Size}
	if v.unit == 0 || v.tile.Size%v.unit != 0 || !v.isEmpty() && v.tile.Extent <= 0 {
		const cause = "filetype has %d bytes and an extent of %d, and etype has %d bytes"
		return v, fault.New(abi.ErrType, cause, v.tile.Size, v.tile.Extent, v.unit).
			Fix("build filetype from whole etypes")
	}
	pieces := surveyPieces(v.tile)
	if pieces.fall || pieces.overlap && writable {
		return v, fault.New(abi.ErrIo, "the displacements of filetype are negative, fall or overlap").
			Fix("sort them, and put the data in that order with the buffer's datatype; " +
				"only a read-only file may have overlaps")
	}
	lower, _ := v.tile.TrueBounds()
	v.rising = !pieces.overlap && pieces.end <= lower+v.tile.Extent
	if pieces.count > 1 || v.tile.Extent != v.tile.Size {
		v.runs = pieces.count
	}
	return v, checkOffset("disp", v.Displacement, 1)
}

// survey is what the pieces of a filetype are like.
type survey struct {
	count int
	// start and end are those of the last piece.
	start, end    int
	fall, overlap bool
}

func surveyPieces(tile *datatype.Type) (found survey) {
	tile.Walk(0, tile.Size, func(s datatype.Strip) {
		several := s.Count > 1
		found.fall = found.fall || s.At < found.start || several && s.Stride < 0
		found.overlap = found.overlap || s.At < found.end || several && s.Stride < s.Size
		found.count += s.Count
		found.start = s.LastRun()
		found.end = found.start + s.Size
	})
	return found
}

func (v *View) isEmpty() bool { return v.tile.Size == 0 }

// checkRange refuses n bytes at an offset in etypes if they would lie beyond any file's end.
func (v *View) checkRange(offset, n int) error {
	err := checkOffset("offset", offset, v.unit)
	if err != nil || v.isEmpty() {
		return err
	}
	tiles := (offset*v.unit + n) / v.tile.Size
	if tiles > datatype.MaxBytes/v.tile.Extent {
		return fault.New(abi.ErrArg, "%d bytes at offset %d would lie beyond byte %d", n, offset, datatype.MaxBytes).
			Fix("count the offset in etypes, and check the extent of filetype")
	}
	return nil
}

// walk visits the offsets of n bytes.
func (v *View) walk(position, n int, visit func(datatype.Strip)) {
	v.tile.Walk(position, n, func(s datatype.Strip) {
		s.At += v.Displacement
		visit(s)
	})
}

// strips lists the offsets of n bytes.
func (v *View) strips(position, n int) (all []datatype.Strip) {
	v.walk(position, n, func(s datatype.Strip) { all = append(all, s) })
	return all
}

// locate turns a position into an offset.
func (v *View) locate(position int) int {
	offset := v.Displacement
	if !v.isEmpty() {
		v.walk(position, 1, func(s datatype.Strip) { offset = s.At })
	}
	return offset
}

// reach is a part of the file that holds the n bytes from a position, where n is not 0.
func (v *View) reach(position, n int) span {
	if v.rising {
		return span{from: v.locate(position), to: v.locate(position+n-1) + 1}
	}
	tiles := (position+n-1)/v.tile.Size + 1
	from, to := v.tile.Span(tiles)
	return span{from: v.Displacement + from, to: v.Displacement + to}
}

// below is how many of the n bytes from a position lie below an offset, in a view that rises.
func (v *View) below(offset, position, n int) int {
	if n == 0 || v.locate(position) >= offset {
		return 0
	}
	return sort.Search(n, func(i int) bool { return v.locate(position+i) >= offset })
}

// end is the position of the first etype that a file of some size does not reach.
func (v *View) end(size int) int {
	if v.isEmpty() {
		return 0
	}
	bytes := v.below(size, 0, (size/v.tile.Extent+1)*v.tile.Size)
	return (bytes + v.unit - 1) / v.unit * v.unit
}

// pieces is about how many system calls n bytes would take.
func (v *View) pieces(n int) int {
	if n == 0 || v.runs == 0 {
		return min(n, 1)
	}
	return 1 + n/(v.tile.Size/v.runs)
}

// hasSmallPieces tells whether the view rises, in pieces that are small and whose starts are within a distance.
func (v *View) hasSmallPieces(distance int) bool {
	return v.rising && v.runs > 0 && v.tile.Size/v.runs <= smallPiece && v.tile.Extent/v.runs <= distance
}
