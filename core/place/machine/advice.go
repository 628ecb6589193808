package machine

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"rankyoke/core/base/fault"
	"rankyoke/core/base/lazy"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/diagnose"
)

// Many programs pass their local rank as the device number. A bound rank sees fewer devices than that, and the
// program's runtime then says only that the number is out of range.

// The calls by which a program chooses a GPU, and those by which it counts them, in C and in Fortran.
var (
	choosing = lazy.Regexp(`(?i)^((?:ryk_)?acc_set_device_num|omp_set_default_device|(?:cuda|hip)SetDevice|` +
		`(?:cu|hip)DeviceGet|cuDevicePrimaryCtxRetain|cuCtxCreate)(?:_8|_h|_v\d)*_*$`)
	counting = lazy.Regexp(`(?i)(acc|omp)_get_num_devices|GetDeviceCount|DeviceGetCount`)
)

// DeviceCalls names a call by which some object chooses its GPU, if any does, and tells whether any counts the GPUs.
func DeviceCalls(objects ...diagnose.Object) (chooser string, counts bool) {
	for _, object := range objects {
		for _, symbol := range object.Imports {
			counts = counts || counting().MatchString(symbol)
			if match := choosing().FindStringSubmatch(symbol); match != nil && chooser == "" {
				chooser = match[1]
			}
		}
	}
	return chooser, counts
}

// hasKernels tells whether nvcc has built a program. It links CUDA's runtime statically, so the calls cannot be seen.
func hasKernels(program string) bool {
	file, err := elf.Open(program)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return file.Section(".nv_fatbin") != nil
}

// Advice gives the remedy for a bound rank that has failed, if its program chooses devices itself.
func Advice(at *bind.Placement, program string) string {
	if !at.HidesGPUs() {
		return ""
	}
	objects, _ := Objects(program)
	return advice(program, objects, len(at.Shown), at.LocalRank)
}

// OwnAdvice is Advice for this process, if its local rank is not one of its devices.
func (p Probe) OwnAdvice() string {
	binding := p.Binding()
	launch, _ := bind.Launched(p.Env)
	if binding == nil || p.Settings.Order || launch.LocalRank < binding.Visible {
		return ""
	}
	if binding.Visible == 0 && binding.HostOnlyBy == "" {
		return ""
	}
	program, _ := os.Executable()
	object, _ := ReadObject(program)
	return advice(program, []diagnose.Object{object}, binding.Visible, launch.LocalRank)
}

const passesLocalRank = "if it passes its local rank, set RYK_BIND=order; " +
	"if it drives several GPUs, set RYK_GPUS_PER_RANK"

func advice(program string, objects []diagnose.Object, visible, localRank int) string {
	chooser, _ := DeviceCalls(objects...)
	chooses := "chooses its device itself with " + chooser
	if chooser == "" {
		if localRank < visible || !hasKernels(program) {
			return ""
		}
		chooses = "may choose its device itself"
	}
	if visible == 0 {
		return fmt.Sprintf("the rank was bound to the host and saw no GPU, and the program %s; "+
			"if that is what failed, change RYK_SURPLUS or RYK_MAP to give every rank one", chooses)
	}
	return fmt.Sprintf("the rank was bound and saw %s, and the program %s; %s",
		inSight(visible), chooses, passesLocalRank)
}

// BlindChoice warns of a program that chooses a device without counting them, on a rank whose local rank is not one.
func BlindChoice(at *bind.Placement, program string) []string {
	if !at.HidesGPUs() || len(at.Shown) == 0 {
		return nil
	}
	path, _ := exec.LookPath(program)
	object, _ := ReadObject(path)
	chooser, counts := DeviceCalls(object)
	if chooser == "" || counts {
		return nil
	}
	return []string{fmt.Sprintf("local rank %d will see %s, and %s chooses its device with %s without counting them; "+
		"%s; RYK_BIND=auto ends this warning", at.LocalRank, inSight(len(at.Shown)), program, chooser, passesLocalRank)}
}

func inSight(visible int) string {
	numbers := "device 0"
	if visible > 1 {
		numbers = "devices 0 to " + strconv.Itoa(visible-1)
	}
	return fmt.Sprintf("only %s, as %s", fault.Count(visible, "GPU"), numbers)
}
