package machine

import (
	"io/fs"
	"math"
	"math/bits"
	"path"
	"runtime"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/cpuset"
)

// cpuMask has room for more CPUs than unix.CPUSet's 1,024.
type cpuMask [256]uint64

func (m *cpuMask) syscall(number uintptr) error {
	_, _, errno := unix.RawSyscall(number, 0, unsafe.Sizeof(*m), uintptr(unsafe.Pointer(m)))
	if errno != 0 {
		return errno
	}
	return nil
}

// Affinity is the CPUs that the calling thread may use.
func Affinity() cpuset.Set {
	var mask cpuMask
	_ = mask.syscall(unix.SYS_SCHED_GETAFFINITY)
	var cpus cpuset.Set
	for i, word := range &mask {
		for ; word != 0; word &= word - 1 {
			cpus = append(cpus, i*64+bits.TrailingZeros64(word))
		}
	}
	return cpus
}

// PinThread confines the calling thread, and whatever it then starts or execs.
func PinThread(cpus cpuset.Set) error {
	var mask cpuMask
	for _, cpu := range cpus {
		mask[cpu/64] |= 1 << (cpu % 64)
	}
	return mask.syscall(unix.SYS_SCHED_SETAFFINITY)
}

// PermittedCPUs is what the job's cgroup allows, however this process is pinned. A thread of our own
// asks for every CPU, and the kernel says which it got.
func PermittedCPUs() cpuset.Set {
	answer := make(chan cpuset.Set)
	go func() {
		runtime.LockOSThread()
		own := Affinity()
		_ = PinThread(cpuset.Union(own, readCPUs(root, onlineCPUs)))
		permitted := Affinity()
		_ = PinThread(own)
		answer <- permitted
	}()
	return <-answer
}

// UsableCPUs is how many ranks can run at once: the CPUs, or fewer under a cgroup's quota.
func UsableCPUs() int { return min(len(Affinity()), quota(root)) }

func quota(files fs.FS) int {
	cpus := math.MaxInt
	limit := func(quota, period string) {
		q, _ := strconv.Atoi(quota)
		if p, _ := strconv.Atoi(period); q > 0 && p > 0 {
			cpus = min(cpus, max(q/p, 1))
		}
	}
	for line := range strings.Lines(readLine(files, "proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && !strings.Contains(","+fields[1]+",", ",cpu,") {
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			folder := path.Join("sys/fs/cgroup", fields[1], group)
			quota, period, _ := strings.Cut(readLine(files, folder+"/cpu.max"), " ")
			limit(quota, period)
			limit(readLine(files, folder+"/cpu.cfs_quota_us"), readLine(files, folder+"/cpu.cfs_period_us"))
			if group == "/" {
				break
			}
		}
	}
	return cpus
}
