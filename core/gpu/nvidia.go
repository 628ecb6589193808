package gpu

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/lazy"
)

// The CUDA driver's variables.
const (
	CUDAMask  = "CUDA_VISIBLE_DEVICES"
	CUDAOrder = "CUDA_DEVICE_ORDER"
)

// NVIDIA reads and writes the CUDA driver's mask.
var NVIDIA Vendor = nvidia{}

type nvidia struct{}

func (nvidia) ID() string          { return "nvidia" }
func (nvidia) String() string      { return "NVIDIA" }
func (nvidia) Variables() []string { return []string{CUDAMask, CUDAOrder} }

func (nvidia) Tools() (runtime, monitor string) { return "CUDA", "nvidia-smi" }

func (nvidia) HidesAll(env config.Env) bool {
	mask, masked := env[CUDAMask]
	return masked && mask == ""
}

func (nvidia) Show(shown []*Unit, _ config.Env) config.Env {
	uuids := make([]string, len(shown))
	for i, unit := range shown {
		uuids[i] = unit.UUID
	}
	return config.Env{CUDAMask: strings.Join(uuids, ",")}
}

func isLost(u *Unit) bool { return u.Card.Mode == Lost }

func (nvidia) Visible(units []*Unit, env config.Env) View {
	numbered, doubt := cudaNumbering(units, env[CUDAOrder])
	if slices.ContainsFunc(units, isLost) {
		units = slices.DeleteFunc(slices.Clone(units), isLost)
	}
	mask, masked := env[CUDAMask]
	switch {
	case !masked && doubt == "":
		return View{Units: units, Numbered: numbered}
	case !masked:
		return View{Units: units}
	}

	view := View{Mask: CUDAMask + "=" + mask}
	// The first entry decides whether the list is of UUIDs or of numbers.
	byUUID := strings.HasPrefix(mask, "GPU-") || strings.HasPrefix(mask, "MIG-")
	for entry := range strings.SplitSeq(strings.TrimSuffix(mask, ","), ",") {
		var unit *Unit
		number, isNumber := leadingNumber(entry)
		switch {
		case byUUID:
			unit = WithPrefix(units, entry[:min(len(entry), cudaUUIDLength)])
		case isNumber && number < len(numbered):
			unit = numbered[number]
		}
		if !byUUID && isNumber && number < len(units) && doubt != "" {
			view.Ambiguous = fault.New(abi.ErrOther, "%s is ambiguous: %s", view.Mask, doubt).
				Fix("name the GPUs by UUID, set %s=PCI_BUS_ID, or give each GPU's cuda_ordinal in the job description",
					CUDAOrder)
		}
		if unit == nil {
			if len(units) > 0 && !slices.Contains([]string{"", "-1", "NoDevFiles"}, mask) {
				view.Warning = stoppedReading(view, entry)
			}
			break
		}
		if slices.Contains(view.Units, unit) {
			return View{Mask: view.Mask, Warning: view.Mask + " names a GPU twice, so the driver sees none"}
		}
		view.Units = append(view.Units, unit)
	}
	view.Numbered = view.Units
	return view
}

func stoppedReading(view View, entry string) string {
	return fmt.Sprintf("%s: the driver stops reading at %q, which names no GPU here, and sees %d",
		view.Mask, entry, len(view.Units))
}

// cudaNumbering gives the unit that each number of a mask names. If that is a guess, doubt says why.
// CUDA puts the fastest first unless asked otherwise. Cards of one model are equally fast, and stay in PCI order.
func cudaNumbering(units []*Unit, order string) (numbered []*Unit, doubt string) {
	hasOrdinal := func(u *Unit) bool { return u.ordinal != nil }
	instancesKnown := slices.ContainsFunc(units, func(u *Unit) bool { return u.IsInstance() && hasOrdinal(u) })
	for i, unit := range units {
		// Unless the driver has said otherwise, a number counts cards, and names a card's first instance.
		firstOfCard := i == 0 || units[i-1].Card != unit.Card
		if !isLost(unit) && (firstOfCard || instancesKnown && order != "PCI_BUS_ID") {
			numbered = append(numbered, unit)
		}
	}
	ordinal := func(u *Unit) *int { return cmp.Or(u.ordinal, u.Card.Ordinal) }
	switch {
	case order == "PCI_BUS_ID":
	case !slices.ContainsFunc(numbered, func(u *Unit) bool { return ordinal(u) == nil }):
		slices.SortStableFunc(numbered, func(a, b *Unit) int { return cmp.Compare(*ordinal(a), *ordinal(b)) })
	case slices.ContainsFunc(units, isLost):
		doubt = "the driver has lost a GPU, which may have changed the numbers"
	case slices.ContainsFunc(units, (*Unit).IsInstance) && len(units) > 1:
		doubt = "a number may count GPUs or MIG instances"
	case slices.ContainsFunc(units, func(u *Unit) bool { return u.Card.Name != units[0].Card.Name }):
		doubt = "the GPUs are of different models, and CUDA numbers the fastest first"
	}
	return numbered, doubt
}

// The driver ignores whatever follows a number or a whole UUID.
const cudaUUIDLength = len("GPU-") + 36

var numberForm = lazy.Regexp(`^\s*([+-]?\d+)`)

func leadingNumber(entry string) (int, bool) {
	if len(entry) == 1 {
		return int(entry[0] - '0'), '0' <= entry[0] && entry[0] <= '9'
	}
	parts := numberForm().FindStringSubmatch(entry)
	if parts == nil {
		return 0, false
	}
	n, err := strconv.Atoi(parts[1])
	return n, err == nil && n >= 0
}

// CUDANumbers lists the numbers with which a process's CUDA mask starts.
func CUDANumbers(env config.Env) (numbers []int) {
	for entry := range strings.SplitSeq(env[CUDAMask], ",") {
		number, ok := leadingNumber(entry)
		if !ok {
			break
		}
		numbers = append(numbers, number)
	}
	return numbers
}
