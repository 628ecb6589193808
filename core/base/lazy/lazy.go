// Package lazy puts off work that would otherwise be done as every process starts.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern when it is first needed. Each costs a rank about 10 KiB, and few are used in a healthy job.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
