package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/lazy"
)

// Selection is the tests of RYK_SELECT. A GPU must pass them all.
type Selection []Test

// Test is one comparison, such as memory>=12GiB.
type Test struct {
	property, relation, value string
	number                    uint64
}

// String gives the test as it would be typed.
func (t Test) String() string { return t.property + t.relation + t.value }

// Rejects returns the first test that a GPU fails. A memory of 0 is unknown, and passes.
func (s Selection) Rejects(name string, memory uint64, capability uint64) (Test, bool) {
	for _, test := range s {
		var passes bool
		switch test.property {
		case "name":
			passes = strings.Contains(plain(name), plain(test.value)) == (test.relation != "!=")
		case "memory":
			passes = memory == 0 || test.holdsFor(memory)
		case "cc":
			passes = test.holdsFor(capability)
		}
		if !passes {
			return test, true
		}
	}
	return Test{}, false
}

// TestsMemory tells whether any test is of a GPU's memory.
func (s Selection) TestsMemory() bool {
	return slices.ContainsFunc(s, func(t Test) bool { return t.property == "memory" })
}

func (t Test) holdsFor(value uint64) bool {
	switch t.relation {
	case "<":
		return value < t.number
	case "<=":
		return value <= t.number
	case ">":
		return value > t.number
	case ">=":
		return value >= t.number
	case "!=":
		return value != t.number
	}
	return value == t.number
}

func plain(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

var testForm = lazy.Regexp(`(?i)^(name|memory|cc)\s*(==|!=|<=|>=|=|<|>)\s*([^=<>!;\s][^=<>!;]*)$`)

func parseSelection(value string) (Selection, error) {
	var selection Selection
	for i, text := range strings.Split(value, ",") {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		test, err := parseTest(text)
		if err != nil {
			return nil, fmt.Errorf("in test %d, %w", i+1, err)
		}
		selection = append(selection, test)
	}
	return selection, nil
}

func parseTest(text string) (test Test, err error) {
	parts := testForm().FindStringSubmatch(text)
	if parts == nil {
		return test, fmt.Errorf("%q is not name, memory or cc, then a comparison, then a value", text)
	}
	test = Test{property: strings.ToLower(parts[1]), relation: parts[2], value: strings.Trim(parts[3], `"'`)}
	switch test.property {
	case "memory":
		test.number, err = parseSize(test.value)
	case "cc":
		test.number, err = ParseCapability(test.value)
	default:
		if strings.ContainsAny(test.relation, "<>") {
			err = fmt.Errorf("a name takes = or !=, not %s", test.relation)
		}
	}
	return test, err
}

var capabilityForm = lazy.Regexp(`^(\d{1,2})(?:\.(\d{1,2}))?$`)

// ParseCapability turns a compute capability such as 8.6 into a number that compares rightly.
func ParseCapability(text string) (uint64, error) {
	parts := capabilityForm().FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, fmt.Errorf("%q is not a compute capability such as 8.0", text)
	}
	major, _ := strconv.ParseUint(parts[1], 10, 64)
	minor, _ := strconv.ParseUint(cmp.Or(parts[2], "0"), 10, 64)
	if parts[2] == "" && major >= 20 {
		return 0, fmt.Errorf("%s is not a compute capability; for sm_%[1]s write %d.%d", text, major/10, major%10)
	}
	return major*100 + minor, nil
}
