package bind

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
)

// maxJobBytes holds MaxRanks ranks with a launcher's variables each.
const maxJobBytes = 1 << 30

// ReadJob reads and checks a job description in UTF-8.
func ReadJob(from io.Reader) (*Job, error) {
	text, err := io.ReadAll(io.LimitReader(from, maxJobBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxJobBytes {
		return nil, errors.New("it is larger than the limit of 1 GiB")
	}
	var job Job
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&job)
	if job.Version > FormatVersion {
		return nil, fault.New(abi.ErrArg, "its version is %d, and this release reads up to %d", job.Version, FormatVersion).Fix("use a newer Rankyoke")
	}
	if err != nil {
		return nil, locate(text, err)
	}
	if rest := bytes.TrimSpace(text[decoder.InputOffset():]); len(rest) > 0 {
		return nil, fmt.Errorf("%s: there is more text after the description", position(text, bytes.LastIndex(text, rest)))
	}
	if err := job.check(); err != nil {
		return nil, fault.New(abi.ErrArg, "%v", err).Fix("rankyoke plan --capture prints a description to start from")
	}
	return &job, nil
}

func position(text []byte, offset int) string {
	before := text[:min(max(offset, 0), len(text))]
	return fmt.Sprintf("line %d, column %d", 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n'))
}

// firstQuoted finds the name or value that an error without an offset is about.
var firstQuoted = regexp.MustCompile(`"[^"]*"`)

func locate(text []byte, err error) error {
	remedy := "the fields are " + strings.Join([]string{fields[Job]("a job"), fields[Node]("a node"), fields[GPU]("a GPU"),
		fields[Instance]("a MIG instance"), fields[Rank]("a rank")}, "; ")
	offset, cause := len(text), strings.TrimPrefix(err.Error(), "json: ")
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset, remedy = int(syntax.Offset)-1, "write JSON, with double quotes, no comments and no comma before a closing bracket"
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, cause = int(mismatch.Offset)-1, fmt.Sprintf("%q must be %s, not this %s", mismatch.Field, describe(mismatch.Type), mismatch.Value)
	} else if quoted := firstQuoted.FindString(cause); quoted != "" {
		offset = bytes.Index(text, []byte(quoted))
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "the text ends before the description does"
	}
	return fault.New(abi.ErrArg, "%s: %s", position(text, offset), cause).Fix("%s", remedy)
}

func describe(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.String || strings.HasSuffix(t.String(), "cpuset.Set"):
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

func (job *Job) check() error {
	if len(job.Ranks) == 0 || len(job.Ranks) > MaxRanks {
		return fmt.Errorf("ranks lists %d, and must list 1 to %d", len(job.Ranks), MaxRanks)
	}
	for i, rank := range job.Ranks {
		if rank.Node < 0 || rank.Node >= len(job.Nodes) {
			return fmt.Errorf("ranks[%d].node is %d, but nodes lists %d, counted from 0", i, rank.Node, len(job.Nodes))
		}
	}
	for i := range job.Nodes {
		if err := job.Nodes[i].check(); err != nil {
			return fmt.Errorf("nodes[%d].%w", i, err)
		}
	}
	return nil
}

// maxUnits is the most GPUs and MIG instances on a node.
const maxUnits = 1024

func (n *Node) check() error {
	if n.Hostname == "" {
		return errors.New("hostname is missing")
	}
	seen := map[string]bool{}
	for i := range n.GPUs {
		if err := n.GPUs[i].check(seen); err != nil {
			return fmt.Errorf("gpus[%d].%w", i, err)
		}
		if len(seen) > maxUnits {
			return fmt.Errorf("gpus lists more than the limit of %d GPUs and instances", maxUnits)
		}
	}
	return nil
}

func (g *GPU) check(seen map[string]bool) error {
	g.Mode = Mode(strings.ToLower(strings.TrimSpace(string(g.Mode))))
	if g.Mode != "" && g.Mode != Default && g.Mode != Exclusive && g.Mode != Prohibited {
		return fmt.Errorf("mode is %q, which is not default, exclusive or prohibited", g.Mode)
	}
	// Names are compared, to tell whether the models are mixed.
	if g.Name = strings.Join(strings.Fields(g.Name), " "); g.Name == "" {
		return errors.New("name is missing")
	}
	if _, ok := pciOrder(g.PCI); !ok {
		return fmt.Errorf("pci is %q, which is not an address such as 0000:3b:00.0", g.PCI)
	}
	if _, err := config.ParseCapability(g.CC); err != nil {
		return fmt.Errorf("cc: %w", err)
	}
	for i, part := range append([]Instance{{UUID: g.UUID, MemoryMiB: g.MemoryMiB}}, g.MIG...) {
		var problem string
		switch {
		case !strings.HasPrefix(part.UUID, "GPU-") && !strings.HasPrefix(part.UUID, "MIG-"):
			problem = fmt.Sprintf("uuid is %q, which does not start with GPU- or MIG-", part.UUID)
		case seen[part.UUID]:
			problem = fmt.Sprintf("uuid is %q, which this node has already", part.UUID)
		case part.MemoryMiB == 0 || part.MemoryMiB > 1<<30:
			problem = fmt.Sprintf("memory_mib is missing or out of range (%d)", part.MemoryMiB)
		}
		if seen[part.UUID] = true; problem != "" && i > 0 {
			return fmt.Errorf("mig[%d].%s", i-1, problem)
		} else if problem != "" {
			return errors.New(problem)
		}
	}
	return nil
}
