package onesided

import (
	"bytes"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/reduce"
)

// These implement engine.MappedParts. They hold a part's mutex as the updates in accumulate.go do, and every plain
// element's size divides a piece's.

// Update implements engine.MappedParts.
func (w *window) Update(rank int, target, operand []byte, combine reduce.Kernel) {
	updating := &w.slots[rank].updating
	for offset := 0; offset < len(target); offset += pieceSize {
		end := min(offset+pieceSize, len(target))
		updating.lock()
		combine(target[offset:end], target[offset:end], operand[offset:end])
		updating.unlock()
	}
}

// FetchAndUpdate implements engine.MappedParts.
func (w *window) FetchAndUpdate(rank int, target []byte, operand, result abi.Addr, combine reduce.Kernel) {
	updating := &w.slots[rank].updating
	for offset := 0; offset < len(target); offset += pieceSize {
		piece := target[offset:min(offset+pieceSize, len(target))]
		updating.lock()
		copy((result + abi.Addr(offset)).Bytes(len(piece)), piece)
		if combine != nil {
			combine(piece, piece, (operand + abi.Addr(offset)).Bytes(len(piece)))
		}
		updating.unlock()
	}
}

// widestElement is the size of the largest integer.
const widestElement = 16

// CompareAndSwap implements engine.MappedParts.
func (w *window) CompareAndSwap(rank int, target []byte, replacement, expected, result abi.Addr) {
	var room [widestElement]byte
	held := room[:len(target)]
	updating := &w.slots[rank].updating
	updating.lock()
	copy(held, target)
	if bytes.Equal(held, expected.Bytes(len(held))) {
		copy(target, replacement.Bytes(len(held)))
	}
	updating.unlock()
	copy(result.Bytes(len(held)), held)
}
