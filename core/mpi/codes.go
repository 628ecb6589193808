package mpi

import (
	"sync"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Codes knows the error codes, the program's own included. It may be used at any time, by any thread.
type Codes struct {
	mu sync.Mutex
	// classes holds the class of each code from firstOwnCode on.
	classes []int
	texts   map[int]string
}

const firstOwnCode = abi.ErrLastcode + 1

func (c *Codes) last() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return abi.ErrLastcode + len(c.classes)
}

// Class finds a code's class.
func (c *Codes) Class(code int) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case abi.ClassText(code) != "":
		return code, nil
	case code >= firstOwnCode && code-firstOwnCode < len(c.classes):
		return c.classes[code-firstOwnCode], nil
	}
	return 0, fault.New(abi.ErrArg, "errorcode is %d, which no call returns", code).Fix("pass the code that a call returned")
}

// Add makes a code in a class or, for abi.Undefined, a class.
func (c *Codes) Add(class int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	code := firstOwnCode + len(c.classes)
	if class == abi.Undefined {
		class = code
	}
	c.classes = append(c.classes, class)
	return code
}

// SetText gives one of the program's codes its text.
func (c *Codes) SetText(code int, text string) error {
	if _, err := c.Class(code); err != nil || code < firstOwnCode {
		return fault.New(abi.ErrArg, "errorcode is %d, which the program did not make", code).Fix("pass a result of ryk_add_error_code")
	}
	c.set(code, text)
	return nil
}

// Remember adds the latest error to the text of its class.
func (c *Codes) Remember(code int, report string) {
	if class := abi.ClassText(code); class != "" {
		c.set(code, class+"; last in "+report)
	}
}

func (c *Codes) set(code int, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.texts == nil {
		c.texts = map[int]string{}
	}
	c.texts[code] = text
}

// Text describes a code.
func (c *Codes) Text(code int) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if text, ok := c.texts[code]; ok {
		return text
	}
	return abi.ClassText(code)
}
