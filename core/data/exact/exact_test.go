package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	inf, nan  = math.Inf(1), math.NaN()
	minusZero = math.Copysign(0, -1)
)

const huge, tiny = math.MaxFloat64, math.SmallestNonzeroFloat64

// reference is the dot product of finite values. The precision holds every bit, and big.Float has signed zeros.
func reference(x, y []float64) float64 {
	total, term := new(big.Float).SetPrec(4400), new(big.Float).SetPrec(106)
	for i := range x {
		if term.Mul(big.NewFloat(x[i]), big.NewFloat(y[i])); i == 0 {
			total.Set(term)
		} else {
			total.Add(total, term)
		}
	}
	rounded, _ := total.Float64()
	return rounded
}

// reused shows that a result leaves nothing behind.
var reused Accumulator

// inParts adds the states of the parts between the cuts, as ranks do. A nil y asks for the sum.
func inParts(x, y []float64, cuts ...int) float64 {
	var total State
	from := 0
	for _, to := range append(cuts, len(x)) {
		if y == nil {
			reused.Add(x[from:to])
		} else {
			reused.AddProducts(x[from:to], y[from:to])
		}
		for i, part := range reused.State {
			total[i] += part
		}
		reused.Round()
		from = to
	}
	return total.Round()
}

func requireSame(t *testing.T, wanted, got float64, about ...any) {
	t.Helper()
	if math.Float64bits(wanted) != math.Float64bits(got) && (!math.IsNaN(wanted) || !math.IsNaN(got)) {
		require.Failf(t, "wrong result", "wanted %x, got %x: %v", wanted, got, about)
	}
}

func repeat(value float64, n int) []float64 { return slices.Repeat([]float64{value}, n) }

func TestEdges(t *testing.T) {
	type values = []float64
	for _, c := range []struct {
		wanted float64
		x, y   values
	}{
		{1, values{1e300, 1, -1e300}, nil},
		{1, values{1, 0x1p-53}, nil},
		{1 + 0x1p-52, values{1, 0x1p-53, tiny}, nil},
		{1 + 0x1p-51, values{1 + 0x1p-52, 0x1p-53}, nil},
		{-1 - 0x1p-52, values{-1 - 0x1p-52, -0x1p-53, tiny}, nil},
		{0x1p-1022 - tiny, values{0x1p-1022, -tiny}, nil},
		{huge, values{huge, huge, -huge}, nil},
		{huge, values{huge, 0x1p970, -tiny}, nil},
		{inf, values{huge, 0x1p970}, nil},
		{-inf, values{-huge, -huge}, nil},
		{-inf, values{huge, huge, -inf}, nil},
		{inf, repeat(inf, 4096), nil},
		{nan, values{inf, -inf}, nil},
		{nan, values{inf, nan, 1}, nil},
		{minusZero, values{minusZero, minusZero}, nil},
		{0, values{minusZero, 0}, nil},
		{0, values{-1, 1}, nil},
		{3, values{huge, 1, huge}, values{huge, 3, -huge}},
		{inf, values{huge}, values{huge}},
		{-inf, values{huge, inf}, values{huge, -tiny}},
		{nan, values{inf}, values{0}},
		{0, values{tiny}, values{0.5}},
		{minusZero, values{tiny}, values{-tiny}},
		{tiny, values{tiny, tiny}, values{0.5, tiny}},
		{2 * tiny, values{tiny}, values{1.5}},
		{minusZero, values{0, -1}, values{-1, 0}},
		{0, values{minusZero}, values{-1}},
		{0x1p-104, values{1 + 0x1p-52, 1 + 0x1p-51}, values{1 + 0x1p-52, -1}},
	} {
		// -0 changes no sum, and enough of it sends the terms through the bins.
		for _, padding := range []int{0, fewTerms} {
			x := append(repeat(minusZero, padding), c.x...)
			y := append(repeat(1, len(x)-len(c.y)), c.y...)
			for _, cut := range []int{0, len(x) - 1} {
				if requireSame(t, c.wanted, inParts(x, y, cut), c); c.y == nil {
					requireSame(t, c.wanted, inParts(x, nil, cut), c)
				}
			}
		}
	}
	requireSame(t, 0, inParts(nil, nil))
}

func TestAnySplitAgreesWithBigArithmetic(t *testing.T) {
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		draw := func(n int) []float64 {
			spread := []int{1, 60, notFinite}[random.IntN(3)]
			least := []int{0, 1023 - spread/2, notFinite - spread, random.IntN(notFinite - spread + 1)}[random.IntN(4)]
			// Short significands make ties.
			mask := (random.Uint64N(2)<<63 | fractionMask) &^ (1<<random.IntN(fractionBits) - 1)
			values := make([]float64, n)
			for i := range values {
				values[i] = math.Float64frombits(random.Uint64()&mask | uint64(least+random.IntN(spread))<<fractionBits)
			}
			return values
		}
		n := 1 + random.IntN([]int{4, 50, 6000}[seed%3])
		x, y := draw(n), draw(n)
		if random.IntN(2) == 0 {
			for _, i := range random.Perm(n)[min(n, random.IntN(3)):] {
				x, y = append(x, -x[i]), append(y, y[i])
			}
		}
		cuts := make([]int, random.IntN(7))
		for i := range cuts {
			cuts[i] = random.IntN(len(x) + 1)
		}
		slices.Sort(cuts)
		requireSame(t, reference(x, repeat(1, len(x))), inParts(x, nil, cuts...), "sum, seed", seed)
		requireSame(t, reference(x, y), inParts(x, y, cuts...), "dot, seed", seed)
	}
}

func TestFullBinsLoseNothing(t *testing.T) {
	const n, full = 5*block + 1, 2 - 0x1p-52
	for _, term := range []float64{full, -full, 0x1p-1022 - tiny} {
		x := repeat(term, n)
		requireSame(t, term*n, inParts(x, nil))
		wanted, _ := new(big.Float).SetPrec(200).Mul(new(big.Float).SetPrec(200).Mul(big.NewFloat(term), big.NewFloat(full)), big.NewFloat(n)).Float64()
		requireSame(t, wanted, inParts(x, repeat(full, n)))
	}
}
