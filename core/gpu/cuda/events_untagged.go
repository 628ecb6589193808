//go:build !cu

package cuda

import "time"

type (
	Timer struct{ Owner }
	Stamp struct{}
	Latch struct{}
)

func OwnerOf(uintptr) (Owner, error)            { return Owner{0, 0}, errUntagged }
func Capturing(uintptr) bool                    { return false }
func NewQueueStream() (uintptr, error)          { return 0, errUntagged }
func (Owner) Alive() bool                       { return false }
func (Owner) Within(func() error) error         { return errUntagged }
func (*Timer) OwnStream() (uintptr, error)      { return 0, errUntagged }
func (*Timer) Stamp(uintptr) (Stamp, error)     { return Stamp{}, errUntagged }
func (*Timer) Recycle(Stamp)                    {}
func (*Timer) Close()                           {}
func (*Timer) Latch() (*Latch, error)           { return nil, errUntagged }
func (*Timer) ReleaseLatch() error              { return errUntagged }
func (Stamp) Done() bool                        { return false }
func (Stamp) Since(Stamp) (time.Duration, bool) { return 0, false }
func (*Latch) Next() uint32                     { return 0 }
func (*Latch) Hold(uintptr, uint32) error       { return errUntagged }
func (*Latch) Raise(uint32)                     {}
