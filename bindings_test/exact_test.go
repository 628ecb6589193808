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
	const (
		quietNaN    = 0x7ff8 << 48
		sumBits     = 4400
		productBits = 2 * 53
	)
	defer func() {
		// math/big has no NaN, and panics where one would arise.
		if recover() != nil {
			bits = quietNaN
		}
	}()
	total := new(big.Float).SetPrec(sumBits)
	if len(x) > 0 {
		// Only -0 leaves the sign of any first term alone.
		total.Neg(total)
	}
	term := new(big.Float).SetPrec(productBits)
	for i := range x {
		term.Mul(big.NewFloat(x[i]), big.NewFloat(y[i]))
		total.Add(total, term)
	}
	rounded, _ := total.Float64()
	return math.Float64bits(rounded)
}

// exactCase asks for the sum of x, and for the dot product of x and y.
type exactCase struct{ x, y []float64 }

func specialExactCases() []exactCase {
	const huge, tiny = math.MaxFloat64, math.SmallestNonzeroFloat64
	inf := math.Inf(1)
	minusZero := math.Copysign(0, -1)
	return []exactCase{
		{},
		{x: []float64{huge, 1, huge, -huge, -huge}, y: []float64{huge, 3, 2, 2, huge}},
		{x: []float64{huge, huge}, y: []float64{-1, -1}},
		{x: []float64{tiny, tiny, 0x1p-1022}, y: []float64{0.5, tiny, 0}},
		{x: []float64{minusZero, minusZero}, y: []float64{1, 0}},
		{x: []float64{1, inf, -huge}, y: []float64{1, 0, 1}},
		{x: []float64{inf, 1, -inf}, y: []float64{-1, 1, 1}},
		{x: []float64{1, math.NaN()}, y: []float64{1, 1}},
	}
}

// randomExactCases gives n terms whose exponents span a range, and then the same with more that cancel all but one.
func randomExactCases(random *rand.Rand, n, exponents int) []exactCase {
	var x, y []float64
	for range n {
		x = append(x, math.Ldexp(random.NormFloat64(), random.IntN(exponents)-exponents/2))
		y = append(y, random.NormFloat64())
	}
	for _, i := range random.Perm(n)[1:] {
		x = append(x, -x[i])
		y = append(y, y[i])
	}
	return []exactCase{{x: x[:n], y: y[:n]}, {x: x, y: y}}
}

// exactCases writes the file that the programs read, and gives what they must print.
func exactCases(t *testing.T) (path, wanted string) {
	random := rand.New(rand.NewPCG(1, 0))
	cases := slices.Concat(
		specialExactCases(),
		randomExactCases(random, 10, 2000),
		randomExactCases(random, 3000, 2000),
		randomExactCases(random, 150_000, 40),
	)
	var file []byte
	for _, c := range cases {
		file = binary.NativeEndian.AppendUint32(file, uint32(len(c.x)))
		for _, value := range slices.Concat(c.x, c.y) {
			file = binary.NativeEndian.AppendUint64(file, math.Float64bits(value))
		}
		ones := slices.Repeat([]float64{1}, len(c.x))
		wanted += fmt.Sprintf("%016X %016X\n", bigDot(c.x, ones), bigDot(c.x, c.y))
	}
	path = t.TempDir() + "/cases"
	require.NoError(t, os.WriteFile(path, file, 0o644))
	return path, wanted
}

func TestExactSumsAgreeWithBigArithmeticOnAnyRanksAndEngine(t *testing.T) {
	cases, wanted := exactCases(t)
	inC := program(t, "exact.c", "-lm")
	inFortran := program(t, "exact.f90")
	for n := 1; n <= 7; n++ {
		assert.Equal(t, wanted, ranks(n, inC, cases).succeeds(t), "C on %d", n)
		assert.Equal(t, wanted, ranks(n, inFortran, cases).succeeds(t), "Fortran on %d", n)
	}
	for n := 1; n <= 2; n++ {
		onGPU := fakeMachine(t, "44").with(ranks(n, inC, cases, "gpu")...)
		assert.Equal(t, wanted, onGPU.succeeds(t), "in GPU memory on %d", n)
	}
	for _, peer := range peers {
		oneLevel := command{"RYK_TWO_LEVELS=off"}.with(under(peer, 3, inC, cases)...)
		assert.Equal(t, wanted, oneLevel.succeeds(t), peer)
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
