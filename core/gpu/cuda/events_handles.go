package cuda

import "errors"

// These handles stand for default streams, as 0 does. A handle stays an integer, because Go dies on so small a pointer.
const (
	LegacyStream uintptr = 1
	ThreadStream uintptr = 2
)

// ErrNoContext is a default stream on a thread that has no context yet.
var ErrNoContext = errors.New("this thread has no CUDA context")

// Owner is the context of one of the program's streams. A context that is reset keeps its handle, but not its id.
type Owner struct {
	handle uintptr
	id     uint64
}
