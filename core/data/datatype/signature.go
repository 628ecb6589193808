package datatype

import (
	"math/bits"

	"rankyoke/core/base/abi"
)

// Signature stands for the sequence of basic types in a message. Below 256 it is the one type of them all, and above, a hash.
type Signature uint16

const (
	// Untyped matches anything: packed data, and the library's own.
	Untyped Signature = 0
	// Mixed is the Code of a type that has several. No message has it.
	Mixed Signature = 0xffff
)

// sequence is a polynomial hash, so that two can be joined without their contents.
type sequence struct {
	hash, scale uint64
	code        Signature
}

var nothing = sequence{scale: 1}

func (a sequence) then(b sequence) sequence {
	code := Mixed
	switch {
	case a == nothing:
		return b
	case b == nothing:
		return a
	case a.code == b.code:
		code = a.code
	case a.code == Untyped || b.code == Untyped:
		code = Untyped
	}
	return sequence{reduced(bits.Mul64(a.hash, b.scale))%prime + b.hash%prime, reduced(bits.Mul64(a.scale, b.scale)), code}
}

// prime is the modulus. With 2^64, a long array would lose the low bits of its element's hash.
const prime = 1<<61 - 1

func reduced(high, low uint64) uint64 { return bits.Rem64(high, low, prime) }

func (a sequence) times(count int) sequence {
	all := nothing
	for ; count > 0; count >>= 1 {
		if count&1 != 0 {
			all = all.then(a)
		}
		a = a.then(a)
	}
	return all
}

// sign follows the setting of terms.
func (t *Type) sign() *Type {
	t.sequence = nothing
	if t.terms == nil && t.Size > 0 {
		t.sequence = sequence{uint64(t.Handle), 0x1e3779b97f4a7c15, Signature(t.Handle - first)}
	}
	if t.Handle == abi.TypePacked {
		t.sequence.code = Untyped
	}
	for _, part := range t.terms {
		t.sequence = t.sequence.then(part.sequence.times(part.count))
	}
	t.Code = t.sequence.code
	return t
}

func (t *Type) prefix(bytes int) sequence {
	all := t.sequence.times(bytes / t.Size)
	bytes %= t.Size
	for _, part := range t.terms {
		if bytes < part.count*part.Size {
			return all.then(part.prefix(bytes))
		}
		all, bytes = all.then(part.sequence.times(part.count)), bytes-part.count*part.Size
	}
	return all
}

// Signature is that of the first bytes of a stream of this type.
func (t *Type) Signature(bytes int) Signature {
	if t.Code != Mixed {
		return t.Code
	}
	return t.mixedSignature(bytes)
}

func (t *Type) mixedSignature(bytes int) Signature {
	if t.last.bytes != bytes {
		s := t.prefix(bytes)
		if t.last.bytes, t.last.signature = bytes, s.code; s.code == Mixed {
			t.last.signature = Signature(256 + s.hash%prime%uint64(Mixed-256))
		}
	}
	return t.last.signature
}

// Basic is the one type that a signature has, or nil.
func (s Signature) Basic() *Type { return Lookup(first + abi.Datatype(s)) }

func (s Signature) String() string {
	if t := s.Basic(); t != nil {
		return t.Name()
	}
	return "a mixture of types"
}

// Likeness is how well data fits the type as which it is received.
type Likeness int

// The degrees.
const (
	Matching Likeness = iota
	// SameBits is against the rules, but the values keep their bits, as they do when programs move data under another name.
	SameBits
	Garbled
)

// Compare judges so many bytes that were sent with a signature.
func (t *Type) Compare(sent Signature, bytes int) Likeness {
	if bytes == 0 || sent == Untyped || t.Size == 0 {
		return Matching
	}
	wanted := t.Signature(bytes)
	if wanted == Untyped {
		return Matching
	}
	if _, whole := t.Basics(bytes); !whole {
		return Garbled
	}
	if sent == wanted {
		return Matching
	}
	if a, b := sent.Width(), wanted.Width(); a > 1 && b > 1 && a != b {
		return Garbled
	}
	return SameBits
}

// Width is that of one number, or 0 for a mixture.
func (s Signature) Width() int {
	t := s.Basic()
	switch {
	case t == nil:
		return 0
	case t.Family == Complex || t.Family == LongDoubleComplex:
		return t.Size / 2
	}
	return t.Size
}
