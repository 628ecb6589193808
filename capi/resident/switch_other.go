//go:build !amd64

package resident

// Suspend is never reached, because C finds no entry with which to open a residence.
func Suspend() {}

func fillEntries() {}
