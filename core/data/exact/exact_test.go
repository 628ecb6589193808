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
		term.Mul(big.NewFloat(x[i]), big.NewFloat(y[i]))
		if i == 0 {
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
		{wanted: 1, x: values{1e300, 1, -1e300}},
		{wanted: 1, x: values{1, 0x1p-53}},
		{wanted: 1 + 0x1p-52, x: values{1, 0x1p-53, tiny}},
		{wanted: 1 + 0x1p-51, x: values{1 + 0x1p-52, 0x1p-53}},
		{wanted: -1 - 0x1p-52, x: values{-1 - 0x1p-52, -0x1p-53, tiny}},
		{wanted: 0x1p-1022 - tiny, x: values{0x1p-1022, -tiny}},
		{wanted: huge, x: values{huge, huge, -huge}},
		{wanted: huge, x: values{huge, 0x1p970, -tiny}},
		{wanted: inf, x: values{huge, 0x1p970}},
		{wanted: -inf, x: values{-huge, -huge}},
		{wanted: -inf, x: values{huge, huge, -inf}},
		{wanted: inf, x: repeat(inf, 4096)},
		{wanted: nan, x: values{inf, -inf}},
		{wanted: nan, x: values{inf, nan, 1}},
		{wanted: minusZero, x: values{minusZero, minusZero}},
		{wanted: 0, x: values{minusZero, 0}},
		{wanted: 0, x: values{-1, 1}},
		{wanted: 3, x: values{huge, 1, huge}, y: values{huge, 3, -huge}},
		{wanted: inf, x: values{huge}, y: values{huge}},
		{wanted: -inf, x: values{huge, inf}, y: values{huge, -tiny}},
		{wanted: nan, x: values{inf}, y: values{0}},
		{wanted: 0, x: values{tiny}, y: values{0.5}},
		{wanted: minusZero, x: values{tiny}, y: values{-tiny}},
		{wanted: tiny, x: values{tiny, tiny}, y: values{0.5, tiny}},
		{wanted: 2 * tiny, x: values{tiny}, y: values{1.5}},
		{wanted: minusZero, x: values{0, -1}, y: values{-1, 0}},
		{wanted: 0, x: values{minusZero}, y: values{-1}},
		{wanted: 0x1p-104, x: values{1 + 0x1p-52, 1 + 0x1p-51}, y: values{1 + 0x1p-52, -1}},
	} {
		// -0 changes no sum, and enough of it sends the terms through the bins.
		for _, padding := range []int{0, fewTerms} {
			x := append(repeat(minusZero, padding), c.x...)
			y := append(repeat(1, len(x)-len(c.y)), c.y...)
			for _, cut := range []int{0, len(x) - 1} {
				requireSame(t, c.wanted, inParts(x, y, cut), c)
				if c.y == nil {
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
			highest := notFinite - spread
			least := []int{0, 1023 - spread/2, highest, random.IntN(highest + 1)}[random.IntN(4)]
			// Short significands make ties.
			mask := (random.Uint64N(2)<<63 | fractionMask) &^ (1<<random.IntN(fractionBits) - 1)
			values := make([]float64, n)
			for i := range values {
				exponent := uint64(least + random.IntN(spread))
				values[i] = math.Float64frombits(random.Uint64()&mask | exponent<<fractionBits)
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
		product := new(big.Float).SetPrec(200).Mul(big.NewFloat(term), big.NewFloat(full))
		wanted, _ := product.Mul(product, big.NewFloat(n)).Float64()
		requireSame(t, wanted, inParts(x, repeat(full, n)))
	}
}
