package datatype

// Device stands for memory that the host cannot read where it lies.
// A Buffer holds a pointer to it, and not the interface, to stay small enough for registers.
type Device struct{ Memory }

// Memory does a Buffer's Pack, Unpack, Stream and EndStream.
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
