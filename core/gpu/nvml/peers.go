package nvml

import "github.com/NVIDIA/go-nvml/pkg/nvml"

// AllPeers tells whether each GPU of this machine can read the memory of every other. In doubt it says no.
func AllPeers() bool {
	library := nvml.New()
	if library.Init() != nvml.SUCCESS {
		return false
	}
	defer func() { _ = library.Shutdown() }()
	count, status := library.DeviceGetCount()
	if status != nvml.SUCCESS {
		return false
	}
	var earlier []nvml.Device
	for index := range count {
		device, status := library.DeviceGetHandleByIndex(index)
		if status != nvml.SUCCESS {
			// The job cannot use this one.
			continue
		}
		for _, other := range earlier {
			access, status := device.GetP2PStatus(other, nvml.P2P_CAPS_INDEX_READ)
			if status != nvml.SUCCESS || access != nvml.P2P_STATUS_OK {
				return false
			}
		}
		earlier = append(earlier, device)
	}
	return true
}
