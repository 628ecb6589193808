package acc

import (
	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/host"
	"rankyoke/core/gpu"
	"rankyoke/core/gpu/cuda"
)

type properties struct {
	numbers map[abi.Property]uint64
	texts   map[abi.Property]string
}

// GetProperty gives a device's numeric property, or 0.
func (d *Devices) GetProperty(number int, t abi.DeviceType, property abi.Property) (value uint64, err error) {
	err = d.with(func() error {
		all, err := d.describe(number, t)
		value = all.numbers[property]
		return err
	})
	return value, err
}

// GetPropertyString gives a device's property as a text that lasts as long as the process, or NULL.
func (d *Devices) GetPropertyString(number int, t abi.DeviceType, property abi.Property) (value abi.Text, err error) {
	err = d.with(func() error {
		all, err := d.describe(number, t)
		if text, ok := all.texts[property]; ok {
			if d.texts[text] == 0 {
				d.texts[text] = host.Keep(text)
			}
			value = d.texts[text]
		}
		return err
	})
	return value, err
}

// describe makes no context. A device that does not exist has no properties.
func (d *Devices) describe(number int, t abi.DeviceType) (properties, error) {
	switch {
	case d.meansGPU(t) && number >= 0 && number < d.count:
		return d.describeGPU(number)
	case d.meansHost(t) && number == 0:
		return describeHost()
	}
	return properties{}, nil
}

func describeHost() (properties, error) {
	var info unix.Sysinfo_t
	err := unix.Sysinfo(&info)
	return properties{
		numbers: map[abi.Property]uint64{
			abi.PropertyMemory:              info.Totalram * uint64(info.Unit),
			abi.PropertyFreeMemory:          info.Freeram * uint64(info.Unit),
			abi.PropertySharedMemorySupport: 1,
		},
		texts: map[abi.Property]string{
			abi.PropertyName:   "host",
			abi.PropertyVendor: "Rankyoke",
			abi.PropertyDriver: "none",
		},
	}, err
}

func (d *Devices) describeGPU(number int) (properties, error) {
	machine, err := d.machine()
	if err != nil {
		return properties{}, err
	}
	seen, err := d.devicesOf(d.vendor, machine)
	if err != nil {
		return properties{}, err
	}
	survey, err := machine.Survey()
	for _, unit := range gpu.Units(survey.Cards) {
		if cuda.Ordinal(seen, unit.UUID) != number {
			continue
		}
		return properties{
			numbers: map[abi.Property]uint64{abi.PropertyMemory: unit.Memory, abi.PropertyFreeMemory: unit.Free},
			texts: map[abi.Property]string{
				abi.PropertyName:   unit.Card.Name,
				abi.PropertyVendor: unit.Vendor.String(),
				abi.PropertyDriver: survey.Drivers[unit.Vendor],
			},
		}, nil
	}
	return properties{}, err
}
