package wrapper

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rankyoke/core/base/lazy"
)

// source is a file that the compiler will read.
type source struct {
	path string
	text string
}

// maxSourceBytes is the size above which a file is taken to be data, and is not read.
const maxSourceBytes = 32 << 20

// readText gives nothing for what cannot be read, which the compiler will report. It leaves a pipe to the compiler.
func readText(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceBytes {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}

// inclusion is C's directive or Fortran's line.
var inclusion = lazy.Regexp(`(?i)^#?\s*include\s*["'<]([^"'>]+)`)

// ourHeaders are not read: they name everything that the wrappers look for.
var ourHeaders = []string{"mpi.h", "mpif.h", "rankyoke.h"}

var fortranFile = lazy.Regexp(`(?i)\.(f|for|ftn|fpp|f77|f90|f95|f03|f08|f18)$`)

// fortranSources reads a command's Fortran as the compiler will see it, after the preprocessor.
func (call invocation) fortranSources() []source {
	words := call.words()
	flags := slices.Concat([]string{"-E", "-cpp"}, prefixed("-D", valuesOf(words, "-D")),
		prefixed("-U", valuesOf(words, "-U")), prefixed("-I", valuesOf(words, "-I")))
	return readSources(words, fortranFile(), func(path string) string {
		text := readText(path)
		if !fortranFile().MatchString(path) || !strings.Contains(text, "#") {
			return text
		}
		expanded, err := exec.Command(call.compiler[0], append(flags, path)...).Output()
		if err != nil {
			// A header is missing, such as our own mpif.h, so every branch must count.
			return text
		}
		return string(expanded)
	})
}

// readSources reads the files among a command's words whose names match, and all that they include.
// It follows every inclusion that read leaves in a text, whatever the conditions around it.
func readSources(words []string, names *regexp.Regexp, read func(path string) string) []source {
	var sources []source
	seen := map[string]bool{}
	// add reports whether the file exists.
	add := func(path string) bool {
		if seen[path] {
			return true
		}
		text := read(path)
		if text == "" {
			return false
		}
		seen[path] = true
		sources = append(sources, source{path: path, text: text})
		return true
	}
	for _, word := range words {
		if names.MatchString(word) {
			add(filepath.Clean(word))
		}
	}
	folders := includeFolders(words)
	for next := 0; next < len(sources); next++ {
		places := append([]string{filepath.Dir(sources[next].path), ""}, folders...)
		for _, name := range sources[next].includes() {
			if slices.Contains(ourHeaders, filepath.Base(name)) {
				continue
			}
			for _, folder := range places {
				if add(filepath.Join(folder, name)) {
					break
				}
			}
		}
	}
	return sources
}

// includes lists the files that the source names.
func (s source) includes() (names []string) {
	for line := range strings.Lines(s.text) {
		line = strings.TrimSpace(line)
		// Testing the first letter spares the regular expression nearly every line.
		if line == "" || !strings.ContainsAny(line[:1], "#iI") {
			continue
		}
		if match := inclusion().FindStringSubmatch(line); match != nil {
			names = append(names, match[1])
		}
	}
	return names
}

// valuesOf lists what follows each use of a flag, in the same word or the next.
func valuesOf(words []string, flag string) (values []string) {
	for i, word := range words {
		value, found := strings.CutPrefix(word, flag)
		if found && value == "" && i+1 < len(words) {
			value = words[i+1]
		}
		if found {
			values = append(values, value)
		}
	}
	return values
}

func includeFolders(words []string) []string {
	return slices.Concat(
		valuesOf(words, "-iquote"),
		valuesOf(words, "-I"),
		valuesOf(words, "-isystem"),
		filepath.SplitList(os.Getenv("CPATH")),
		filepath.SplitList(os.Getenv("C_INCLUDE_PATH")),
		[]string{"/usr/local/include", "/usr/include"},
	)
}
