//go:build !amd64

package reduce

// defineVector leaves the portable kernels in place.
func defineVector() {}
