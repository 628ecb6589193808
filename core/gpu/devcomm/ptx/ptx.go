// Package ptx writes the library's kernels as PTX, which the driver compiles, so that users need no toolkit.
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

var templates = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(files, "*.ptx")) })

// Kernel is a comparable description of one.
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

// A kernel's parameters can have 4 KiB.
const (
	StripWords = 6
	MaxStrips  = 80
	MaxInputs  = 128
)

// Copy moves strips whose addresses, strides and sizes are multiples of Unit, which is 1, 4, 8 or 16.
type Copy struct{ Unit int }

func (Copy) Name() string    { return "copy" }
func (Copy) TableBytes() int { return MaxStrips * StripWords * 8 }

func (c Copy) Type() string {
	if c.Unit == 16 {
		return "v2.u64"
	}
	return fmt.Sprint("u", 8*c.Unit)
}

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
	s := Scalar{op, 'u', base.Size}
	switch base.Family {
	case datatype.Bits, datatype.Logical, datatype.Unsigned:
	case datatype.Signed:
		s.Class = 's'
	case datatype.Real:
		s.Class = 'f'
	case datatype.Complex:
		if s.Class, s.Size = 'f', s.Size/2; op != abi.OpSum {
			return s, false
		}
	default:
		return s, false
	}
	return s, s.Size <= 8 && (s.Class != 'f' || s.Size >= 4) && steps[op] != ""
}

// Combine has so many inputs. Its outputs get all of them combined or, in a scan, the first one, the first two, and so on.
type Combine struct {
	Scalar
	Inputs, OutputCount int
	Scan                bool
}

func (Combine) Name() string { return "combine" }

// Bits is the width of a register. Narrower integers are widened as they are loaded.
func (c Combine) Bits() int      { return max(32, 8*c.Size) }
func (c Combine) Stored() string { return fmt.Sprintf("%c%d", c.Class, 8*c.Size) }

// Outputs gives the last input of each.
func (c Combine) Outputs() []int {
	last := make([]int, c.OutputCount)
	for i := range last {
		if last[i] = c.Inputs - 1; c.Scan {
			last[i] = i
		}
	}
	return last
}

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
	quiet, fresh := uint64(0x7fc00000), uint64(0)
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
