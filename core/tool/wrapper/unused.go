package wrapper

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// dropUnused has the linker drop unused functions, so that they may mention calls that we lack.
// GCC's tables of GPU kernels would go with them, and only GNU ld takes the script that keeps those.
func (i Installation) dropUnused(compiler, args []string) []string {
	const drop = "-Wl,--gc-sections"
	switch {
	case !i.Offloads(compiler):
		return []string{drop}
	case slices.ContainsFunc(slices.Concat(compiler, args), namesAnotherLinker):
		return nil
	}
	return []string{drop, "-Wl,--default-script=" + filepath.Join(i.mpi("lib"), "keep_offload.ld")}
}

func namesAnotherLinker(arg string) bool {
	return strings.HasPrefix(arg, "-fuse-ld=") && arg != "-fuse-ld=bfd"
}

// Offloads tells whether a compiler is a GCC that can build for NVIDIA's GPUs.
func Offloads(compiler []string) bool {
	path, _ := exec.Command(compiler[0], append(slices.Clone(compiler[1:]), "-print-prog-name=accel/nvptx-none/mkoffload")...).Output()
	return filepath.IsAbs(string(path))
}
