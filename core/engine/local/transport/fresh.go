package transport

import (
	"encoding/binary"

	"rankyoke/core/data/datatype"
)

// Samples remember a few words of the last large buffers that were sent somewhere. A halo in a ring of two has a pair.
type Samples [2]uint64

// IsFresh guesses whether a large plain buffer in host memory has been written since it was last sent. If so, two
// copies through shared memory beat the kernel's one, which moves the program's own cache lines across and back.
// If not, those lines are still in the receiver's cache. A wrong guess costs only time.
func (e *Endpoint) IsFresh(seen *Samples, flat datatype.Buffer) bool {
	const words, wordSize, multiplier = 4, 8, 0x9e3779b97f4a7c15
	// Valgrind would report a decision that depends on padding.
	if e.Unaided {
		return false
	}
	sample := uint64(flat.Addr)
	step := flat.Size() / words
	for word := range words {
		sample = sample*multiplier + binary.NativeEndian.Uint64(flat.Run(word*step+step/2, wordSize))
	}
	if sample == seen[0] || sample == seen[1] {
		return false
	}
	seen[1] = seen[0]
	seen[0] = sample
	return true
}
