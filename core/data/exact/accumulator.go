package exact

import (
	"math"
	"math/bits"
)

const (
	// Emptying the bins costs as much as adding this many terms straight to the digits.
	fewTerms = 768
	// So many products fit a bin, and so many terms fit the digits between carries.
	block = 1 << 20
)

// Accumulator gathers terms. Long arrays go first to a bin for each exponent, where a term costs one
// integer addition. The bins are empty between calls. The zero value is an empty sum.
type Accumulator struct {
	State
	// terms has a bin for each sign and exponent field.
	terms [1 << 12]uint64
	// products has a signed bin for each sum of two exponent fields.
	products [1 << 12]struct{ low, high uint64 }
}

// Add adds the values.
func (a *Accumulator) Add(x []float64) {
	for i := 0; i < len(x) && a.State[others] == 0; i++ {
		a.noteZero(math.Float64bits(x[i]) == signBit)
	}
	for len(x) > 0 {
		n := min(len(x), block)
		if n < fewTerms {
			a.addFew(x[:n])
		} else {
			a.addMany(x[:n])
		}
		a.carry()
		x = x[n:]
	}
}

// noteZero follows IEEE 754, in which a sum is -0 only if every term is.
func (a *Accumulator) noteZero(minusZero bool) {
	if minusZero {
		a.State[minusZeros] = 1
	} else {
		a.State[others] = 1
	}
}

func (a *Accumulator) addFew(x []float64) {
	for _, term := range x {
		significand, exponent := split(math.Float64bits(term))
		if exponent == notFinite {
			a.noteNotFinite(term)
		} else {
			a.add(0, significand, bias+exponent, math.Signbit(term))
		}
	}
}

// addMany sends the terms through the bins.
func (a *Accumulator) addMany(x []float64) {
	finite := true
	// spill moves an amount from a bin to the digits. A bin's number is the sign and the exponent field of its terms.
	spill := func(bin int, high, low uint64) {
		exponent := uint(bin) & notFinite
		if exponent == notFinite {
			finite = false
			return
		}
		negative := bin > notFinite
		a.add(high, low, bias+max(exponent, 1), negative)
	}
	for rest := x; ; {
		n := fill(&a.terms, rest)
		if n == len(rest) {
			break
		}
		spill(int(math.Float64bits(rest[n])>>fractionBits), 1, 0)
		rest = rest[n+1:]
	}
	// Most bins are empty, so a cache line of them is tested at once.
	for i := 0; i < len(a.terms); i += 8 {
		line := (*[8]uint64)(a.terms[i:])
		if line[0]|line[1]|line[2]|line[3]|line[4]|line[5]|line[6]|line[7] == 0 {
			continue
		}
		for j, sum := range line {
			if sum != 0 {
				spill(i+j, 0, sum)
			}
		}
		clear(line[:])
	}
	if !finite {
		for _, term := range x {
			if math.IsInf(term, 0) || math.IsNaN(term) {
				a.noteNotFinite(term)
			}
		}
	}
}

// fill adds each term's significand to its bin. It stops at a term whose bin wraps round, and returns its index.
// Inlined, the loop would keep its variables in memory.
//
//go:noinline
func fill(bins *[1 << 12]uint64, x []float64) int {
	for i := range x {
		term := math.Float64bits(x[i])
		significand := term & fractionMask
		if term&(notFinite<<fractionBits) != 0 {
			significand |= 1 << fractionBits
		}
		sum := bins[term>>fractionBits] + significand
		bins[term>>fractionBits] = sum
		if sum < significand {
			return i
		}
	}
	return len(x)
}

// AddProducts adds x[i]*y[i] for each i. No product is rounded, so none overflows or underflows.
func (a *Accumulator) AddProducts(x, y []float64) {
	for i := 0; i < len(x) && a.State[others] == 0; i++ {
		a.noteZero((x[i] == 0 || y[i] == 0) && math.Signbit(x[i]) != math.Signbit(y[i]))
	}
	for len(x) > 0 {
		n := min(len(x), block)
		a.addProducts(x[:n], y[:n])
		a.carry()
		x, y = x[n:], y[n:]
	}
}

func (a *Accumulator) addProducts(x, y []float64) {
	few := len(x) < fewTerms
	for i := range x {
		p, q := math.Float64bits(x[i]), math.Float64bits(y[i])
		pSignificand, pExponent := split(p)
		qSignificand, qExponent := split(q)
		high, low := bits.Mul64(pSignificand, qSignificand)
		negative := (p ^ q) >> 63
		switch {
		case pExponent == notFinite || qExponent == notFinite:
			a.noteNotFinite(x[i] * y[i])
		case few:
			a.add(high, low, pExponent+qExponent, negative != 0)
		default:
			// Signs come at random, so a subtraction is the addition of the complement and one.
			bin := &a.products[pExponent+qExponent]
			var carried uint64
			bin.low, carried = bits.Add64(bin.low, low^-negative, negative)
			bin.high, _ = bits.Add64(bin.high, high^-negative, carried)
		}
	}
	if !few {
		a.spillProducts()
	}
}

// spillProducts moves the magnitude of each bin to the digits.
func (a *Accumulator) spillProducts() {
	for place := range a.products {
		bin := &a.products[place]
		if bin.low|bin.high == 0 {
			continue
		}
		negative := bin.high >> 63
		low, carried := bits.Add64(bin.low^-negative, 0, negative)
		a.add((bin.high^-negative)+carried, low, uint(place), negative != 0)
		bin.low, bin.high = 0, 0
	}
}
