// Package cpuset reads and writes lists of CPUs such as 0-7,32-39.
package cpuset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Set is CPU numbers in rising order. It is never changed, so it may be shared.
type Set []int

// limit is above the most CPUs that Linux can be built for.
const limit = 1 << 14

// Parse reads a list. Blanks are ignored.
func Parse(text string) (Set, error) {
	var set Set
	for part := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(part) == "" {
			continue
		}
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.Atoi(strings.TrimSpace(from))
		last, err2 := strconv.Atoi(strings.TrimSpace(to))
		if err1 != nil || err2 != nil || last < first || last >= limit || len(set) > limit {
			return nil, fmt.Errorf("%q is not a list of CPUs below %d, such as 0-7,32-39", text, limit)
		}
		for cpu := first; cpu <= last; cpu++ {
			set = append(set, cpu)
		}
	}
	return Union(set), nil
}

// Union is every CPU in the sets, which need not be in order.
func Union(sets ...Set) Set {
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Has tells whether cpu is in s.
func (s Set) Has(cpu int) bool {
	_, found := slices.BinarySearch(s, cpu)
	return found
}

// Within is the part of s that is in other.
func (s Set) Within(other Set) Set {
	return slices.DeleteFunc(slices.Clone(s), func(cpu int) bool { return !other.Has(cpu) })
}

// Without is the part of s that is not in other.
func (s Set) Without(other Set) Set { return slices.DeleteFunc(slices.Clone(s), other.Has) }

// Overlaps tells whether the sets share a CPU.
func (s Set) Overlaps(other Set) bool {
	// Each set in turn leaps to the other's first CPU, so the time goes with the number of ranges.
	for len(other) > 0 {
		next, found := slices.BinarySearch(s, other[0])
		if found {
			return true
		}
		s, other = other, s[next:]
	}
	return false
}

// String writes the list with ranges, as the kernel does.
func (s Set) String() string {
	var text []byte
	for i := 0; i < len(s); i++ {
		if i > 0 {
			text = append(text, ',')
		}
		first := s[i]
		for i+1 < len(s) && s[i+1] == s[i]+1 {
			i++
		}
		text = strconv.AppendInt(text, int64(first), 10)
		if s[i] != first {
			text = strconv.AppendInt(append(text, '-'), int64(s[i]), 10)
		}
	}
	return string(text)
}

// MarshalText implements encoding.TextMarshaler.
func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// parsed lets the thousands of like nodes in a job description share their lists.
var parsed sync.Map

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Set) UnmarshalText(text []byte) error {
	if known, ok := parsed.Load(string(text)); ok {
		*s = known.(Set)
		return nil
	}
	set, err := Parse(string(text))
	if err != nil {
		return err
	}
	parsed.Store(string(text), set)
	*s = set
	return nil
}
