package process

import (
	"os"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/gpu/cuda"
)

// Version is set by the build.
var Version = "unknown"

// Initialized tells whether the world has been opened, even if it has been closed since.
func (p *Process) Initialized(flag abi.Ptr[int32]) error {
	flag.Set(abi.Flag(p.answers.Phase.Load() != abi.BeforeInit))
	return nil
}

// Finalized tells whether the world has been closed.
func (p *Process) Finalized(flag abi.Ptr[int32]) error {
	flag.Set(abi.Flag(p.answers.Phase.Load() == abi.Finalized))
	return nil
}

// QueryThread gives the thread level.
func (p *Process) QueryThread(provided abi.Ptr[int32]) error {
	provided.Set(int32(p.threadLevel))
	return nil
}

// IsThreadMain tells whether this thread opened the world.
func (p *Process) IsThreadMain(flag abi.Ptr[int32]) error {
	flag.Set(abi.Flag(unix.Gettid() == p.mainThread))
	return nil
}

// GetProcessorName gives the host name.
func (p *Process) GetProcessorName(name abi.Text, length abi.Ptr[int32]) error {
	hostname, err := os.Hostname()
	if err != nil {
		return err
	}
	stored := name.Put(hostname, abi.MaxProcessorName)
	length.Set(stored)
	return nil
}

// GetVersion gives the version of MPI whose calls these are.
func (p *Process) GetVersion(version, subversion abi.Ptr[int32]) error {
	version.Set(abi.Version)
	subversion.Set(abi.Subversion)
	return nil
}

// GetLibraryVersion gives Rankyoke's name and version.
func (p *Process) GetLibraryVersion(version abi.Text, length abi.Ptr[int32]) error {
	stored := version.Put("Rankyoke "+Version, abi.MaxLibraryVersionString)
	length.Set(stored)
	return nil
}

// QueryCudaSupport says yes wherever there is a driver, without starting it.
func (p *Process) QueryCudaSupport() (int, error) { return int(abi.Flag(cuda.Installed())), nil }
