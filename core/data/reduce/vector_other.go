//go:build !amd64

package reduce

func defineVector() {}
