// Package jobfile reads the job descriptions of rankyoke plan. It is apart from the planner so that only the command
// holds its decoder.
//
//	read.go   decodes the JSON, and says where it is wrong
//	check.go  checks the values
package jobfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
	"rankyoke/core/place/bind"
)

// maxJobBytes holds bind.MaxRanks ranks with a launcher's variables each.
const maxJobBytes = 1 << 30

// The decoder is Go 1.27's encoding/json/v2, which reads a large job in half the time. Stored descriptions may lean on
// what the older one forgives, such as capitals in names and repeated fields, so it is told to forgive the same.
var readOptions = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsonv1.ReportErrorsWithLegacySemantics(false),
	json.RejectUnknownMembers(true),
)

// Read reads and checks a job description in UTF-8.
func Read(from io.Reader) (*bind.Job, error) {
	text, err := io.ReadAll(io.LimitReader(from, maxJobBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxJobBytes {
		return nil, errors.New("it is larger than the limit of 1 GiB")
	}
	var job bind.Job
	if err = json.Unmarshal(text, &job, readOptions); err != nil {
		job.Version = versionOf(text)
	}
	if job.Version > bind.FormatVersion {
		return nil, fault.New(abi.ErrArg, "its version is %d, and this release reads up to %d", job.Version,
			bind.FormatVersion).
			Fix("use a newer Rankyoke")
	}
	if err != nil {
		return nil, locate(text, err)
	}
	if err := checkJob(&job); err != nil {
		return nil, fault.New(abi.ErrArg, "%v", err).Fix("rankyoke plan --capture prints a description to start from")
	}
	return &job, nil
}

// versionOf ignores all else, since a newer release may write fields that this one does not know.
func versionOf(text []byte) int {
	var only struct {
		Version int `json:"version"`
	}
	_ = json.Unmarshal(text, &only, readOptions, json.RejectUnknownMembers(false))
	return only.Version
}

func position(text []byte, offset int) string {
	before := text[:min(max(offset, 0), len(text))]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := len(before) - bytes.LastIndexByte(before, '\n')
	return fmt.Sprintf("line %d, column %d", line, column)
}

// locate gives an error of the JSON decoder its line and column, and a remedy.
func locate(text []byte, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		cause := syntax.Err.Error()
		offset := int(syntax.ByteOffset)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			cause = "the text ends before the description does"
		case jsontext.Value(text[:offset]).IsValid(readOptions):
			cause = "there is more text after the description"
		}
		return fault.New(abi.ErrArg, "%s: %s", position(text, offset), cause).
			Fix("write one JSON object, with double quotes, no comments and no comma before a closing bracket")
	}
	meaning, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	kinds := []string{
		fields[bind.Job]("a job"), fields[bind.Node]("a node"), fields[gpu.Card]("a GPU"),
		fields[gpu.Instance]("a MIG instance"), fields[bind.NIC]("a network card"), fields[bind.Rank]("a rank"),
	}
	return fault.New(abi.ErrArg, "%s: %s", position(text, int(meaning.ByteOffset)), causeOf(meaning)).
		Fix("the fields are %s", strings.Join(kinds, "; "))
}

func causeOf(err *json.SemanticError) string {
	const quoted = '"'
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Sprintf("unknown field %q", err.JSONPointer.LastToken())
	case err.GoType == reflect.TypeFor[cpuset.Set]() && err.JSONKind == quoted:
		return err.Err.Error()
	case err.JSONPointer == "":
		return "the description must be an object"
	}
	return fmt.Sprintf("%q must be %s", pathOf(err.JSONPointer), describe(err.GoType))
}

// pathOf names a place as the checks of values do: nodes[0].gpus[1].uuid.
func pathOf(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func describe(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.String || t == reflect.TypeFor[cpuset.Set]():
		return "a text in quotes"
	case t.Kind() == reflect.Slice:
		return "a list"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return "an object"
	}
	return "a whole number"
}

func fields[T any](of string) string {
	var names []string
	for field := range reflect.TypeFor[T]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" {
			names = append(names, name)
		}
	}
	return "for " + of + ": " + strings.Join(names, ", ")
}
