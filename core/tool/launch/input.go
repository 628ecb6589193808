package launch

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// inputFor gives rank 0 the launcher's standard input, and the others none.
func inputFor(rank int) (*os.File, error) {
	if rank > 0 {
		return os.Open(os.DevNull)
	}
	if !isTerminal(os.Stdin) {
		return os.Stdin, nil
	}
	// The ranks are not the terminal's foreground group, so it would stop them if they read it themselves.
	end, to, err := os.Pipe()
	if err == nil {
		go relayTerminal(to)
	}
	return end, err
}

func relayTerminal(to *os.File) {
	defer func() { _ = to.Close() }()
	line := make([]byte, 4096)
	for {
		_, _ = unix.Poll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, -1)
		// In the background, what is typed is meant for the shell.
		if group, err := unix.IoctlGetUint32(0, unix.TIOCGPGRP); err == nil && int(group) != unix.Getpgrp() {
			time.Sleep(tick)
			continue
		}
		n, err := os.Stdin.Read(line)
		if err == nil {
			_, err = to.Write(line[:n])
		}
		if err != nil {
			return
		}
	}
}

func isTerminal(file *os.File) bool {
	_, err := unix.IoctlGetTermios(int(file.Fd()), unix.TCGETS)
	return err == nil
}
