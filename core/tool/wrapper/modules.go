package wrapper

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/lazy"
)

// addModules finds modules that this compiler can read. A .mod file serves one compiler, so any other than the
// installation's own gets them built from source, once, in the user's cache.
func (i Installation) addModules(added *additions, compiler []string) error {
	identity, err := identify(compiler)
	if err != nil {
		return fault.New(abi.ErrOther, "cannot run the Fortran compiler %q: %v", compiler[0], err).
			Fix("install it, or set RYK_FC to another")
	}
	if gfortranRelease(identity) >= 10 {
		// With mpif.h, one file passes buffers of several types to the same procedure.
		added.flags = append(added.flags, "-fallow-argument-mismatch")
	}
	own := readText(filepath.Join(i.mpi("lib"), "fortran-compiler"))
	if strings.TrimSpace(own) == identity {
		added.libraries = slices.Insert(added.libraries, 0, "rankyoke_mpi_fortran", "rankyoke_fortran")
		return nil
	}
	folder, err := i.cachedModules(compiler, identity)
	if err != nil {
		return fault.New(abi.ErrOther, "cannot build the Fortran modules for %s: %v", identity, err).
			Fix("use gfortran, or flang 19 or later, and set XDG_CACHE_HOME to a folder that you can write")
	}
	added.includes = slices.Insert(added.includes, 0, folder)
	added.folders = slices.Insert(added.folders, 0, folder)
	added.libraries = slices.Insert(added.libraries, 0, "rankyoke_modules")
	return nil
}

// identify gives the first line of a compiler's version.
func identify(compiler []string) (string, error) {
	banner, err := exec.Command(compiler[0], append(slices.Clone(compiler[1:]), "--version")...).Output()
	identity, _, _ := strings.Cut(strings.TrimSpace(string(banner)), "\n")
	return identity, err
}

var gfortranIdentity = lazy.Regexp(`^GNU Fortran .*\) (\d+)\.`)

// gfortranRelease is 0 for another compiler.
func gfortranRelease(identity string) int {
	match := gfortranIdentity().FindStringSubmatch(identity)
	if match == nil {
		return 0
	}
	release, _ := strconv.Atoi(match[1])
	return release
}

// cachedModules gives the folder for this compiler and this version of the sources, and fills it if it is new.
func (i Installation) cachedModules(compiler []string, identity string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	digest.Write([]byte(identity))
	var sources []string
	for _, module := range []string{"mpi", "mpi_f08", "rankyoke"} {
		path := filepath.Join(i.Prefix, "share", "rankyoke", module+".f90")
		text, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		digest.Write(text)
		sources = append(sources, path)
	}
	folder := filepath.Join(cache, "rankyoke", fmt.Sprintf("modules-%x", digest.Sum(nil)[:8]))
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	return folder, buildModules(folder, moduleCompiler(compiler, identity), sources)
}

// moduleCompiler is the user's compiler as it must be run in another folder, to build modules that serve any program.
func moduleCompiler(compiler []string, identity string) []string {
	flags := slices.DeleteFunc(slices.Clone(compiler[1:]), func(word string) bool {
		return findFlag([]string{word}, integerFlag()) != ""
	})
	compiler = append([]string{compiler[0]}, flags...)
	if strings.Contains(compiler[0], "/") {
		compiler[0], _ = filepath.Abs(compiler[0])
	}
	if strings.Contains(identity, "flang-new version 19.") {
		// Later releases need no flag, and earlier ones cannot compile the module rankyoke.
		compiler = append(compiler, "-mmlir", "-allow-assumed-rank")
	}
	return compiler
}

// buildModules works elsewhere and then renames, so that no other wrapper sees half of the folder.
func buildModules(folder string, compiler, sources []string) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	// make -j runs many wrappers at once, and one should do the work. Where there are no locks, each does.
	lock, err := os.Create(folder + ".lock")
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
	if _, err := os.Stat(folder); err == nil {
		return nil
	}

	work, err := os.MkdirTemp(filepath.Dir(folder), "building")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	for _, command := range [][]string{
		slices.Concat(compiler, []string{"-w", "-O2", "-fPIC", "-c"}, sources),
		{"ar", "rcs", "librankyoke_modules.a", "mpi.o", "mpi_f08.o", "rankyoke.o"},
	} {
		step := exec.Command(command[0], command[1:]...)
		step.Dir = work
		output, err := step.CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w\n%.2000s", err, output)
		}
	}
	err = os.Rename(work, folder)
	if os.IsExist(err) {
		// Another wrapper was quicker.
		return nil
	}
	return err
}
