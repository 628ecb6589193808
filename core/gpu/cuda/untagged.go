//go:build !cu

package cuda

import (
	"errors"

	"rankyoke/core/abi"
)

// This file lets plain go build and go vet work on a bare machine. Nothing that is installed contains it.

var errUntagged = errors.New("this copy of Rankyoke was built without its CUDA driver support: build it with CMake or make")

type Context struct{ Ordinal int }

func Started() bool                            { return false }
func Devices() ([]string, error)               { return nil, errUntagged }
func HasPrimaryContext(int) bool               { return false }
func (*Context) Enter() error                  { return errUntagged }
func (*Context) Release() error                { return errUntagged }
func Alloc(uint64) (abi.Addr, error)           { return 0, errUntagged }
func Free(abi.Addr) error                      { return errUntagged }
func Room(abi.Addr) (uint64, bool)             { return 0, false }
func ToDevice(_, _ abi.Addr, _ uint64) error   { return errUntagged }
func FromDevice(_, _ abi.Addr, _ uint64) error { return errUntagged }
func OnDevice(_, _ abi.Addr, _ uint64) error   { return errUntagged }
