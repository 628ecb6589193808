package launch

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/lazy"
)

// listener hears of an MPI that has not been replaced, and would make each rank a world of one. The ranks inherit one
// end of a socket pair as PMI_FD. An MPI of MPICH's family greets its launcher there as it starts, however it was
// linked, and our module names there any MPI library for which there is no layer. Nobody gets an answer.
type listener struct {
	own, inherited int
	heard          chan foreignMPI
}

// unservedPrefix starts the module's message, and the library's path follows.
const unservedPrefix = "cmd=rankyoke_unserved library="

func listen() (*listener, error) {
	// If a wrapper closes the descriptor, the program's own files are unlikely to take a number as high as this.
	const lowestNumber = 900
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(ends[1]) }()
	inherited, err := unix.FcntlInt(uintptr(ends[1]), unix.F_DUPFD, lowestNumber)
	if err != nil {
		inherited, err = unix.Dup(ends[1])
	}
	if err != nil {
		return nil, err
	}
	// Each message then says which process has sent it.
	_ = unix.SetsockoptInt(ends[0], unix.SOL_SOCKET, unix.SO_PASSCRED, 1)
	l := &listener{own: ends[0], inherited: inherited, heard: make(chan foreignMPI, 1)}
	go l.hearFirst()
	return l, nil
}

func (l *listener) address() string { return config.OwnPMIPrefix + strconv.Itoa(l.inherited) }

func (l *listener) hearFirst() {
	message := make([]byte, 2*unix.PathMax)
	control := make([]byte, unix.CmsgSpace(unix.SizeofUcred))
	length, controlLength, _, _, err := unix.Recvmsg(l.own, message, control, 0)
	if err != nil || length == 0 {
		return
	}
	found := foreignMPIOf(sender(control[:controlLength]))
	line, _, _ := strings.Cut(string(message[:length]), "\n")
	if library, fromModule := strings.CutPrefix(line, unservedPrefix); fromModule {
		found.library = library
	} else {
		found.isMPICH = true
	}
	l.heard <- found
}

// sender is 0 if the message does not say.
func sender(control []byte) int {
	messages, _ := unix.ParseSocketControlMessage(control)
	for _, message := range messages {
		if credentials, err := unix.ParseUnixCredentials(&message); err == nil {
			return int(credentials.Pid)
		}
	}
	return 0
}

// foreignMPI is an MPI that a rank would run on. Any part may be unknown.
type foreignMPI struct {
	program string
	// library is empty if the MPI is linked into the program.
	library            string
	isMPICH, isOpenMPI bool
	// escaped says that the loader has not been given our module.
	escaped bool
}

// refusal gives the command that will run the job on the program's own MPI.
func (f foreignMPI) refusal(ranks []Rank) error {
	program := "the program"
	if f.program != "" {
		program = strconv.Quote(f.program)
	}
	problem := "has its MPI linked in statically, which Rankyoke cannot replace"
	remedy := "rebuild with Rankyoke's mpicc or mpifort"
	switch {
	case f.escaped:
		problem = fmt.Sprintf("has loaded %q, because what started it has cleared %s or hidden Rankyoke's files",
			f.library, config.AuditVar)
		remedy = "have the script or the container pass on the environment and show Rankyoke's folder"
	case f.library != "":
		problem = fmt.Sprintf("uses %q, which Rankyoke cannot replace", f.library)
	}
	command := f.launcher() + " " + boundPrograms(ranks)
	return fault.New(abi.ErrOther,
		"%s %s, so each of the %d ranks would be a world of one", program, problem, len(ranks)).
		Fix("%s, or start the program with that MPI's launcher:\n    %s\n"+
			"  if the copies are meant to be separate, set RYK_REPLACE_MPI=off", remedy, command)
}

// launcher is the likeliest command of the MPI's own.
func (f foreignMPI) launcher() string {
	var candidates []string
	if f.isMPICH || strings.Contains(f.library, "libmpich") {
		candidates = []string{"mpiexec.mpich", "mpiexec.hydra"}
	}
	if f.isOpenMPI || strings.Contains(f.library, "libmpi.so.40") {
		candidates = []string{"mpiexec.openmpi"}
	}
	// The system's own folders hold several MPIs, and their mpiexec may be any.
	folder := filepath.Dir(f.library)
	if filepath.IsAbs(folder) && folder != "/usr/lib" && folder != "/usr/lib64" {
		candidates = append([]string{filepath.Join(folder, "../bin/mpiexec")}, candidates...)
	}
	for _, candidate := range candidates {
		if _, err := exec.LookPath(candidate); err == nil {
			return shellWords([]string{candidate})
		}
	}
	return "mpiexec"
}

// boundPrograms is the job as the arguments of an mpiexec, with rankyoke bind before each program.
func boundPrograms(ranks []Rank) string {
	var programs []string
	for len(ranks) > 0 {
		words := shellWords(ranks[0].Args)
		count := 1
		for count < len(ranks) && shellWords(ranks[count].Args) == words {
			count++
		}
		programs = append(programs, fmt.Sprintf("-n %d rankyoke bind %s", count, words))
		ranks = ranks[count:]
	}
	return strings.Join(programs, " : ")
}

var plainWord = lazy.Regexp(`^[\w./=:,+@%-]+$`)

func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
