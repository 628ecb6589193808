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

// FramesOf takes addresses in this process.
func FramesOf(addresses []uintptr) (frames []Frame) {
	mappings, _ := os.ReadFile("/proc/self/maps")
	for _, address := range addresses {
		for line := range strings.Lines(string(mappings)) {
			var from, to, offset uint64
			var permissions string
			_, _ = fmt.Sscanf(line, "%x-%x %s %x", &from, &to, &permissions, &offset)
			if slash := strings.IndexByte(line, '/'); slash >= 0 && from <= uint64(address) && uint64(address) < to {
				frames = append(frames, Frame{strings.TrimSuffix(line[slash:], "\n"), uint64(address) - from + offset})
				break
			}
		}
	}
	return frames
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

// Finder reads each file and looks up each frame once. Its zero value is ready.
type Finder struct {
	files  map[string]*file
	places map[Frame]Place
}

type file struct {
	segments []elf.ProgHeader
	symbols  []elf.Symbol
	lines    *dwarf.Data
}

// ours are the starts of the names of the layers that are linked into the program.
var ours = []string{"mpi_", "pmpi_", "mpix_", "pmpix_", "ryk_", "__rankyoke_mod_", "_qmrankyokep"}

// Find gives the innermost frame that is not in one of our layers.
func (f *Finder) Find(frames []Frame) Place {
	if f.files == nil {
		f.files, f.places = map[string]*file{}, map[Frame]Place{}
	}
	for _, frame := range frames {
		place, known := f.places[frame]
		if !known {
			if f.files[frame.Path] == nil {
				f.files[frame.Path] = read(frame.Path)
			}
			place = f.files[frame.Path].find(frame.Offset - 1)
			f.places[frame] = place
		}
		if !place.isOurs() {
			return place
		}
	}
	return Place{}
}

// isOurs spares a function of the program's that merely starts as MPI's do, if its file shows that.
func (p Place) isOurs() bool {
	named := slices.ContainsFunc(ours, func(start string) bool { return strings.HasPrefix(strings.ToLower(p.Function), start) })
	return named && (p.File == "" || strings.HasSuffix(p.File, "_gen.c") || p.File == "rankyoke.f90")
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

func (f *file) find(offset uint64) (place Place) {
	i := slices.IndexFunc(f.segments, func(s elf.ProgHeader) bool { return s.Type == elf.PT_LOAD && offset-s.Off < s.Filesz })
	if i < 0 {
		return place
	}
	address := offset - f.segments[i].Off + f.segments[i].Vaddr
	if i := slices.IndexFunc(f.symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) == elf.STT_FUNC && address-s.Value < s.Size }); i >= 0 {
		place.Function = f.symbols[i].Name
	}
	if f.lines == nil {
		return place
	}
	if unit, err := f.lines.Reader().SeekPC(address); err == nil {
		if rows, _ := f.lines.LineReader(unit); rows != nil {
			place.File, place.Line = lineOf(rows, address)
		}
	}
	return place
}

// lineOf reads every row, because LineReader.SeekPC wants them in order, and gcc puts main in a section of its own.
func lineOf(rows *dwarf.LineReader, address uint64) (string, int) {
	previous := dwarf.LineEntry{EndSequence: true}
	for row := previous; rows.Next(&row) == nil; previous = row {
		if !previous.EndSequence && previous.File != nil && previous.Address <= address && address < row.Address {
			return filepath.Base(previous.File.Name), previous.Line
		}
	}
	return "", 0
}
