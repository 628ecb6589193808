// Package exact adds doubles, and products of doubles, without rounding. The order of the terms then cannot matter.
//
//	exact.go          the sum as a long fixed-point number, and its rounding
//	accumulator.go    adding arrays to it quickly
package exact

import (
	"math"
	"math/bits"
)

const (
	fractionBits = 52
	fractionMask = 1<<fractionBits - 1
	signBit      = 1 << 63
	// notFinite is the exponent field of infinities and NaN.
	notFinite = 0x7ff
	// A double is its significand times 2^(exponent field - bias).
	bias = 1075

	// Bit p of the total is worth 2^(p - 2*bias), so that a product's place is the sum of its factors' exponent fields.
	digitBits = 32
	digitMask = 1<<digitBits - 1
	// The digits have room for 2^64 of the largest product.
	digits = (2*notFinite+2*(fractionBits+1)+64)/digitBits + 1
)

// After the digits, a State counts the terms that they cannot hold.
const (
	nans = digits + iota
	plusInfinities
	minusInfinities
	minusZeros
	others
	stateLength
)

// State is a sum as integers. Adding up to 2^31 states, element by element, gives the state of all their terms.
type State [stateLength]int64

// add adds or subtracts a 128-bit number whose lowest bit is at a place.
func (s *State) add(high, low uint64, place uint, negative bool) {
	sign := int64(1)
	if negative {
		sign = -1
	}
	d := (*[5]int64)(s[place/digitBits:])
	// The number is shifted to a digit's boundary.
	// Two shifts stand for one of 64-shift, which would need a test for 64.
	shift := place % digitBits
	top := high >> 1 >> (63 - shift)
	high = high<<shift | low>>1>>(63-shift)
	low <<= shift
	d[0] += sign * int64(low&digitMask)
	d[1] += sign * int64(low>>digitBits)
	d[2] += sign * int64(high&digitMask)
	d[3] += sign * int64(high>>digitBits)
	d[4] += sign * int64(top)
}

// carry leaves the sign in the last digit, and every other one within its bits.
func (s *State) carry() {
	var carried int64
	for i, digit := range s[:digits-1] {
		digit += carried
		s[i] = digit & digitMask
		carried = digit >> digitBits
	}
	s[digits-1] += carried
}

// noteNotFinite takes an infinity or NaN.
func (s *State) noteNotFinite(term float64) {
	switch {
	case term > 0:
		s[plusInfinities] = 1
	case term < 0:
		s[minusInfinities] = 1
	default:
		s[nans] = 1
	}
}

// Round gives the nearest double, with ties to even, and leaves the state at zero.
func (s *State) Round() float64 {
	defer clear(s[:])
	switch {
	case s[nans] > 0 || s[plusInfinities] > 0 && s[minusInfinities] > 0:
		return math.Float64frombits(notFinite<<fractionBits | 1<<(fractionBits-1))
	case s[plusInfinities] > 0:
		return math.Inf(1)
	case s[minusInfinities] > 0:
		return math.Inf(-1)
	case s[minusZeros] > 0 && s[others] == 0:
		return math.Float64frombits(signBit)
	}
	s.carry()
	if s[digits-1] >= 0 {
		return math.Float64frombits(s.magnitude())
	}
	for i := range digits {
		s[i] = -s[i]
	}
	s.carry()
	return math.Float64frombits(signBit | s.magnitude())
}

// magnitude rounds carried digits that are not negative.
func (s *State) magnitude() uint64 {
	top := digits - 1
	for top > 0 && s[top] == 0 {
		top--
	}
	// last is the place of the result's last bit, which is never below that of a subnormal.
	last := max(top*digitBits+bits.Len64(uint64(s[top]))-(fractionBits+1), bias+1)
	if last-bias >= notFinite {
		return notFinite << fractionBits
	}
	// halves is the significand with one more bit, and below is not zero if any lower bit is set.
	at, shift := (last-1)/digitBits, (last-1)%digitBits
	halves := (uint64(s[at])|uint64(s[at+1])<<digitBits)>>shift | uint64(s[at+2])<<(2*digitBits-shift)
	below := s[at] & (1<<shift - 1)
	for _, digit := range s[:at] {
		below |= digit
	}
	significand := halves >> 1
	if halves&1 != 0 && (below != 0 || significand&1 != 0) {
		significand++
	}
	// The leading bit adds one to the exponent field. So does a carry from rounding, up to infinity.
	return uint64(last-bias-1)<<fractionBits + significand
}

// split gives the significand and exponent field of a double's bits.
// A subnormal has the field of the least normal number.
func split(x uint64) (significand uint64, exponent uint) {
	exponent = uint(x>>fractionBits) & notFinite
	// This is max(exponent, 1) without a branch, since zeros come at random.
	exponent += (exponent - 1) >> 63
	return x&^signBit - uint64(exponent-1)<<fractionBits, exponent
}
