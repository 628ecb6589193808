package bindings_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// bigDot gives the bits of the correctly rounded result.
func bigDot(x, y []float64) (bits uint64) {
	defer func() {
		if recover() != nil { // math/big has no NaN
			bits = 0x7ff8 << 48
		}
	}()
	total, term := new(big.Float).SetPrec(4400), new(big.Float).SetPrec(106)
	if len(x) > 0 {
		total.Neg(total) // only -0 leaves the sign of any first term alone
	}
	for i := range x {
		total.Add(total, term.Mul(big.NewFloat(x[i]), big.NewFloat(y[i])))
	}
	rounded, _ := total.Float64()
	return math.Float64bits(rounded)
}

func exactCases(t *testing.T) (path, wanted string) {
	const huge, tiny = math.MaxFloat64, math.SmallestNonzeroFloat64
	inf, minusZero := math.Inf(1), math.Copysign(0, -1)
	cases := [][2][]float64{
		{},
		{{huge, 1, huge, -huge, -huge}, {huge, 3, 2, 2, huge}},
		{{huge, huge}, {-1, -1}},
		{{tiny, tiny, 0x1p-1022}, {0.5, tiny, 0}},
		{{minusZero, minusZero}, {1, 0}},
		{{1, inf, -huge}, {1, 0, 1}},
		{{inf, 1, -inf}, {-1, 1, 1}},
		{{1, math.NaN()}, {1, 1}},
	}
	random := rand.New(rand.NewPCG(1, 0))
	for _, c := range []struct{ n, exponents int }{{10, 2000}, {3000, 2000}, {150_000, 40}} {
		var x, y []float64
		for range c.n {
			x, y = append(x, math.Ldexp(random.NormFloat64(), random.IntN(c.exponents)-c.exponents/2)), append(y, random.NormFloat64())
		}
		// All but one of the terms cancel.
		for _, i := range random.Perm(c.n)[1:] {
			x, y = append(x, -x[i]), append(y, y[i])
		}
		cases = append(cases, [2][]float64{x[:c.n], y[:c.n]}, [2][]float64{x, y})
	}
	var file []byte
	for _, c := range cases {
		x, y := c[0], c[1]
		file, _ = binary.Append(binary.NativeEndian.AppendUint32(file, uint32(len(x))), binary.NativeEndian, slices.Concat(x, y))
		wanted += fmt.Sprintf("%016X %016X\n", bigDot(x, slices.Repeat([]float64{1}, len(x))), bigDot(x, y))
	}
	path = t.TempDir() + "/cases"
	require.NoError(t, os.WriteFile(path, file, 0o644))
	return path, wanted
}

func TestExactSumsAgreeWithBigArithmeticOnAnyRanksAndEngine(t *testing.T) {
	cases, wanted := exactCases(t)
	inC, inFortran := program(t, "exact.c", "-lm"), program(t, "exact.f90")
	for n := 1; n <= 7; n++ {
		assert.Equal(t, wanted, ranks(n, inC, cases).succeeds(t), "C on %d", n)
		assert.Equal(t, wanted, ranks(n, inFortran, cases).succeeds(t), "Fortran on %d", n)
	}
	for n := 1; n <= 2; n++ {
		assert.Equal(t, wanted, fakeMachine(t, "44").with(ranks(n, inC, cases, "gpu")...).succeeds(t), "in GPU memory on %d", n)
	}
	for _, peer := range peers {
		assert.Equal(t, wanted, command{"RYK_TWO_LEVELS=off"}.with(under(peer, 3, inC, cases)...).succeeds(t), peer)
		assert.Equal(t, wanted, under(peer, 2, inFortran, cases).succeeds(t), peer)
	}
}

func TestSolverPrintsTheSameResidualOnAnyRanks(t *testing.T) {
	residual := regexp.MustCompile(`residual \d\.\d{16}E-\d+`)
	for compiler, source := range map[string]string{"gcc": "c/heat.c", "gfortran": "fortran/heat.f90"} {
		flags := append(pkgConfig(t), "-O3", "-fopenacc", "-foffload=disable", "-lm")
		heat := compiled(t, command{compiler}, "../../../examples/"+source, flags...)
		wanted := residual.FindString(ranks(1, heat, "101", "100").succeeds(t))
		require.NotEmpty(t, wanted)
		for n := 2; n <= 7; n++ {
			assert.Contains(t, ranks(n, heat, "101", "100").succeeds(t), wanted, "%s on %d", source, n)
		}
	}
}
