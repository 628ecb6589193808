package watch

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"rankyoke/core/engine/deadlock/counts"
)

// procList reads a file of strings that end in NUL. The list is never empty.
func procList(pid int, name string) []string {
	list, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return strings.Split(strings.TrimSuffix(string(list), "\x00"), "\x00")
}

// taskStatus is the fields of a process's or a thread's status file. It is empty if there is no such task.
func taskStatus(folder string) map[string]string {
	text, _ := os.ReadFile(folder + "/status")
	fields := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(line, ":")
		fields[name] = strings.TrimSpace(value)
	}
	return fields
}

func parentOf(pid int) int {
	parent, _ := strconv.Atoi(taskStatus(fmt.Sprint("/proc/", pid))["PPid"])
	return parent
}

func isDead(status map[string]string) bool {
	return status["State"] == "" || strings.ContainsAny(status["State"][:1], "ZX")
}

// hasEnded is true of a process that its parent has not yet collected, too.
func hasEnded(pid int) bool {
	status := taskStatus(fmt.Sprint("/proc/", pid))
	// A main thread that has called pthread_exit is a zombie among living threads.
	return isDead(status) && (status["Threads"] == "" || status["Threads"] == "1")
}

// examine says what a process is doing, and lists its threads but for those of Rankyoke's library.
func examine(pid int) (activity counts.Activity, threads []int) {
	tasks, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	seen := map[counts.Activity]bool{}
	for _, task := range tasks {
		status := taskStatus(fmt.Sprintf("/proc/%d/task/%s", pid, task.Name()))
		if isDead(status) || status["Name"] == "rankyoke" {
			continue
		}
		id, _ := strconv.Atoi(task.Name())
		threads = append(threads, id)
		seen[activityOf(status)] = true
	}
	for _, activity := range []counts.Activity{counts.Debugged, counts.Stopped, counts.Running} {
		if seen[activity] {
			return activity, threads
		}
	}
	return counts.Asleep, threads
}

func activityOf(status map[string]string) counts.Activity {
	switch {
	case status["TracerPid"] != "0":
		return counts.Debugged
	case status["State"][0] == 'T':
		return counts.Stopped
	case status["State"][0] == 'R':
		return counts.Running
	}
	return counts.Asleep
}
