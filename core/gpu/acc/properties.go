package acc

import (
	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/host"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/place/bind"
)

type properties struct {
	numbers map[abi.Property]uint64
	texts   map[abi.Property]string
}

func (d *Devices) GetProperty(number int, t abi.DeviceType, property abi.Property) (value uint64, err error) {
	err = d.with(func() error {
		all, err := d.describe(number, t)
		value = all.numbers[property]
		return err
	})
	return value, err
}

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

// describe asks NVML, so it makes no context. A device that does not exist has no properties.
func (d *Devices) describe(number int, t abi.DeviceType) (properties, error) {
	switch {
	case d.meansGPU(t) && number >= 0 && number < d.count:
		return d.describeGPU(number)
	case d.meansGPU(t) || number != 0 || t != abi.DeviceHost && t != abi.DeviceDefault:
		return properties{}, nil
	}
	var info unix.Sysinfo_t
	err := unix.Sysinfo(&info)
	return properties{
		map[abi.Property]uint64{
			abi.PropertyMemory: info.Totalram * uint64(info.Unit), abi.PropertyFreeMemory: info.Freeram * uint64(info.Unit),
			abi.PropertySharedMemorySupport: 1,
		},
		map[abi.Property]string{abi.PropertyName: "host", abi.PropertyVendor: "Rankyoke", abi.PropertyDriver: "none"},
	}, err
}

func (d *Devices) describeGPU(number int) (properties, error) {
	probe, err := d.probe()
	if err != nil {
		return properties{}, err
	}
	survey, err := probe.Survey()
	if err != nil {
		return properties{}, err
	}
	node := probe.Describe(survey)
	var unit *bind.Unit
	if cuda.Started() {
		devices, _ := cuda.Devices()
		for _, u := range node.Units() {
			if cuda.Ordinal(devices, u.UUID) == number {
				unit = u
			}
		}
	} else {
		if view := bind.Visible(node.Units(), probe.Env); view.CUDA == nil || view.Ambiguous {
			err = probe.AddCUDAOrder(&node)
		}
		if numbered := bind.Visible(node.Units(), probe.Env).CUDA; number < len(numbered) {
			unit = numbered[number]
		}
	}
	if unit == nil || err != nil {
		return properties{}, err
	}
	return properties{
		map[abi.Property]uint64{abi.PropertyMemory: unit.Memory, abi.PropertyFreeMemory: unit.Free},
		map[abi.Property]string{
			abi.PropertyName: unit.GPU.Name, abi.PropertyVendor: "NVIDIA", abi.PropertyDriver: survey.Driver + " (CUDA " + survey.CUDA + ")",
		},
	}, nil
}
