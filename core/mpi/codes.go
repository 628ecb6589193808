package mpi

import (
	"slices"
	"sync"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Codes knows the error codes, the program's own included. It may be used at any time, by any thread.
// The zero value is ready.
type Codes struct {
	mu sync.Mutex
	// classes holds the class of each code from firstOwnCode on. A class is its own.
	classes []int
	texts   map[int]string
}

const (
	firstOwnCode = abi.ErrLastcode + 1
	// removed stands for the class of a code that can be given out again.
	removed = -1
)

// last is the highest code in use.
func (c *Codes) last() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return abi.ErrLastcode + len(c.classes)
}

// ownClass finds the class of one of the program's codes. It needs the lock.
func (c *Codes) ownClass(name string, code int) (int, error) {
	i := code - firstOwnCode
	if i < 0 || i >= len(c.classes) || c.classes[i] == removed {
		return 0, fault.New(abi.ErrArg, "%s is %d, which the program did not make", name, code).
			Fix("pass a result of ryk_add_error_code or ryk_add_error_class that has not been removed")
	}
	return c.classes[i], nil
}

// Class finds a code's class.
func (c *Codes) Class(code int) (int, error) {
	if abi.ClassText(code) != "" {
		return code, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	class, err := c.ownClass("errorcode", code)
	if err != nil {
		return 0, fault.New(abi.ErrArg, "errorcode is %d, which no call returns", code).
			Fix("pass the code that a call returned")
	}
	return class, nil
}

// Add makes a code in a class or, for abi.Undefined, a class.
func (c *Codes) Add(class int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.Index(c.classes, removed)
	if i < 0 {
		i = len(c.classes)
		c.classes = append(c.classes, removed)
	}
	code := firstOwnCode + i
	if class == abi.Undefined {
		class = code
	}
	c.classes[i] = class
	return code
}

// RemoveClass removes one of the program's classes, once its codes have been removed.
func (c *Codes) RemoveClass(class int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	parent, err := c.ownClass("errorclass", class)
	if err != nil {
		return err
	}
	if parent != class {
		return fault.New(abi.ErrArg, "errorclass is %d, which is a code", class).Fix("call ryk_remove_error_code")
	}
	for i, other := range c.classes {
		if code := firstOwnCode + i; other == class && code != class {
			return fault.New(abi.ErrArg, "class %d still has the code %d", class, code).
				Fix("call ryk_remove_error_code first")
		}
	}
	return c.remove(class)
}

// RemoveCode removes one of the program's codes.
func (c *Codes) RemoveCode(code int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	class, err := c.ownClass("errorcode", code)
	if err != nil {
		return err
	}
	if class == code {
		return fault.New(abi.ErrArg, "errorcode is %d, which is a class", code).Fix("call ryk_remove_error_class")
	}
	return c.remove(code)
}

// remove needs the lock.
func (c *Codes) remove(code int) error {
	if _, hasText := c.texts[code]; hasText {
		return fault.New(abi.ErrArg, "%d still has a text", code).Fix("call ryk_remove_error_string first")
	}
	c.classes[code-firstOwnCode] = removed
	for len(c.classes) > 0 && c.classes[len(c.classes)-1] == removed {
		c.classes = c.classes[:len(c.classes)-1]
	}
	return nil
}

// SetText gives one of the program's codes its text.
func (c *Codes) SetText(code int, text string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.ownClass("errorcode", code)
	if err == nil {
		c.set(code, text)
	}
	return err
}

// RemoveText takes its text from one of the program's codes.
func (c *Codes) RemoveText(code int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := c.ownClass("errorcode", code); err != nil {
		return err
	}
	if _, hasText := c.texts[code]; !hasText {
		return fault.New(abi.ErrArg, "errorcode is %d, which has no text", code).
			Fix("remove only a text that ryk_add_error_string has set")
	}
	delete(c.texts, code)
	return nil
}

// Remember adds the latest error to the text of its class.
func (c *Codes) Remember(code int, report string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if class := abi.ClassText(code); class != "" {
		c.set(code, class+"; last in "+report)
	}
}

// set needs the lock.
func (c *Codes) set(code int, text string) {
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
