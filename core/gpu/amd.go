package gpu

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/config"
)

// ROCm has two levels. Its runtime reads ROCR_VISIBLE_DEVICES (amd_filter_device.cpp in ROCR-Runtime). Then HIP picks
// among what is left by HIP_VISIBLE_DEVICES or, failing that, CUDA_VISIBLE_DEVICES (rocdevice.cpp in CLR).
const (
	rocrMask   = "ROCR_VISIBLE_DEVICES"
	hipMask    = "HIP_VISIBLE_DEVICES"
	openCLMask = "GPU_DEVICE_ORDINAL"
)

// NoAMDUUID starts the name of a GPU that a mask can name only by number: one with no UUID, or a partition that shares
// its card's.
const NoAMDUUID = "GPU-XX"

// AMD reads and writes ROCm's masks.
var AMD Vendor = amd{}

type amd struct{}

func (amd) ID() string          { return "amd" }
func (amd) String() string      { return "AMD" }
func (amd) Variables() []string { return []string{rocrMask, hipMask, CUDAMask, openCLMask} }

func (amd) Tools() (runtime, monitor string) { return "HIP", "amd-smi" }

// hipVariable names the mask that HIP obeys, or is empty.
func hipVariable(env config.Env) string {
	for _, name := range []string{hipMask, CUDAMask} {
		if _, set := env[name]; set {
			return name
		}
	}
	return ""
}

func (amd) HidesAll(env config.Env) bool {
	for _, name := range []string{rocrMask, hipVariable(env)} {
		if mask, masked := env[name]; masked && mask == "" {
			return true
		}
	}
	return false
}

func (amd) Show(shown []*Unit, env config.Env) config.Env {
	names := make([]string, len(shown))
	places := make([]string, len(shown))
	for i, unit := range shown {
		names[i] = unit.UUID
		if strings.HasPrefix(unit.UUID, NoAMDUUID) {
			names[i] = strconv.Itoa(rocrNumber(unit))
		}
		places[i] = strconv.Itoa(i)
	}
	changes := config.Env{rocrMask: strings.Join(names, ",")}
	// These count within the new mask, so they must now let all of it through.
	for _, name := range []string{hipMask, CUDAMask, openCLMask} {
		if _, set := env[name]; set {
			changes[name] = strings.Join(places, ",")
		}
	}
	return changes
}

// rocrNumber follows the kernel's order, which need not be PCI order.
func rocrNumber(u *Unit) int { return or(u.ordinal, u.SMI) }

func (amd) Visible(units []*Unit, env config.Env) View {
	view := View{Units: units}
	view.Numbered = slices.SortedStableFunc(slices.Values(units), func(a, b *Unit) int {
		return cmp.Compare(rocrNumber(a), rocrNumber(b))
	})
	if mask, masked := env[rocrMask]; masked {
		view = narrow(view, rocrMask, mask, rocrEntry)
	}
	if name := hipVariable(env); name != "" {
		view = narrow(view, name, env[name], hipEntry)
	}
	return view
}

// An entryReader gives the unit that one entry of a mask names, or nil where the list ends. before is those so far.
type entryReader func(entry string, numbered, before []*Unit) *Unit

func narrow(wider View, name, mask string, read entryReader) View {
	view := View{Mask: strings.TrimSpace(wider.Mask + " " + name + "=" + mask), Warning: wider.Warning}
	for entry := range strings.SplitSeq(strings.TrimSuffix(mask, ","), ",") {
		unit := read(entry, wider.Numbered, view.Units)
		if unit == nil {
			if len(wider.Units) > 0 && mask != "" && mask != "-1" {
				view.Warning = stoppedReading(view, entry)
			}
			break
		}
		if !slices.Contains(view.Units, unit) {
			view.Units = append(view.Units, unit)
		}
	}
	view.Numbered = view.Units
	return view
}

// rocrEntry takes any case and blanks, the start of a UUID, and numbers as C's strtol does. A repeat ends the list.
func rocrEntry(entry string, numbered, before []*Unit) *Unit {
	entry = strings.ToUpper(strings.TrimSpace(entry))
	unit := withAMDPrefix(numbered, entry)
	if number, err := strconv.ParseInt(entry, 0, 32); err == nil && 0 <= number && int(number) < len(numbered) {
		unit = numbered[number]
	}
	if slices.Contains(before, unit) {
		return nil
	}
	return unit
}

// hipEntry takes a UUID, or a number written plainly. A repeat is passed over.
func hipEntry(entry string, numbered, _ []*Unit) *Unit {
	number, err := strconv.Atoi(entry)
	if err == nil && entry == strconv.Itoa(number) && 0 <= number && number < len(numbered) {
		return numbered[number]
	}
	return withAMDPrefix(numbered, entry)
}

func withAMDPrefix(units []*Unit, prefix string) *Unit {
	if strings.HasPrefix(prefix, NoAMDUUID[:len("GPU-X")]) {
		return nil
	}
	return WithPrefix(units, prefix)
}
