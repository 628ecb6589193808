package process

import (
	"os"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/gpu/cuda"
)

// Version is set by the build.
var Version = "unknown"

func (p *Process) Initialized(flag abi.Ptr[int32]) error {
	flag.Set(abi.Flag(p.answers.Phase.Load() != abi.BeforeInit))
	return nil
}

func (p *Process) Finalized(flag abi.Ptr[int32]) error {
	flag.Set(abi.Flag(p.answers.Phase.Load() == abi.Finalized))
	return nil
}

func (p *Process) QueryThread(provided abi.Ptr[int32]) error {
	provided.Set(int32(p.threadLevel))
	return nil
}

func (p *Process) IsThreadMain(flag abi.Ptr[int32]) error {
	flag.Set(abi.Flag(unix.Gettid() == p.mainThread))
	return nil
}

func (p *Process) GetProcessorName(name abi.Text, length abi.Ptr[int32]) error {
	hostname, err := os.Hostname()
	if err == nil {
		length.Set(name.Put(hostname, abi.MaxProcessorName))
	}
	return err
}

func (p *Process) GetVersion(version, subversion abi.Ptr[int32]) error {
	version.Set(abi.Version)
	subversion.Set(abi.Subversion)
	return nil
}

func (p *Process) GetLibraryVersion(version abi.Text, length abi.Ptr[int32]) error {
	length.Set(version.Put("Rankyoke "+Version, abi.MaxLibraryVersionString))
	return nil
}

// QueryCudaSupport says yes wherever there is a driver, without starting it.
func (p *Process) QueryCudaSupport() (int, error) { return int(abi.Flag(cuda.Installed())), nil }
