package spec

import (
	"slices"
	"strings"
)

// LargeSuffix ends the name of a call's large-count form.
const LargeSuffix = "_c"

// These elements are wider in a call's large-count form. Go gets a value of either width as an int.
var (
	// intOrCount is a number of elements or bytes. Go gets an array as abi.Counts and a result as abi.CountRef.
	intOrCount = whole.widenedTo(largeCount)
	// intOrAint is a displacement or its unit. Go gets it as it gets intOrCount.
	intOrAint = whole.widenedTo(aint)
	// aintOrCount has 64 bits in both forms, so Go gets it as it gets aint.
	aintOrCount = aint.widenedTo(largeCount)
)

func (e element) widenedTo(large element) element {
	e.large = &large
	return e
}

// changesWidth tells whether the element has 32 bits in one form and 64 in the other.
func (e element) changesWidth() bool { return e.large != nil && e.large.goCell != e.goCell }

func countIn(name string) Param          { return param(name, value(intOrCount)) }
func countOut(name string) Param         { return param(name, one(intOrCount, "out")) }
func countChanged(name string) Param     { return param(name, one(intOrCount, "inout")) }
func countList(name string) Param        { return param(name, many(intOrCount, "in")) }
func displacementList(name string) Param { return param(name, many(intOrAint, "in")) }

// largeFunction is a callback whose type ends in _c in the large-count form.
func largeFunction(name, callback string) Param {
	small := function(name, callback)
	small.Kind.Large = function(name, callback+LargeSuffix).Kind
	return small
}

// withLarge gives a large-count form to each of the calls that has a parameter which would be wider in one.
func withLarge(calls []Call) []Call {
	calls = slices.Clone(calls)
	for i, call := range calls {
		calls[i].Large = slices.ContainsFunc(call.Params, func(p Param) bool { return p.Kind.Large != nil })
	}
	return calls
}

// IsLargeForm tells whether the call is the large-count form of another.
// Of MPI's Fortran bindings, only mpi_f08 has it.
func (c Call) IsLargeForm() bool { return strings.HasSuffix(c.Name, LargeSuffix) }

// largeForm derives the call's _c form, which enters Go through the same export.
func (c Call) largeForm() Call {
	large := c
	large.Name = c.Name + LargeSuffix
	large.Doc = "Is ryk_" + c.Name + " for large counts."
	large.Large = false
	large.Small = &c
	large.Params = slices.Clone(c.Params)
	for i, p := range large.Params {
		if p.Kind.Large != nil {
			large.Params[i].Kind = p.Kind.Large
		}
	}
	return large
}

// addLargeForms puts each large-count form after the row that it comes from.
func addLargeForms(sections []Section) []Section {
	for i, section := range sections {
		var calls []Call
		for _, call := range section.Calls {
			calls = append(calls, call)
			if call.Large {
				calls = append(calls, call.largeForm())
			}
		}
		sections[i].Calls = calls
	}
	return sections
}
