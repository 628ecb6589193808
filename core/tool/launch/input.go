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
	ranksEnd, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go relayTerminal(to)
	return ranksEnd, nil
}

func relayTerminal(to *os.File) {
	defer func() { _ = to.Close() }()
	line := make([]byte, 4096)
	for {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(unix.Stdin), Events: unix.POLLIN}}, -1)
		// In the background, what is typed is meant for the shell.
		if inBackground() {
			time.Sleep(tick)
			continue
		}
		n, err := os.Stdin.Read(line)
		if err != nil {
			return
		}
		if _, err := to.Write(line[:n]); err != nil {
			return
		}
	}
}

func inBackground() bool {
	foreground, err := unix.IoctlGetUint32(unix.Stdin, unix.TIOCGPGRP)
	return err == nil && int(foreground) != unix.Getpgrp()
}

func isTerminal(file *os.File) bool {
	_, err := unix.IoctlGetTermios(int(file.Fd()), unix.TCGETS)
	return err == nil
}
