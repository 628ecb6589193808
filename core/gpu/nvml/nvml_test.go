package nvml

import (
	"fmt"
	"testing"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
	"github.com/NVIDIA/go-nvml/pkg/nvml/mock"
	"github.com/NVIDIA/go-nvml/pkg/nvml/mock/dgxa100"
	"github.com/NVIDIA/go-nvml/pkg/nvml/mock/dgxb200"
	"github.com/NVIDIA/go-nvml/pkg/nvml/mock/dgxh100"
	"github.com/NVIDIA/go-nvml/pkg/nvml/mock/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/gpu"
)

func nobody(int) bool { return false }

func card(machine *server.Server, index int) *server.Device {
	return machine.Devices[index].(*server.Device)
}

// idle adds what the mock machines leave out. Their cards differ only in PCI domain, in falling order.
func idle(machine *server.Server) *server.Server {
	for index := range machine.Devices {
		d := card(machine, index)
		d.MemoryInfo.Free = d.MemoryInfo.Total
		d.GetPciInfoFunc = func() (nvml.PciInfo, nvml.Return) {
			return nvml.PciInfo{Domain: uint32(0x19 - index), Bus: 1}, nvml.SUCCESS
		}
		d.GetComputeModeFunc = func() (nvml.ComputeMode, nvml.Return) { return nvml.COMPUTEMODE_DEFAULT, nvml.SUCCESS }
		d.GetComputeRunningProcessesFunc = func() ([]nvml.ProcessInfo, nvml.Return) { return nil, nvml.SUCCESS }
		d.GetMPSComputeRunningProcessesFunc = d.GetComputeRunningProcessesFunc
	}
	machine.SystemGetProcessNameFunc = func(int) (string, nvml.Return) { return "./app", nvml.SUCCESS }
	return machine
}

func TestAProcessThatEndsDuringTheSurveyHoldsNothing(t *testing.T) {
	machine := idle(dgxa100.New())
	running := []nvml.ProcessInfo{{Pid: 42}}
	card(machine, 0).GetComputeRunningProcessesFunc = func() ([]nvml.ProcessInfo, nvml.Return) {
		return running, nvml.SUCCESS
	}
	found, err := survey(machine, func(int) bool {
		running = nil
		return false
	})
	require.NoError(t, err)
	assert.Zero(t, found.Cards[0].HeldBy)
}

func TestDGXMachines(t *testing.T) {
	machines := map[string]*server.Server{"A100": dgxa100.New(), "H100": dgxh100.New(), "B200": dgxb200.New()}
	for model, machine := range machines {
		found, err := survey(idle(machine), nobody)
		require.NoError(t, err)
		require.Len(t, found.Cards, 8)
		for index, got := range found.Cards {
			want := card(machine, index)
			assert.Contains(t, got.Name, model)
			assert.Equal(t, gpu.Card{
				UUID: want.UUID, Name: want.Config.Name, PCI: fmt.Sprintf("%04x:01:00.0", 0x19-index),
				MemoryMiB: want.Config.MemoryMB, FreeMiB: &want.Config.MemoryMB,
				SMIIndex: &index, CC: fmt.Sprintf("%d.0", want.Config.CudaMajor),
			}, got)
		}
		first := gpu.Units(found.Cards)[0]
		assert.Equal(t, card(machine, 7).UUID, first.UUID, "the first in PCI order")
		assert.Equal(t, 7, first.SMI)
	}
}

func TestOurOwnProcessesAreNotHolders(t *testing.T) {
	machine := idle(dgxa100.New())
	d := card(machine, 0)
	d.MemoryInfo.Free -= 3 << 30
	d.GetComputeModeFunc = func() (nvml.ComputeMode, nvml.Return) {
		return nvml.COMPUTEMODE_EXCLUSIVE_PROCESS, nvml.SUCCESS
	}
	d.GetComputeRunningProcessesFunc = func() ([]nvml.ProcessInfo, nvml.Return) {
		return []nvml.ProcessInfo{{Pid: 42, UsedGpuMemory: 3 << 30}}, nvml.SUCCESS
	}
	for ours, wanted := range map[bool][2]int{false: {42, 37888}, true: {0, 40960}} {
		found, err := survey(machine, func(int) bool { return ours })
		require.NoError(t, err)
		assert.Equal(t, gpu.Exclusive, found.Cards[0].Mode)
		assert.Equal(t, wanted, [2]int{found.Cards[0].HeldBy, int(*found.Cards[0].FreeMiB)})
	}
}

func TestMIGInstancesAreUnits(t *testing.T) {
	machine := idle(dgxa100.New())
	d := card(machine, 7)
	d.MigMode = nvml.DEVICE_MIG_ENABLE
	d.GetMemoryInfoFunc = func() (nvml.Memory, nvml.Return) { return nvml.Memory{}, nvml.ERROR_NO_PERMISSION }
	d.GetMaxMigDeviceCountFunc = func() (int, nvml.Return) { return 7, nvml.SUCCESS }
	d.GetMigDeviceHandleByIndexFunc = func(slot int) (nvml.Device, nvml.Return) {
		if slot%4 != 1 {
			return nil, nvml.ERROR_NOT_FOUND
		}
		return &mock.Device{
			GetUUIDFunc: func() (string, nvml.Return) { return fmt.Sprint("MIG-", slot), nvml.SUCCESS },
			GetMemoryInfoFunc: func() (nvml.Memory, nvml.Return) {
				return nvml.Memory{Total: 5 << 30}, nvml.SUCCESS
			},
			GetComputeRunningProcessesFunc: d.GetComputeRunningProcessesFunc,
		}, nvml.SUCCESS
	}
	found, err := survey(machine, nobody)
	require.NoError(t, err)
	units := gpu.Units(found.Cards)
	require.Len(t, units, 9)
	assert.Equal(t, []any{"MIG-1", "MIG-5", uint64(5 << 30)}, []any{units[0].UUID, units[1].UUID, units[1].Memory})
}

func TestRefusedHandles(t *testing.T) {
	refusing := func(status nvml.Return, except int) (gpu.Survey, error) {
		machine := idle(dgxa100.New())
		machine.DeviceGetHandleByIndexFunc = func(index int) (nvml.Device, nvml.Return) {
			if index == except {
				return machine.Devices[index], nvml.SUCCESS
			}
			return nil, status
		}
		return survey(machine, nobody)
	}
	found, err := refusing(nvml.ERROR_NO_PERMISSION, 5)
	require.NoError(t, err, "the others are outside the cgroup")
	require.Len(t, found.Cards, 1)
	assert.Equal(t, 5, *found.Cards[0].SMIIndex)

	_, err = refusing(nvml.ERROR_NO_PERMISSION, -1)
	assert.ErrorContains(t, err, "no permission")
	_, err = refusing(nvml.ERROR_GPU_IS_LOST, -1)
	assert.ErrorContains(t, err, "GPU 0: the GPU has fallen off the bus")

	found, err = refusing(nvml.ERROR_GPU_IS_LOST, 3)
	require.NoError(t, err, "one GPU still works")
	assert.Equal(t, gpu.Lost, found.Cards[2].Mode)
	assert.Empty(t, found.Cards[3].Mode)
}
