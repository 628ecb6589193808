package launch

import (
	"fmt"
	"strconv"

	"rankyoke/core/base/fault"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

// Many programs pass their local rank as the device number. A bound rank sees fewer devices than that, and the program's
// runtime then says only that the number is out of range.

const passesLocalRank = "if it passes its local rank, set RYK_BIND=order; if it drives several GPUs, set RYK_GPUS_PER_RANK"

// adviceFor gives the remedy for a bound rank that has failed, if its program chooses devices itself.
func adviceFor(at *bind.Placement, program string) string {
	if !at.HidesGPUs() {
		return ""
	}
	objects, _ := machine.Objects(program)
	chooser, _ := machine.DeviceCalls(objects...)
	switch {
	case chooser == "":
		return ""
	case len(at.Shown) == 0:
		return fmt.Sprintf("the rank was bound to the host and saw no GPU, and the program chooses one itself with %s; "+
			"if that is what failed, give every rank a GPU with RYK_SURPLUS=share and no none in RYK_MAP", chooser)
	}
	return fmt.Sprintf("the rank was bound and saw %s, and the program chooses its device itself with %s; %s",
		inSight(at), chooser, passesLocalRank)
}

// BlindChoice warns of a program that chooses a device without counting them, on a rank whose local rank is not one.
func BlindChoice(at *bind.Placement, program string) []string {
	if !at.HidesGPUs() || len(at.Shown) == 0 {
		return nil
	}
	path, _ := findProgram(program)
	object, _ := machine.ReadObject(path)
	chooser, counts := machine.DeviceCalls(object)
	if chooser == "" || counts {
		return nil
	}
	return []string{fmt.Sprintf("local rank %d will see %s, and %s chooses its device with %s without counting them; %s; "+
		"RYK_BIND=auto ends this warning", at.LocalRank, inSight(at), program, chooser, passesLocalRank)}
}

func inSight(at *bind.Placement) string {
	numbers := "device 0"
	if last := len(at.Shown) - 1; last > 0 {
		numbers = "devices 0 to " + strconv.Itoa(last)
	}
	return fmt.Sprintf("only %s, as %s", fault.Count(len(at.Shown), "GPU"), numbers)
}
