// Package source turns return addresses into the program's own file and line.
package source

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Frame is a return address in a form that another process can read.
type Frame struct {
	Path   string
	Offset uint64
}

// FramesOf takes addresses in this process. It leaves out those that lie in no file.
func FramesOf(addresses []uintptr) []Frame {
	// The process's own list is empty once its main thread has ended.
	return FramesIn("/proc/thread-self/maps", addresses)
}

// FramesIn is FramesOf for the process whose list of mappings is at a path.
func FramesIn(maps string, addresses []uintptr) []Frame {
	mappings, _ := os.ReadFile(maps)
	var frames []Frame
	for _, address := range addresses {
		if frame, found := frameIn(string(mappings), uint64(address)); found {
			frames = append(frames, frame)
		}
	}
	return frames
}

func frameIn(mappings string, address uint64) (Frame, bool) {
	for line := range strings.Lines(mappings) {
		slash := strings.IndexByte(line, '/')
		if slash < 0 {
			continue
		}
		var from, to, offset uint64
		var permissions string
		_, _ = fmt.Sscanf(line, "%x-%x %s %x", &from, &to, &permissions, &offset)
		if from <= address && address < to {
			return Frame{Path: strings.TrimSuffix(line[slash:], "\n"), Offset: address - from + offset}, true
		}
	}
	return Frame{}, false
}

// Place is where a call was made. Any part may be unknown.
type Place struct {
	Function, File string
	Line           int
}

// String is empty, or follows the name of a call.
func (p Place) String() string {
	switch {
	case p.File != "":
		return fmt.Sprintf(" at %s:%d", p.File, p.Line)
	case p.Function != "":
		return " from " + p.Function
	}
	return ""
}

// ourPrefixes start the names of the functions of our layers that are linked into the program.
var ourPrefixes = []string{"mpi_", "pmpi_", "mpix_", "pmpix_", "ryk_", "__rankyoke_mod_", "_qmrankyokep"}

// isOurs spares a function of the program's that merely starts as MPI's do, if its file shows that.
func (p Place) isOurs() bool {
	name := strings.ToLower(p.Function)
	named := slices.ContainsFunc(ourPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	return named && (p.File == "" || strings.HasSuffix(p.File, "_gen.c") || p.File == "rankyoke.f90")
}

// isFortranEntry tells whether the place is in one of the C functions that MPI's Fortran bindings call.
func (p Place) isFortranEntry() bool {
	return p.isOurs() && strings.Contains(p.Function, "mpi") && strings.HasSuffix(p.Function, "_")
}

// isInLayer tells whether the frame is in a library that stands in for a prebuilt program's MPI.
// Those keep frame pointers, and a package may have stripped their names.
func (f Frame) isInLayer() bool { return strings.Contains(f.Path, "/rankyoke/abi/") }

// Finder reads each file and looks up each frame once. Its zero value is ready.
type Finder struct {
	files  map[string]*file
	places map[Frame]Place
}

// Find gives the innermost frame that is not in one of our layers.
func (f *Finder) Find(frames []Frame) Place {
	for _, frame := range frames {
		place := f.placeOf(frame)
		if !place.isOurs() && !frame.isInLayer() {
			return place
		}
	}
	return Place{}
}

// FindByFramePointer is Find for frames that were read by following frame pointers.
// It looks beyond a frame only if that is known to keep one.
func (f *Finder) FindByFramePointer(frames []Frame) Place {
	if len(frames) > 1 && !frames[0].isInLayer() && !f.placeOf(frames[0]).isFortranEntry() {
		frames = frames[:1]
	}
	return f.Find(frames)
}

func (f *Finder) placeOf(frame Frame) Place {
	if place, known := f.places[frame]; known {
		return place
	}
	if f.files == nil {
		f.files = map[string]*file{}
		f.places = map[Frame]Place{}
	}
	if f.files[frame.Path] == nil {
		f.files[frame.Path] = read(frame.Path)
	}
	// A return address belongs to the instruction after the call, which may be on the next line.
	place := f.files[frame.Path].find(frame.Offset - 1)
	f.places[frame] = place
	return place
}

// file is what an executable or a library says of its code. One that cannot be read says nothing.
type file struct {
	segments []elf.ProgHeader
	symbols  []elf.Symbol
	lines    *dwarf.Data
}

func read(path string) *file {
	f := new(file)
	object, err := elf.Open(path)
	if err != nil {
		return f
	}
	defer func() { _ = object.Close() }()
	for _, segment := range object.Progs {
		f.segments = append(f.segments, segment.ProgHeader)
	}
	f.symbols, _ = object.Symbols()
	f.lines, _ = object.DWARF()
	return f
}

func (f *file) find(offset uint64) Place {
	for _, segment := range f.segments {
		if segment.Type == elf.PT_LOAD && offset-segment.Off < segment.Filesz {
			address := offset - segment.Off + segment.Vaddr
			name, line := f.lineAt(address)
			return Place{Function: f.functionAt(address), File: name, Line: line}
		}
	}
	return Place{}
}

func (f *file) functionAt(address uint64) string {
	for _, symbol := range f.symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && address-symbol.Value < symbol.Size {
			return symbol.Name
		}
	}
	return ""
}

// lineAt reads every row, because LineReader.SeekPC wants them in order, and gcc puts main in a section of its own.
func (f *file) lineAt(address uint64) (name string, line int) {
	if f.lines == nil {
		return "", 0
	}
	unit, err := f.lines.Reader().SeekPC(address)
	if err != nil {
		return "", 0
	}
	rows, _ := f.lines.LineReader(unit)
	if rows == nil {
		return "", 0
	}
	previous := dwarf.LineEntry{EndSequence: true}
	for {
		var row dwarf.LineEntry
		if err := rows.Next(&row); err != nil {
			return "", 0
		}
		covers := !previous.EndSequence && previous.Address <= address && address < row.Address
		if covers && previous.File != nil {
			return filepath.Base(previous.File.Name), previous.Line
		}
		previous = row
	}
}
