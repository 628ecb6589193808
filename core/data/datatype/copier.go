package datatype

import (
	"unsafe"

	"rankyoke/core/base/abi"
)

// copier moves a part of a stream between a buffer with gaps and consecutive bytes.
// It makes as few calls for each run as it can, because the runs of a halo often hold a single number.
type copier struct {
	memory abi.Addr
	packed []byte
	// packs says that the bytes go from memory to packed.
	packs bool
}

// copiedAtOnce keeps an array of structs in the cache while it is copied member by member.
const copiedAtOnce = 16 << 10

// copy moves the bytes of the stream that follow offset.
func (c copier) copy(t *Type, offset int) {
	for rest := c.packed; len(rest) > 0; rest = rest[len(c.packed):] {
		c.packed = rest[:min(len(rest), copiedAtOnce)]
		t.walkAcross(offset, len(c.packed), c.copyStrip, c.copyRuns)
		offset += len(c.packed)
	}
}

// copyStrip moves a strip whose runs lie in packed from at on, step bytes apart.
func (c *copier) copyStrip(s Strip, at, step int) {
	packed := unsafe.Pointer(&c.packed[at : at+(s.Count-1)*step+s.Size][0])
	if c.packs {
		s.move(packed, step, s.in(c.memory), s.Stride)
	} else {
		s.move(s.in(c.memory), s.Stride, packed, step)
	}
}

// copyRuns moves the runs of a list for an element at base. They lie in packed from at on.
// The last of the parts only marks their end.
func (c *copier) copyRuns(parts []part, base, at int) {
	start := parts[0].start
	packed := unsafe.Pointer(&c.packed[at : at+parts[len(parts)-1].start-start][0])
	element := uintptr(c.memory) + uintptr(base)
	packs := c.packs
	for i := 1; i < len(parts); i++ {
		run := &parts[i-1]
		to, from := unsafe.Add(nil, element+uintptr(run.at)), unsafe.Add(packed, run.start-start)
		if packs {
			to, from = from, to
		}
		switch size := parts[i].start - run.start; size {
		case 4:
			*(*uint32)(to) = *(*uint32)(from)
		case 8:
			*(*uint64)(to) = *(*uint64)(from)
		default:
			copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
		}
	}
}
