package watch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/config"
	"rankyoke/core/place/bind"
	"rankyoke/core/tool/watch/record"
)

// A node's ranks meet their watcher in a lobby: a folder in the node's memory, in which each leaves a link to its
// record. The watcher holds a lock on the folder, so a rank that can take the lock starts the watcher.

const (
	// watcherFile holds the watcher's process ID.
	watcherFile = "watcher"
	// wakeSignal is ignored by default, in case the watcher has ended and another process has its ID.
	wakeSignal = unix.SIGWINCH
	// lockDescriptor is how the watcher inherits the lock.
	lockDescriptor = 3
)

func lobbyOf(key string) string {
	return fmt.Sprintf("/dev/shm/rankyoke-watch-%d-%s-%s", os.Getuid(), nodeName(), key)
}

// Join returns once the node's watcher has the record at a path. It runs in a child of the rank, before MPI_Init.
func Join(path string, env config.Env) error {
	if _, err := config.Parse(env); err != nil {
		return err
	}
	own, err := record.Open(path)
	if err != nil {
		return err
	}
	launch, _ := bind.Launched(env)
	own.Announce(max(launch.Rank, 0), max(launch.Size, launch.Rank+1, 1))
	key := jobKey(env, launch)

	const patience = 10 * time.Second
	const betweenTries = 200 * time.Millisecond
	var tried time.Time
	for start := time.Now(); !own.Adopted(); time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			return errors.New("the node's watcher does not answer")
		}
		if time.Since(tried) < betweenTries {
			continue
		}
		tried = time.Now()
		// A watcher whose last rank has just ended may take the lobby away.
		if err := knock(key, path, own.Process(), env); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

// knock leaves the rank's link in the lobby, and then wakes the watcher or starts one.
func knock(key, path string, pid int, env config.Env) error {
	lobby := lobbyOf(key)
	if err := makePrivate(lobby); err != nil {
		return err
	}
	if err := os.Symlink(path, filepath.Join(lobby, strconv.Itoa(pid))); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	lock, err := os.Open(lobby)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	err = unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if err == nil {
		return startWatcher(key, lock, env)
	}
	// A watcher that has not written its ID yet is going to look anyway.
	text, _ := os.ReadFile(filepath.Join(lobby, watcherFile))
	if watcher, _ := strconv.Atoi(string(text)); watcher > 0 {
		_ = unix.Kill(watcher, wakeSignal)
	}
	return nil
}

// startWatcher gives it the rank's standard error and nothing else of the rank's: a launcher learns that a rank has
// died when its descriptors close, and signals the rank's whole group.
func startWatcher(key string, lock *os.File, env config.Env) error {
	descriptors, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range descriptors {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	command, err := os.Executable()
	if err != nil {
		return err
	}
	watcher := exec.Command(command, "watch", "node", key)
	watcher.Env = env.With(config.Env{"LD_PRELOAD": "", "GOMAXPROCS": "2"}).Entries()
	watcher.Stderr = os.Stderr
	watcher.ExtraFiles = []*os.File{lock}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}

	// The child inherits this thread's CPUs, and should not take its time from one rank alone.
	var everyCPU unix.CPUSet
	everyCPU.Fill()
	_ = unix.SchedSetaffinity(0, &everyCPU)
	return watcher.Start()
}

// makePrivate makes a folder that only this user can enter, and refuses one that someone else has put in its place.
func makePrivate(path string) error {
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return &os.PathError{Op: "stat", Path: path, Err: err}
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR || int(stat.Uid) != os.Geteuid() || stat.Mode&0o022 != 0 {
		return fmt.Errorf("%s is not a folder that this user alone can write", path)
	}
	return nil
}

// removeDeadLobbies tidies up after this user's watchers that were killed. A new lobby has no watcher file yet.
func removeDeadLobbies(own string) {
	start, _, _ := strings.Cut(own, nodeName())
	watchers, _ := filepath.Glob(start + "*/" + watcherFile)
	for _, file := range watchers {
		lobby, err := os.Open(filepath.Dir(file))
		if err != nil {
			continue
		}
		if unix.Flock(int(lobby.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
			_ = os.RemoveAll(lobby.Name())
		}
		_ = lobby.Close()
	}
}
