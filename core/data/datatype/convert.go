package datatype

import (
	"encoding/binary"
	"math/bits"
	"runtime"
)

// external32 has IEEE reals and two's-complement integers, with the most significant byte first.
// The machines that we run on have the least significant byte first.

// holdsX87 tells whether a type's numbers are the 80-bit reals of x86, which external32 holds as quadruple precision.
func (t *Type) holdsX87() bool {
	return runtime.GOARCH == "amd64" && (t.Family == LongDouble || t.Family == LongDoubleComplex)
}

// encode converts elements of a basic type to external32. An integer that is shorter there keeps its low bytes.
func encode(basic *Type, native, external []byte) {
	size, externalSize := basic.numberSize(), basic.External().numberSize()
	if size == externalSize && !basic.holdsX87() {
		reverseEach(external, native, size)
		return
	}
	for i := range len(native) / size {
		from, to := native[i*size:][:size], external[i*externalSize:][:externalSize]
		if basic.holdsX87() {
			x87ToQuad(to, from)
		} else {
			reverse(to, from[:externalSize])
		}
	}
}

// decode converts elements of a basic type from external32.
func decode(basic *Type, native, external []byte) {
	size, externalSize := basic.numberSize(), basic.External().numberSize()
	if size == externalSize && !basic.holdsX87() {
		reverseEach(native, external, size)
		return
	}
	for i := range len(native) / size {
		from, to := external[i*externalSize:][:externalSize], native[i*size:][:size]
		if basic.holdsX87() {
			quadToX87(to, from)
		} else {
			widen(to, from, basic.Family == Signed)
		}
	}
}

func reverse(dst, src []byte) {
	for i, b := range src {
		dst[len(src)-1-i] = b
	}
}

// reverseEach copies numbers of one size, and reverses the bytes of each.
func reverseEach(dst, src []byte, size int) {
	switch size {
	case 1:
		copy(dst, src)
	case 4:
		for at := 0; at < len(src); at += size {
			binary.BigEndian.PutUint32(dst[at:], binary.LittleEndian.Uint32(src[at:]))
		}
	case 8:
		for at := 0; at < len(src); at += size {
			binary.BigEndian.PutUint64(dst[at:], binary.LittleEndian.Uint64(src[at:]))
		}
	default:
		for at := 0; at < len(src); at += size {
			reverse(dst[at:], src[at:at+size])
		}
	}
}

// widen stores an external integer in a longer native one.
func widen(native, external []byte, signed bool) {
	var extension byte
	if signed && int8(external[0]) < 0 {
		extension = 0xff
	}
	reverse(native, external)
	for i := len(external); i < len(native); i++ {
		native[i] = extension
	}
}

// Both long formats have a sign and the same 15-bit exponent. x87 then has its leading bit and 63 bits of fraction,
// and quadruple precision has 112 bits of fraction, of which 48 share a word with the exponent.
const (
	exponentMask = 0x7fff
	leadingBit   = 1 << 63
	highFraction = 48
	// extraBits is how much longer the quadruple fraction is.
	extraBits = 112 - 63
)

func x87ToQuad(quad, x87 []byte) {
	fraction := binary.LittleEndian.Uint64(x87) &^ leadingBit
	signAndExponent := uint64(binary.LittleEndian.Uint16(x87[8:]))
	binary.BigEndian.PutUint64(quad, signAndExponent<<highFraction|fraction>>(64-extraBits))
	binary.BigEndian.PutUint64(quad[8:], fraction<<extraBits)
}

// quadToX87 rounds to nearest, with ties to even.
func quadToX87(x87, quad []byte) {
	high, low := binary.BigEndian.Uint64(quad), binary.BigEndian.Uint64(quad[8:])
	signAndExponent := high >> highFraction
	fraction := (high<<(64-extraBits) | low>>extraBits) &^ leadingBit
	dropped := low << (64 - extraBits)
	if signAndExponent&exponentMask == exponentMask {
		// A NaN must not become an infinity by losing its only set bits.
		fraction |= min(dropped, 1)
	} else {
		// Adding just under a half carries above a half. An odd fraction adds one more, and so carries at a half.
		_, roundsUp := bits.Add64(dropped, leadingBit-1, fraction&1)
		fraction += roundsUp
		signAndExponent += fraction >> 63
		fraction &^= leadingBit
	}
	if signAndExponent&exponentMask != 0 {
		fraction |= leadingBit
	}
	binary.LittleEndian.PutUint64(x87, fraction)
	binary.LittleEndian.PutUint64(x87[8:], signAndExponent)
}
