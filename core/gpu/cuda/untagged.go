//go:build !cu

package cuda

import (
	"errors"

	"rankyoke/core/base/abi"
)

// This file lets plain go build and go vet work on a bare machine. Nothing that is installed contains it.

var errUntagged = errors.New("this copy of Rankyoke was built without its CUDA driver support: " +
	"build it with CMake or make")

type Context struct{ Ordinal int }

func Started() bool                            { return false }
func Devices() ([]string, error)               { return nil, errUntagged }
func HasPrimaryContext(int) bool               { return false }
func CurrentDevice() (int, bool)               { return 0, false }
func (*Context) Enter() error                  { return errUntagged }
func (*Context) Release() error                { return errUntagged }
func Alloc(uint64) (abi.Addr, error)           { return 0, errUntagged }
func Free(abi.Addr) error                      { return errUntagged }
func Room(abi.Addr) (uint64, bool)             { return 0, false }
func ToDevice(_, _ abi.Addr, _ uint64) error   { return errUntagged }
func FromDevice(_, _ abi.Addr, _ uint64) error { return errUntagged }
func OnDevice(_, _ abi.Addr, _ uint64) error   { return errUntagged }

type Kernel struct{}

type Queue struct {
	GPU        [16]byte
	Processors int
	Primary    bool
}

func CurrentContext() uintptr                                 { return 0 }
func RestoreContext(uintptr)                                  {}
func (*Queue) Close()                                         {}
func (*Queue) Idle() (bool, error)                            { return false, errUntagged }
func ContextOf(Allocation) (uintptr, error)                   { return 0, errUntagged }
func NewQueue(uintptr) (*Queue, error)                        { return nil, errUntagged }
func (*Queue) Enter() bool                                    { return false }
func (*Queue) Leave(bool)                                     {}
func (*Queue) Stream() uintptr                                { return 0 }
func (*Queue) Copy(_, _ abi.Addr, _ int) error                { return errUntagged }
func (*Queue) Wait() error                                    { return errUntagged }
func (*Queue) Launch(_ Kernel, _, _, _ int, _ []uint64) error { return errUntagged }
func Load(_, _ string) (Kernel, error)                        { return Kernel{}, errUntagged }
func Pin(int) (abi.Addr, error)                               { return 0, errUntagged }
func Settle(Allocation)                                       {}
func Export(abi.Addr) (Handle, bool)                          { return Handle{}, false }
func Import(Handle) abi.Addr                                  { return 0 }
func Unmap(abi.Addr)                                          {}
