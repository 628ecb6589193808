package datatype

import (
	"math/bits"

	"rankyoke/core/base/abi"
)

// Signature stands for the sequence of basic types in a message.
// Below firstHash it names the one type that they all have, and from there up it is a hash of a mixture.
type Signature uint16

const (
	// Untyped matches anything: packed data, and the library's own.
	Untyped Signature = 0
	// Mixed is the Code of a type that has several. No message has it.
	Mixed Signature = 0xffff

	firstHash = Signature(len(predefined))
)

const (
	// modulus is a prime. With 2^64, a long array would lose the low bits of its element's hash.
	modulus = 1<<61 - 1
	// radix is the base of the polynomial, and could be any large number.
	radix = 0x1e3779b97f4a7c15
)

// sequence is a polynomial hash of basic types, so that two can be joined without their contents.
type sequence struct {
	hash uint64
	// scale is radix to the power of the sequence's length.
	scale uint64
	code  Signature
}

var emptySequence = sequence{scale: 1}

func multiplyModulo(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return bits.Rem64(high, low, modulus)
}

// then is one sequence followed by another.
func (a sequence) then(b sequence) sequence {
	if a == emptySequence {
		return b
	}
	if b == emptySequence {
		return a
	}
	both := sequence{
		hash:  multiplyModulo(a.hash, b.scale) + b.hash%modulus,
		scale: multiplyModulo(a.scale, b.scale),
		code:  Mixed,
	}
	if a.code == b.code {
		both.code = a.code
	} else if a.code == Untyped || b.code == Untyped {
		both.code = Untyped
	}
	return both
}

// times repeats a sequence, by doubling.
func (a sequence) times(count int) sequence {
	all := emptySequence
	for ; count > 0; count >>= 1 {
		if count&1 != 0 {
			all = all.then(a)
		}
		a = a.then(a)
	}
	return all
}

func (a sequence) signature() Signature {
	if a.code != Mixed {
		return a.code
	}
	return firstHash + Signature(a.hash%modulus%uint64(Mixed-firstHash))
}

// setSignature derives it from the terms or, for a basic type, from the handle.
func (t *Type) setSignature() {
	t.sequence = emptySequence
	if t.terms == nil && t.Size > 0 {
		t.sequence = sequence{hash: uint64(t.Handle), scale: radix, code: Signature(t.Handle - firstHandle)}
	}
	if t.Handle == abi.TypePacked {
		t.sequence.code = Untyped
	}
	for _, part := range t.terms {
		t.sequence = t.sequence.then(part.sequence.times(part.count))
	}
	t.Code = t.sequence.code
}

// prefix is the sequence of the first bytes of a stream.
func (t *Type) prefix(bytes int) sequence {
	all := t.sequence.times(bytes / t.Size)
	bytes %= t.Size
	for _, part := range t.terms {
		if bytes < part.bytes() {
			return all.then(part.prefix(bytes))
		}
		all = all.then(part.sequence.times(part.count))
		bytes -= part.bytes()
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
	if t.latest.bytes != bytes {
		t.latest.bytes = bytes
		t.latest.signature = t.prefix(bytes).signature()
	}
	return t.latest.signature
}

// Basic is the one type that a signature has, or nil.
func (s Signature) Basic() *Type { return Lookup(firstHandle + abi.Datatype(s)) }

// Width is the size of one of the signature's numbers, or 0 for a mixture.
func (s Signature) Width() int {
	if t := s.Basic(); t != nil {
		return t.numberSize()
	}
	return 0
}

// String names the signature in a report.
func (s Signature) String() string {
	if t := s.Basic(); t != nil {
		return t.Name()
	}
	return "a mixture of types"
}

// Likeness is how well data fits the type as which it is received.
type Likeness int

const (
	// Matching data obeys MPI's rule.
	Matching Likeness = iota
	// SameBits is against the rule, but the values keep their bits, as when programs move data under another name.
	SameBits
	// Garbled data is cut into numbers of another width.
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
	if sent.Width() > 1 && wanted.Width() > 1 && sent.Width() != wanted.Width() {
		return Garbled
	}
	return SameBits
}
