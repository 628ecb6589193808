package rocm

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/gpu"
)

// The kernel's driver, KFD, lists each NUMA node and then each GPU as a node of its own. ROCm's runtime numbers the
// GPUs in that order, and passes over those whose device files it may not open (topology.c in libhsakmt).
const (
	kfd         = "sys/class/kfd/kfd"
	amdVendorID = 0x1002
)

// Survey finds the GPUs that this process may use. files is the root of the file system, and canOpen tries a device
// file there. Processes for which ours is true do not count as holders.
func Survey(files fs.FS, canOpen func(path string) bool, ours func(pid int) bool) gpu.Survey {
	folders, _ := fs.Glob(files, kfd+"/topology/nodes/[0-9]*")
	if len(folders) == 0 || !canOpen("dev/kfd") {
		return gpu.Survey{}
	}
	slices.SortFunc(folders, func(a, b string) int { return cmp.Compare(lastNumber(a), lastNumber(b)) })

	var nodes []node
	cpuNodes := map[uint64]bool{}
	uses := map[uint64]int{}
	for _, folder := range folders {
		n := node{files: files, folder: folder, properties: readProperties(files, folder)}
		switch {
		case n.properties["simd_count"] == 0:
			cpuNodes[uint64(lastNumber(folder))] = n.properties["cpu_cores_count"] > 0
		case n.properties["vendor_id"] == amdVendorID && canOpen("dev/dri/"+n.renderName()):
			nodes = append(nodes, n)
			uses[n.properties["unique_id"]]++
		}
	}

	version := cmp.Or(readLine(files, "sys/module/amdgpu/version"), "of the kernel")
	survey := gpu.Survey{Drivers: map[gpu.Vendor]string{gpu.AMD: "amdgpu " + version}, Processes: map[string][]int{}}
	for ordinal, n := range nodes {
		card := n.card(uses[n.properties["unique_id"]] == 1)
		card.Ordinal = &ordinal
		card.NUMA = n.nearestCPUs(cpuNodes)
		survey.Processes[card.UUID] = n.addUsage(&card, ours)
		survey.Cards = append(survey.Cards, card)
	}
	return survey
}

// node is one GPU, or one partition of a GPU.
type node struct {
	files      fs.FS
	folder     string
	properties map[string]uint64
}

func (n node) renderName() string { return fmt.Sprint("renderD", n.properties["drm_render_minor"]) }

// card describes the node. Its UUID serves in a mask only if no other node has the same.
func (n node) card(uniqueID bool) gpu.Card {
	location := n.properties["location_id"]
	card := gpu.Card{
		UUID:   fmt.Sprintf("GPU-%016x", n.properties["unique_id"]),
		Vendor: gpu.AMD.ID(),
		// A partition's number stands where the function would, so all of a card's have its address.
		PCI: fmt.Sprintf("%04x:%02x:%02x.0", n.properties["domain"], location>>8&0xff, location>>3&0x1f),
	}
	if !uniqueID || n.properties["unique_id"] == 0 {
		card.UUID = fmt.Sprint(gpu.NoAMDUUID, "-", lastNumber(n.folder))
	}

	card.Name = readLine(n.files, "sys/bus/pci/devices/"+card.PCI+"/product_name")
	if target := n.properties["gfx_target_version"]; target != 0 {
		architecture := fmt.Sprintf("gfx%d%x%x", target/10000, target/100%100, target%100)
		card.Name = cmp.Or(card.Name, "AMD") + " " + architecture
	}
	card.Name = cmp.Or(card.Name, fmt.Sprintf("AMD device %#x", n.properties["device_id"]))

	const publicVRAM, privateVRAM = 1, 2
	banks, _ := fs.Glob(n.files, n.folder+"/mem_banks/[0-9]*")
	for _, folder := range banks {
		bank := readProperties(n.files, folder)
		if bank["heap_type"] == publicVRAM || bank["heap_type"] == privateVRAM {
			card.MemoryMiB += bank["size_in_bytes"] >> 20
		}
	}
	return card
}

// nearestCPUs follows the node's own link to a NUMA node. Links through other GPUs are listed elsewhere.
func (n node) nearestCPUs(cpuNodes map[uint64]bool) *int {
	links, _ := fs.Glob(n.files, n.folder+"/io_links/[0-9]*")
	for _, folder := range links {
		if to, linked := readProperties(n.files, folder)["node_to"]; linked && cpuNodes[to] {
			return new(int(to))
		}
	}
	return nil
}

// addUsage gives the card its holder and its free memory, and lists the processes that have memory on it.
func (n node) addUsage(card *gpu.Card, ours func(pid int) bool) (pids []int) {
	id, err := strconv.Atoi(readLine(n.files, n.folder+"/gpu_id"))
	if err != nil {
		return nil
	}
	var others uint64
	accounts, _ := fs.Glob(n.files, fmt.Sprintf("%s/proc/[0-9]*/vram_%d", kfd, id))
	for _, account := range accounts {
		bytes, _ := strconv.ParseUint(readLine(n.files, account), 10, 64)
		if bytes == 0 {
			continue
		}
		pid := lastNumber(path.Dir(account))
		pids = append(pids, pid)
		// One of this job's that has just ended cannot be recognised, but its account has gone too.
		if !ours(pid) && readLine(n.files, account) != "" {
			card.HeldBy = pid
			others += bytes >> 20
		}
	}
	card.FreeMiB = new(card.MemoryMiB - min(others, card.MemoryMiB))
	return pids
}

// readProperties reads a folder's list of names and numbers. A device cgroup makes that of a hidden GPU unreadable.
func readProperties(files fs.FS, folder string) map[string]uint64 {
	properties := map[string]uint64{}
	for line := range strings.Lines(readLine(files, folder+"/properties")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		properties[name], _ = strconv.ParseUint(value, 10, 64)
	}
	return properties
}

func readLine(files fs.FS, name string) string {
	text, _ := fs.ReadFile(files, name)
	return strings.TrimSpace(string(text))
}

func lastNumber(name string) int {
	number, _ := strconv.Atoi(path.Base(name))
	return number
}
