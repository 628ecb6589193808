package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"rankyoke/core/base/config"
	"rankyoke/core/base/lazy"
)

// A wrapper may keep our module from its program: env -i and sudo clear the environment, and a container hides our
// files. The program then loads its own MPI and nothing tells us. So until a rank joins, the launcher looks at the
// processes below it now and then.

// searchPause grows with the job's age, because an MPI is mostly loaded at the start and some jobs never load one.
func searchPause(age time.Duration) time.Duration {
	return min(max(age/8, 10*time.Millisecond), 2*time.Second)
}

// search finds a process that holds an MPI which we have not replaced. Its zero value is ready.
type search struct {
	// holdsOpenMPI is by the path of the executable.
	holdsOpenMPI map[string]bool
}

// below looks at a process and all that it has started.
func (s *search) below(pid int) (foreignMPI, bool) {
	if found, isForeign := s.examine(pid); isForeign {
		return found, true
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(field)
			if found, isForeign := s.below(child); isForeign {
				return found, true
			}
		}
	}
	return foreignMPI{}, false
}

func (s *search) examine(pid int) (foreignMPI, bool) {
	found := foreignMPIOf(pid)
	if found.library == "" && !s.hasStaticOpenMPI(found.program) {
		return foreignMPI{}, false
	}
	found.isOpenMPI = found.library == ""
	// A process that has ended meanwhile has no environment to read.
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	env := config.EnvOf(strings.Split(string(environment), "\x00"))
	stillThere := foreignMPIOf(pid).program == found.program
	return found, err == nil && stillThere && replaces(env) && !env.HasLauncherMarks()
}

func (s *search) hasStaticOpenMPI(program string) bool {
	holds, known := s.holdsOpenMPI[program]
	if !known {
		if s.holdsOpenMPI == nil {
			s.holdsOpenMPI = map[string]bool{}
		}
		holds = readLinkage(program).holdsOpenMPI
		s.holdsOpenMPI[program] = holds
	}
	return holds
}

// foreignMPIOf describes a running process. Its library is empty if it has loaded no MPI but ours.
func foreignMPIOf(pid int) foreignMPI {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	mappings, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	found := foreignMPI{program: program, library: mappedMPI(string(mappings))}
	found.escaped = found.library != "" && !strings.Contains(string(mappings), config.AuditModule)
	return found
}

var mpiLibrary = lazy.Regexp(`(?m)/.*/libmpi(ch|_abi)?\.so[.\d]*$`)

// mappedMPI takes the text of /proc/PID/maps.
func mappedMPI(mappings string) string {
	for _, path := range mpiLibrary().FindAllString(mappings, -1) {
		if !strings.Contains(path, "/"+layerFolder+"/") {
			return path
		}
	}
	return ""
}
