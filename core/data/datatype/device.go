package datatype

import "slices"

// Device stands for memory that the host cannot read. A Buffer holds a pointer to it, to stay small enough for registers.
type Device struct{ Memory }

// Memory does a Buffer's Pack and Unpack.
type Memory interface {
	Pack(buf Buffer, dst []byte, offset int)
	Unpack(buf Buffer, src []byte, offset int)
	Stream(buf Buffer) *Device
	End()
}

// Stream is the same buffer, about to be either read or written in many pieces, roughly in order.
// What is written may not arrive before EndStream.
func (b Buffer) Stream() Buffer {
	if b.Device != nil {
		b.Device = b.Device.Stream(b)
	}
	return b
}

// EndStream is called on the result of Stream.
func (b Buffer) EndStream() {
	if b.Device != nil {
		b.Device.End()
	}
}

// OnDevice tells whether any block is.
func (b *Blocks) OnDevice() bool {
	return b.Device != nil || b.List != nil && slices.ContainsFunc(b.List, func(block Buffer) bool { return block.Device != nil })
}
