// Package ptx writes the library's kernels as PTX, which the driver compiles, so that users need no toolkit.
// copy.ptx and combine.ptx are templates, and the methods of Copy and Combine fill them in.
package ptx

import (
	"embed"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"text/template"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

//go:embed *.ptx
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(files, "*.ptx"))
})

// Kernel describes a kernel. It is comparable, so that it can be the key of a cache.
type Kernel interface {
	Name() string
}

// Source writes a kernel out.
func Source(k Kernel) string {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, k.Name()+".ptx", k); err != nil {
		panic(err)
	}
	return text.String()
}

// These fit a launch's strips, or its inputs and outputs, into the 4 KiB that a kernel's parameters can have.
const (
	StripWords = 6
	MaxStrips  = 80
	MaxInputs  = 128
)

// Copy moves strips whose addresses, strides and sizes are multiples of Unit, which is 1, 4, 8 or 16.
type Copy struct{ Unit int }

// Name is that of the template and of its entry.
func (Copy) Name() string { return "copy" }

// TableBytes is the size of the parameter that holds the strips.
func (Copy) TableBytes() int { return MaxStrips * StripWords * 8 }

// Type is the PTX type of a unit.
func (c Copy) Type() string {
	if c.Unit == 16 {
		return "v2.u64"
	}
	return fmt.Sprint("u", 8*c.Unit)
}

// Registers are those that hold a unit.
func (c Copy) Registers() string {
	if c.Unit == 16 {
		return "{%low, %high}"
	}
	return "%low"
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

// Name is that of the template and of its entry.
func (Combine) Name() string { return "combine" }

// Bits is the width of a register. Narrower integers are widened as they are loaded.
func (c Combine) Bits() int { return max(32, 8*c.Size) }

// Stored is the PTX type of an element in memory.
func (c Combine) Stored() string { return fmt.Sprintf("%c%d", c.Class, 8*c.Size) }

// Outputs gives the last input of each.
func (c Combine) Outputs() []int {
	last := make([]int, c.OutputCount)
	for i := range last {
		last[i] = c.Inputs - 1
		if c.Scan {
			last[i] = i
		}
	}
	return last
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

// Step combines input i with those before it. An explicit rounding keeps the compiler from fusing anything.
func (c Combine) Step(i int) string {
	step := steps[c.Op]
	// quiet is the bits that make a NaN quiet, and fresh the sign that the host gives to one that it makes.
	quiet := uint64(0x7fc00000)
	fresh := uint64(0)
	if c.Size == 8 {
		quiet = 0x7ff8 << 48
	}
	if runtime.GOARCH == "amd64" {
		fresh = 1 << (c.Bits() - 1)
	}
	if c.Class == 'f' && (c.Op == abi.OpSum || c.Op == abi.OpProd) {
		step = step[:len("add")] + ".rn.TYPE %y, A, B;" + hostNaN
	}
	return "  " + strings.NewReplacer(
		"TYPE", fmt.Sprintf("%c%d", c.Class, c.Bits()), "BITS", fmt.Sprint("b", c.Bits()),
		"FRESH", fmt.Sprintf("%#x", fresh), "QUIET", fmt.Sprintf("%#x", quiet), "A", register(i-1), "B", register(i),
	).Replace(step)
}

func register(i int) string { return fmt.Sprintf("%%x%d", i) }
