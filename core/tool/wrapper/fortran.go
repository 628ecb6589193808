package wrapper

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

var gfortranRelease = regexp.MustCompile(`^GNU Fortran .*\) (\d+)\.`)

// addFortran finds modules that this compiler can read. A .mod file serves one compiler, so any other than the
// installation's own gets them built from source, once, in the user's cache.
func (i Installation) addFortran(p *parts) error {
	banner, err := exec.Command(p.compiler[0], append(slices.Clone(p.compiler[1:]), "--version")...).Output()
	if err != nil {
		return fault.New(abi.ErrOther, "cannot run the Fortran compiler %q: %v", p.compiler[0], err).Fix("install it, or set RYK_FC to another")
	}
	identity, _, _ := strings.Cut(strings.TrimSpace(string(banner)), "\n")
	if match := gfortranRelease.FindStringSubmatch(identity); match != nil {
		// With mpif.h, one file passes buffers of several types to the same procedure.
		if release, _ := strconv.Atoi(match[1]); release >= 10 {
			p.flags = append(p.flags, "-fallow-argument-mismatch")
		}
	} else {
		p.flags = nil
	}
	if own, _ := os.ReadFile(filepath.Join(i.mpi("lib"), "fortran-compiler")); strings.TrimSpace(string(own)) == identity {
		p.libraries = append([]string{"rankyoke_mpi_fortran", "rankyoke_fortran"}, p.libraries...)
		return nil
	}
	folder, err := i.cachedModules(p.compiler, identity)
	if err != nil {
		return fault.New(abi.ErrOther, "cannot build the Fortran modules for %s: %v", identity, err).
			Fix("use gfortran, or flang 19 or later, and set XDG_CACHE_HOME to a folder that you can write")
	}
	p.includes, p.folders = append([]string{folder}, p.includes...), append([]string{folder}, p.folders...)
	p.libraries = append([]string{"rankyoke_modules"}, p.libraries...)
	return nil
}

func (i Installation) cachedModules(compiler []string, identity string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	digest.Write([]byte(identity))
	var sources []string
	for _, module := range []string{"mpi", "mpi_f08", "rankyoke"} {
		sources = append(sources, filepath.Join(i.Prefix, "share", "rankyoke", module+".f90"))
		text, err := os.ReadFile(sources[len(sources)-1])
		if err != nil {
			return "", err
		}
		digest.Write(text)
	}
	if strings.Contains(identity, "flang-new version 19.") {
		// Later releases need no flag, and earlier ones cannot compile the module rankyoke.
		compiler = append(slices.Clone(compiler), "-mmlir", "-allow-assumed-rank")
	}
	folder := filepath.Join(cache, "rankyoke", fmt.Sprintf("modules-%x", digest.Sum(nil)[:8]))
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	return folder, buildModules(folder, compiler, sources)
}

// buildModules works elsewhere and then renames, because make -j runs many wrappers at once.
func buildModules(folder string, compiler, sources []string) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(folder), "building")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	if strings.Contains(compiler[0], "/") {
		compiler = slices.Clone(compiler)
		compiler[0], _ = filepath.Abs(compiler[0])
	}
	for _, command := range [][]string{
		slices.Concat(compiler, []string{"-w", "-O2", "-fPIC", "-c"}, sources),
		{"ar", "rcs", "librankyoke_modules.a", "mpi.o", "mpi_f08.o", "rankyoke.o"},
	} {
		step := exec.Command(command[0], command[1:]...)
		step.Dir = work
		if output, err := step.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%.2000s", err, output)
		}
	}
	if err := os.Rename(work, folder); !os.IsExist(err) {
		return err
	}
	return nil
}
