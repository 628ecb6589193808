// Package datatype describes the elements of a message and the memory that holds them.
//
// A buffer is seen as a stream: the bytes of its elements in order, without the gaps between them.
//
//	datatype.go, bounds.go     a Type, and what can be asked of it
//	predefined.go, kinds.go    the named types, and those of Fortran's kinds
//	construct.go, arrays.go    MPI's constructors
//	recipe.go                  the record of a constructor's arguments
//	shape.go, layout.go        a type's bounds, and where its bytes lie
//	walk.go                    visiting any part of a stream
//	strip.go, copier.go        copying it
//	signature.go               the sequence of basic types, by which mismatches are found
//	rebuild.go                 describing a layout to another library
//	external.go, convert.go    the portable representation, external32
//	buffer.go, blocks.go       elements in the caller's memory
//	device.go                  memory that the host cannot read
//	spare.go                   temporary memory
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

	shape shape
	// layout points into shape. Copies of the Type share the original's.
	layout *layout
	// terms lists what an element is made of, in order. A basic type has none.
	terms []term
	// basics is the number of basic elements in one element.
	basics   int
	sequence sequence
	// These hold the results of Image, Gapless and External.
	image, gapless, external *Type
	// latest saves a loop from hashing the same mixture of types again.
	latest struct {
		bytes     int
		signature Signature
	}
}

// term is a number of elements of one type.
type term struct {
	count int
	*Type
}

func (part term) bytes() int { return part.count * part.Size }

func (part term) basicCount() int { return part.count * part.basics }

// setShape also sets the fields that follow from the shape.
func (t *Type) setShape(s shape) {
	t.shape = s
	t.layout = &t.shape.layout
	t.Size = s.size
	t.Extent = s.extent()
	t.Plain = s.size == 0 || s.isRun() && s.at == 0 && t.Extent == s.size
}

// setTerms also sets the count of basic elements and the signature.
func (t *Type) setTerms(terms []term) {
	t.terms = terms
	t.basics = 0
	for _, part := range terms {
		t.basics += part.basicCount()
	}
	t.setSignature()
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
	t := &Type{Handle: abi.TypePacked, Base: base}
	t.setShape(basicShape(size, 1))
	return t
}

// Gapless is a plain type with the same signature.
func (t *Type) Gapless() *Type {
	if t.Plain {
		return t
	}
	if t.gapless == nil {
		t.gapless = &Type{Base: t.Base}
		t.gapless.setShape(basicShape(t.Size, 1))
		t.gapless.setTerms([]term{{count: 1, Type: t}})
	}
	return t.gapless
}

// Basics counts the basic elements in the first bytes of a stream. It reports false if they end inside one.
func (t *Type) Basics(bytes int) (count int, whole bool) {
	if t.Size == 0 {
		return 0, bytes == 0
	}
	count = bytes / t.Size * t.basics
	bytes %= t.Size
	for _, part := range t.terms {
		if bytes < part.bytes() {
			more, whole := part.Basics(bytes)
			return count + more, whole
		}
		count += part.basicCount()
		bytes -= part.bytes()
	}
	return count, bytes == 0
}

// Bytes is the length of a stream's first basic elements. It is the inverse of Basics.
func (t *Type) Bytes(basics int) int {
	if t.basics == 0 {
		return 0
	}
	bytes := basics / t.basics * t.Size
	basics %= t.basics
	for _, part := range t.terms {
		if basics < part.basicCount() {
			return bytes + part.Bytes(basics)
		}
		bytes += part.bytes()
		basics -= part.basicCount()
	}
	return bytes
}
