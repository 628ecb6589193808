// Package datatype describes the elements of a message and the memory that holds them.
package datatype

import (
	"fmt"

	"rankyoke/core/base/abi"
)

// Type is a datatype. What it describes never changes, so an operation under way may outlive its handle.
type Type struct {
	Handle abi.Datatype
	// Size is the bytes that an element takes in a message, and Extent is the distance between elements in memory.
	Size, Extent int
	// Plain says that elements lie in memory as they do in a message.
	Plain  bool
	Family Family
	// Code is the Signature of any amount of it, or Mixed.
	Code Signature
	// Base is the predefined type of all the data, or nil if there are several or none.
	Base   *Type
	Recipe Recipe
	Twin   *Twin

	shape  shape
	layout *layout
	// terms lists what an element is made of, in order. A basic type has none.
	terms          []term
	basics         int
	image, gapless *Type
	sequence       sequence
	// last spares a loop from hashing the same mixture again.
	last struct {
		bytes     int
		signature Signature
	}
}

// Recipe is the constructor call that made a type, as ryk_type_get_contents gives it.
type Recipe struct {
	Combiner  int
	Integers  []int32
	Addresses []int
	Types     []*Type
}

type term struct {
	count int
	*Type
}

// settle derives the exported fields.
func (t *Type) settle(s shape) *Type {
	t.shape, t.Size, t.Extent = s, s.size, s.extent()
	t.layout = &t.shape.layout
	t.Plain = s.size == 0 || s.isRun() && s.at == 0 && t.Extent == s.size
	return t
}

// Predefined tells whether the type is one of the named ones.
func (t *Type) Predefined() bool { return t.Recipe.Combiner == abi.CombinerNamed }

// Name is what a report calls the type.
func (t *Type) Name() string {
	if t.Handle < abi.Datatype(abi.FirstValid) && t.Handle != 0 {
		return abi.Name(t.Handle)
	}
	return fmt.Sprintf("a derived type of %d bytes", t.Size)
}

// Image is a predefined type with its padding counted as data, which is how reductions move it.
func (t *Type) Image() *Type { return t.image }

// Packed is a plain type of so many bytes, for a copy of another type's stream.
func Packed(size int, base *Type) *Type {
	return (&Type{Handle: abi.TypePacked, Base: base}).settle(basicShape(size, 1))
}

// Gapless is a plain type with the same signature.
func (t *Type) Gapless() *Type {
	if t.Plain {
		return t
	}
	if t.gapless == nil {
		t.gapless = Packed(t.Size, t.Base)
		t.gapless.Handle, t.gapless.terms, t.gapless.basics = 0, []term{{1, t}}, t.basics
		t.gapless.sign()
	}
	return t.gapless
}

// Basics counts the basic elements in the first bytes of a stream. It reports false if they end inside one.
func (t *Type) Basics(bytes int) (count int, whole bool) {
	if t.Size == 0 {
		return 0, bytes == 0
	}
	count, bytes = bytes/t.Size*t.basics, bytes%t.Size
	for _, term := range t.terms {
		if bytes < term.count*term.Size {
			more, whole := term.Basics(bytes)
			return count + more, whole
		}
		count, bytes = count+term.count*term.basics, bytes-term.count*term.Size
	}
	return count, bytes == 0
}

// Bytes is the inverse of Basics.
func (t *Type) Bytes(basics int) int {
	if t.basics == 0 {
		return 0
	}
	bytes, basics := basics/t.basics*t.Size, basics%t.basics
	for _, term := range t.terms {
		if basics < term.count*term.basics {
			return bytes + term.Bytes(basics)
		}
		bytes, basics = bytes+term.count*term.Size, basics-term.count*term.basics
	}
	return bytes
}
