package bind

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/config"
)

// The CUDA driver's variables.
const (
	MaskVar  = "CUDA_VISIBLE_DEVICES"
	OrderVar = "CUDA_DEVICE_ORDER"
)

// View is the units that a process can see.
type View struct {
	// Units are in the mask's order, or in PCI order if there is no mask.
	Units []*Unit
	// CUDA numbers them as the driver would. It is nil if only the driver can tell.
	CUDA []*Unit
	// Ambiguous says that Units is a guess, because the mask has numbers and the driver's order is unknown.
	Ambiguous bool
	// Warning says what the driver would silently ignore.
	Warning string
}

// Visible reads CUDA_VISIBLE_DEVICES as the driver reads it.
func Visible(units []*Unit, env config.Env) View {
	numbered, known := driverOrder(units, env[OrderVar])
	mask, masked := env[MaskVar]
	switch {
	case !masked && known:
		return View{Units: units, CUDA: numbered}
	case !masked:
		return View{Units: units}
	}

	var view View
	// The first entry decides whether the list is of UUIDs or of numbers.
	byUUID := strings.HasPrefix(mask, "GPU-") || strings.HasPrefix(mask, "MIG-")
	for entry := range strings.SplitSeq(strings.TrimSuffix(mask, ","), ",") {
		var unit *Unit
		if byUUID {
			unit = withPrefix(units, entry[:min(len(entry), uuidLength)])
		} else if n, ok := leadingNumber(entry); ok && n < len(numbered) {
			unit, view.Ambiguous = numbered[n], !known
		}
		if unit == nil {
			if len(units) > 0 && !slices.Contains([]string{"", "-1", "NoDevFiles"}, mask) {
				view.Warning = fmt.Sprintf("%s=%s: the driver stops reading at %q, which names no GPU here, and sees %d", MaskVar, mask, entry, len(view.Units))
			}
			break
		}
		if slices.Contains(view.Units, unit) {
			return View{Warning: fmt.Sprintf("%s=%s names a GPU twice, so the driver sees none", MaskVar, mask)}
		}
		view.Units = append(view.Units, unit)
	}
	view.CUDA = view.Units
	return view
}

// driverOrder is fastest first, unless asked otherwise. Cards of one model are equally fast and stay in PCI order.
func driverOrder(units []*Unit, order string) (numbered []*Unit, known bool) {
	if order == "PCI_BUS_ID" {
		return units, true
	}
	if !slices.ContainsFunc(units, func(u *Unit) bool { return u.GPU.CUDAOrdinal == nil }) {
		return slices.SortedStableFunc(slices.Values(units), func(a, b *Unit) int {
			return cmp.Compare(*a.GPU.CUDAOrdinal, *b.GPU.CUDAOrdinal)
		}), true
	}
	return units, !slices.ContainsFunc(units, func(u *Unit) bool { return u.GPU.Name != units[0].GPU.Name })
}

// The driver ignores whatever follows a number or a whole UUID.
const uuidLength = len("GPU-") + 36

var numberForm = regexp.MustCompile(`^\s*([+-]?\d+)`)

func leadingNumber(entry string) (int, bool) {
	parts := numberForm.FindStringSubmatch(entry)
	if parts == nil {
		return 0, false
	}
	n, err := strconv.Atoi(parts[1])
	return n, err == nil && n >= 0
}

// withPrefix finds the one unit whose UUID starts so. A card in MIG mode stands for its first instance.
func withPrefix(units []*Unit, prefix string) *Unit {
	starts := func(uuid string) bool {
		return len(prefix) > 4 && len(prefix) <= len(uuid) && uuid[:4] == prefix[:4] && strings.EqualFold(uuid[:len(prefix)], prefix)
	}
	var found *Unit
	for _, unit := range units {
		switch {
		case found == nil && (starts(unit.UUID) || starts(unit.GPU.UUID)):
			found = unit
		case starts(unit.UUID) || starts(unit.GPU.UUID) && unit.GPU != found.GPU:
			return nil
		}
	}
	return found
}

// NeedsNothing is what an empty mask needs.
const NeedsNothing = "nothing"

// Needs says how much must be found out about a node to read a mask: nothing if it is empty, and for numbers perhaps
// the driver's order. Ranks that differ in it cannot share one description of their node.
func Needs(env config.Env) string {
	mask, masked := env[MaskVar]
	if _, numbered := leadingNumber(mask); numbered {
		return "order " + env[OrderVar]
	}
	if masked && mask == "" {
		return NeedsNothing
	}
	return "units"
}
