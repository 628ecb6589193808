package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/config"
)

// Unit is what a rank can be given: a whole GPU, or one MIG instance.
type Unit struct {
	UUID   string
	GPU    *GPU
	SMI    int // the card's number in nvidia-smi
	NUMA   int // -1 if unknown
	Memory uint64
	Free   uint64
}

func (u *Unit) String() string {
	if u.UUID != u.GPU.UUID {
		return fmt.Sprintf("%.12s of GPU %d (%s)", u.UUID, u.SMI, u.GPU.Name)
	}
	return fmt.Sprintf("GPU %d (%s)", u.SMI, u.GPU.Name)
}

// Units lists a node's units in PCI order.
func (n *Node) Units() []*Unit {
	gpus := make([]*GPU, len(n.GPUs))
	for i := range gpus {
		gpus[i] = &n.GPUs[i]
	}
	slices.SortStableFunc(gpus, func(a, b *GPU) int {
		x, _ := pciOrder(a.PCI)
		y, _ := pciOrder(b.PCI)
		return cmp.Compare(x, y)
	})
	units := make([]*Unit, 0, len(gpus))
	for position, gpu := range gpus {
		parts := gpu.MIG
		if len(parts) == 0 {
			parts = []Instance{{gpu.UUID, gpu.MemoryMiB, gpu.FreeMiB}}
		}
		for _, part := range parts {
			units = append(units, &Unit{
				UUID: part.UUID, GPU: gpu, SMI: or(gpu.SMIIndex, position), NUMA: max(or(gpu.NUMA, -1), -1),
				Memory: part.MemoryMiB << 20, Free: or(part.FreeMiB, part.MemoryMiB) << 20,
			})
		}
	}
	return units
}

func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

// pciOrder reads domain:bus:device.function, where the domain may be missing or have any width.
func pciOrder(address string) (order uint64, ok bool) {
	fields := 0
	for field := range strings.FieldsFuncSeq(strings.TrimSpace(address), func(r rune) bool { return r == ':' || r == '.' }) {
		value, err := strconv.ParseUint(field, 16, 32)
		if err != nil {
			return 0, false
		}
		order, fields = order<<8+value, fields+1
	}
	return order, fields == 3 || fields == 4
}

// Unusable says why no rank with this selection can have the unit, or is empty.
func (u *Unit) Unusable(selection config.Selection, mps bool) string {
	switch {
	case u.GPU.Mode == Prohibited:
		return "its compute mode is prohibited"
	case u.GPU.MIG != nil && len(u.GPU.MIG) == 0:
		return "it is in MIG mode and has no instance"
	case u.GPU.Mode == Exclusive && u.GPU.HeldBy != 0 && !mps:
		return fmt.Sprintf("it is exclusive and held by process %d", u.GPU.HeldBy)
	case len(selection) == 0:
		return ""
	}
	capability, _ := config.ParseCapability(u.GPU.CC)
	if test, rejected := selection.Rejects(u.GPU.Name, u.Memory, capability); rejected {
		return fmt.Sprintf("it fails %v in RYK_SELECT (it has %s and cc %s)", test, Size(u.Memory), u.GPU.CC)
	}
	return ""
}

// Size shows memory as nvidia-smi does.
func Size(bytes uint64) string { return fmt.Sprintf("%d MiB", (bytes+1<<20-1)>>20) }
