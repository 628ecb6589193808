package resident

// Suspend goes back to the C code that opened the residence, and returns when C closes it.
// Until then each call that C makes runs on this goroutine, as if Suspend's caller had made it.
func Suspend()

func fillEntries()
