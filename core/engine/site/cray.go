package site

import (
	"path/filepath"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// gpuTransports are the libraries through which Cray MPICH reaches NVIDIA's and AMD's GPUs.
var gpuTransports = []string{"libmpi_gtl_cuda.so.0", "libmpi_gtl_hsa.so.0"}

// LoadGPUTransport prepares Cray MPICH for MPICH_GPU_SUPPORT_ENABLED=1, and does nothing for another MPI.
// Cray's compiler wrappers link a transport library, without which its MPI_Init aborts.
func (l *Library) LoadGPUTransport() error {
	if l.Initialized() || !strings.Contains(l.version(), "CRAY MPICH") {
		return nil
	}
	for _, name := range gpuTransports {
		if _, err := openIfLoaded(name); err == nil {
			return nil
		}
	}
	for _, path := range transportPaths(l.Path) {
		if _, err := open(path); err == nil {
			return nil
		}
	}
	return fault.New(abi.ErrOther, "MPICH_GPU_SUPPORT_ENABLED is set, so %s needs %s, and neither can be loaded",
		l.Path, strings.Join(gpuTransports, " or ")).
		Fix("load the GPU's modules, such as cudatoolkit, and add $CRAY_MPICH_ROOTDIR/gtl/lib to LD_LIBRARY_PATH; " +
			"or set MPICH_GPU_SUPPORT_ENABLED=0, and Rankyoke copies GPU buffers itself")
}

// transportPaths starts with the MPI's own installation, where ROOT/gtl/lib lies beside ROOT/ofi/gnu/12.3/lib.
func transportPaths(library string) []string {
	if real, err := filepath.EvalSymlinks(library); err == nil {
		library = real
	}
	var paths []string
	for _, name := range gpuTransports {
		paths = append(paths, filepath.Join(filepath.Dir(library), "../../../../gtl/lib", name))
	}
	return append(paths, gpuTransports...)
}

// version is the library's description of itself, which it gives even before MPI_Init.
func (l *Library) version() string {
	text := datatype.NewSpare(l.MaxLibraryVersionString)
	defer text.Release()
	clear(text.Bytes)
	invoke(l.entries[getLibraryVersion], &arguments{int(abi.AddrOf(text.Bytes)), at(&answers[0])})
	return abi.Text(abi.AddrOf(text.Bytes)).String()
}
