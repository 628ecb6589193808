// Package ptx writes the library's kernels as PTX, which the driver compiles, so that users need no toolkit.
// copy.ptx and combine.ptx are outlines, whose blanks Copy and Combine fill in.
package ptx

import (
	_ "embed"
	"fmt"
	"os"
	"runtime"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

var (
	//go:embed copy.ptx
	copyOutline string
	//go:embed combine.ptx
	combineOutline string
)

// Kernel describes a kernel. It is comparable, so that it can be the key of a cache.
type Kernel interface {
	// Name is that of its entry.
	Name() string
	// Source writes it out.
	Source() string
}

// firstIndex sets %i to a thread's first element, and %step to the distance between its elements.
const firstIndex = `
  mov.u32 %block, %ctaid.x;
  mov.u32 %blocks, %nctaid.x;
  mov.u32 %thread, %tid.x;
  mov.u32 %threads, %ntid.x;
  cvt.u64.u32 %i, %thread;
  mad.wide.u32 %i, %block, %threads, %i;
  mul.wide.u32 %step, %blocks, %threads;`

// fill does not use text/template, whose reflection would make the linker keep every method in the library.
func fill(outline string, blanks map[string]any) string {
	return os.Expand(outline, func(name string) string { return fmt.Sprint(blanks[name]) })
}

// These fit a launch's strips, or its inputs and outputs, into the 4 KiB that a kernel's parameters can have.
const (
	StripWords = 6
	MaxStrips  = 80
	MaxInputs  = 128
)

// Copy moves strips whose addresses, strides and sizes are multiples of Unit, which is 1, 4, 8 or 16.
type Copy struct{ Unit int }

// Name implements Kernel.
func (Copy) Name() string { return "copy" }

// Source implements Kernel.
func (c Copy) Source() string {
	unitType := fmt.Sprint("u", 8*c.Unit)
	registers := "%low"
	if c.Unit == 16 {
		unitType = "v2.u64"
		registers = "{%low, %high}"
	}
	return fill(copyOutline, map[string]any{
		"unit":       c.Unit,
		"tableBytes": MaxStrips * StripWords * 8,
		"first":      firstIndex,
		"type":       unitType,
		"registers":  registers,
	})
}

// Scalar is an operation on a machine type.
type Scalar struct {
	Op abi.Op
	// Class is 's', 'u' or 'f', as in PTX.
	Class byte
	Size  int
}

// ScalarOf reports false for what only the host can combine.
func ScalarOf(op abi.Op, base *datatype.Type) (Scalar, bool) {
	s := Scalar{Op: op, Class: 'u', Size: base.Size}
	switch base.Family {
	case datatype.Bits, datatype.Logical, datatype.Unsigned:
	case datatype.Signed:
		s.Class = 's'
	case datatype.Real:
		s.Class = 'f'
	case datatype.Complex:
		// A complex sum is two real ones.
		s.Class = 'f'
		s.Size /= 2
		if op != abi.OpSum {
			return s, false
		}
	default:
		return s, false
	}
	return s, s.Size <= 8 && (s.Class != 'f' || s.Size >= 4) && steps[op] != ""
}

// Combine is a reduction. Each output gets all the inputs combined or, in a scan, the first one, the first two, and so
// on.
type Combine struct {
	Scalar
	Inputs, OutputCount int
	Scan                bool
}

// Name implements Kernel.
func (Combine) Name() string { return "combine" }

// Source implements Kernel.
func (c Combine) Source() string {
	var parameters, body strings.Builder
	for i := range c.Inputs {
		fmt.Fprintf(&parameters, ", .param .u64 in%d", i)
		body.WriteString(c.address("in", i))
		fmt.Fprintf(&body, "  ld.global.%s %s, [%%at];\n", c.stored(), register(i))
	}
	for i := 1; i < c.Inputs; i++ {
		body.WriteString(c.step(i) + "\n")
	}
	for i := range c.OutputCount {
		fmt.Fprintf(&parameters, ", .param .u64 out%d", i)
		body.WriteString(c.address("out", i))
		fmt.Fprintf(&body, "  st.global.%s [%%at], %s;\n", c.stored(), register(c.lastInput(i)))
	}
	return fill(combineOutline, map[string]any{
		"parameters": parameters.String(),
		"bits":       c.bits(),
		"inputs":     c.Inputs,
		"first":      firstIndex,
		"body":       body.String(),
	})
}

// address sets %at to the thread's element in one of the inputs or outputs.
func (c Combine) address(prefix string, i int) string {
	return fmt.Sprintf("  ld.param.u64 %%at, [%s%d];\n  mad.lo.u64 %%at, %%i, %d, %%at;\n", prefix, i, c.Size)
}

// bits is the width of a register. Narrower integers are widened as they are loaded.
func (c Combine) bits() int { return max(32, 8*c.Size) }

// stored is the PTX type of an element in memory.
func (c Combine) stored() string { return fmt.Sprintf("%c%d", c.Class, 8*c.Size) }

func (c Combine) lastInput(output int) int {
	if c.Scan {
		return output
	}
	return c.Inputs - 1
}

// truths sets a predicate for each operand that is not zero.
const truths = "setp.ne.TYPE %p, A, 0; setp.ne.TYPE %q, B, 0; "

// steps set B to A op B. Where neither is less, B wins, as on the host.
var steps = map[abi.Op]string{
	abi.OpSum:  "add.TYPE B, A, B;",
	abi.OpProd: "mul.lo.TYPE B, A, B;",
	abi.OpMin:  "setp.lt.TYPE %p, A, B; selp.BITS B, A, B, %p;",
	abi.OpMax:  "setp.gt.TYPE %p, A, B; selp.BITS B, A, B, %p;",
	abi.OpBand: "and.BITS B, A, B;",
	abi.OpBor:  "or.BITS B, A, B;",
	abi.OpBxor: "xor.BITS B, A, B;",
	abi.OpLand: truths + "and.pred %p, %p, %q; selp.BITS B, 1, 0, %p;",
	abi.OpLor:  truths + "or.pred %p, %p, %q; selp.BITS B, 1, 0, %p;",
	abi.OpLxor: truths + "xor.pred %p, %p, %q; selp.BITS B, 1, 0, %p;",
}

// A GPU has one NaN of its own. The host passes on an operand's, or else makes another.
const hostNaN = `
  setp.nan.TYPE %p, B, B; selp.BITS %nan, B, FRESH, %p;
  setp.nan.TYPE %p, A, A; selp.BITS %nan, A, %nan, %p;
  or.BITS %nan, %nan, QUIET;
  setp.nan.TYPE %p, %y, %y; selp.BITS B, %nan, %y, %p;`

// step combines input i with those before it. An explicit rounding keeps the compiler from fusing anything.
func (c Combine) step(i int) string {
	step := steps[c.Op]
	// quiet is the bits that make a NaN quiet, and fresh the sign that the host gives to one that it makes.
	quiet := uint64(0x7fc00000)
	fresh := uint64(0)
	if c.Size == 8 {
		quiet = 0x7ff8 << 48
	}
	if runtime.GOARCH == "amd64" {
		fresh = 1 << (c.bits() - 1)
	}
	if c.Class == 'f' && (c.Op == abi.OpSum || c.Op == abi.OpProd) {
		step = step[:len("add")] + ".rn.TYPE %y, A, B;" + hostNaN
	}
	return "  " + strings.NewReplacer(
		"TYPE", fmt.Sprintf("%c%d", c.Class, c.bits()), "BITS", fmt.Sprint("b", c.bits()),
		"FRESH", fmt.Sprintf("%#x", fresh), "QUIET", fmt.Sprintf("%#x", quiet), "A", register(i-1), "B", register(i),
	).Replace(step)
}

func register(i int) string { return fmt.Sprintf("%%x%d", i) }
