// Package fault is the form of every error that a user reads: what was wrong, with its values, and the remedy.
//
// Messages are written in ryk_ names, and are reworded for a program that knows us as MPI. Text that the user chose,
// such as a communicator's name, goes in with %q, which keeps it as it is.
package fault

import (
	"errors"
	"fmt"
	"strings"

	"rankyoke/core/base/abi"
)

// Error is a failure with an MPI error class.
type Error struct {
	Class  int
	Cause  string
	Remedy string
}

// New states a cause. Follow it with Fix.
func New(class int, format string, args ...any) *Error {
	return &Error{Class: class, Cause: fmt.Sprintf(format, args...)}
}

// Fix adds the remedy.
func (e *Error) Fix(format string, args ...any) *Error {
	e.Remedy = fmt.Sprintf(format, args...)
	return e
}

// Error gives the cause alone.
func (e *Error) Error() string { return e.Cause }

// Raise abandons a call that cannot return without leaving the job inconsistent.
// The call's export recovers, and ends the job whatever the error handler.
func Raise(err error) { panic(From(err)) }

// From gives any error the form of a fault, keeping the class and remedy of one that it wraps.
func From(err error) *Error {
	result := &Error{Class: abi.ErrOther, Cause: err.Error()}
	if inner, ok := errors.AsType[*Error](err); ok {
		result.Class = inner.Class
		result.Remedy = inner.Remedy
	}
	return result
}

// Report lays an error out under a heading such as "error on rank 1 of 4, in ryk_send".
func Report(heading string, err error) string {
	e := From(err)
	report := fmt.Sprintf("rankyoke: %s: %s\n", heading, strings.ReplaceAll(e.Cause, "\n", "\n    "))
	if e.Remedy != "" {
		report += "  remedy: " + e.Remedy + "\n"
	}
	return report
}

// Count says "1 rank" or "4 ranks".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Class is the code that a call returns for err, which may be nil.
func Class(err error) int {
	if err == nil {
		return abi.Success
	}
	return From(err).Class
}

// Warnings lays out one line for each warning.
func Warnings(warnings ...string) string {
	var text strings.Builder
	for _, warning := range warnings {
		text.WriteString("rankyoke: warning: " + warning + "\n")
	}
	return text.String()
}
