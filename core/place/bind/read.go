package bind

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
)

// maxJobBytes holds MaxRanks ranks with a launcher's variables each.
const maxJobBytes = 1 << 30

// The decoder is Go 1.27's encoding/json/v2, which reads a large job in half the time. Stored descriptions may lean on
// what the older one forgives, such as capitals in names and repeated fields, so it is told to forgive the same.
var readOptions = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsonv1.ReportErrorsWithLegacySemantics(false),
	json.RejectUnknownMembers(true),
)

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
	if err = json.Unmarshal(text, &job, readOptions); err != nil {
		job.Version = versionOf(text)
	}
	if job.Version > FormatVersion {
		return nil, fault.New(abi.ErrArg, "its version is %d, and this release reads up to %d", job.Version,
			FormatVersion).
			Fix("use a newer Rankyoke")
	}
	if err != nil {
		return nil, locate(text, err)
	}
	if err := job.check(); err != nil {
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
		fields[Job]("a job"), fields[Node]("a node"), fields[gpu.Card]("a GPU"),
		fields[gpu.Instance]("a MIG instance"), fields[NIC]("a network card"), fields[Rank]("a rank"),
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
	return fmt.Sprintf("%q must be %s", strings.TrimPrefix(string(err.JSONPointer), "/"), describe(err.GoType))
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
		if err := checkCard(&n.GPUs[i], seen); err != nil {
			return fmt.Errorf("gpus[%d].%w", i, err)
		}
		if len(seen) > maxUnits {
			return fmt.Errorf("gpus lists more than the limit of %d GPUs and instances", maxUnits)
		}
	}
	for i, nic := range n.NICs {
		if strings.TrimSpace(nic.Name) == "" {
			return fmt.Errorf("nics[%d].name is missing", i)
		}
		if err := checkPCI(nic.PCI); err != nil {
			return fmt.Errorf("nics[%d].%w", i, err)
		}
	}
	return nil
}

// checkPCI accepts no address at all, which is what a GPU has that is not on the bus.
func checkPCI(address string) error {
	if _, ok := gpu.PCIOrder(address); !ok && address != "" {
		return fmt.Errorf("pci is %q, which is not an address such as 0000:3b:00.0", address)
	}
	return nil
}

// checkCard also tidies the card's words, and adds its UUIDs to seen.
func checkCard(card *gpu.Card, seen map[string]bool) error {
	card.Mode = gpu.Mode(strings.ToLower(strings.TrimSpace(string(card.Mode))))
	card.Vendor = strings.ToLower(strings.TrimSpace(card.Vendor))
	// Names are compared, to tell whether the models are mixed.
	card.Name = strings.Join(strings.Fields(card.Name), " ")
	switch {
	case !slices.Contains([]gpu.Mode{"", gpu.Default, gpu.Exclusive, gpu.Prohibited, gpu.Lost}, card.Mode):
		return fmt.Errorf("mode is %q, which is not default, exclusive, prohibited or lost", card.Mode)
	case gpu.VendorOf(card.Vendor) == nil:
		return fmt.Errorf("vendor is %q, which is not nvidia or amd", card.Vendor)
	case card.Name == "":
		return errors.New("name is missing")
	}
	if err := checkPCI(card.PCI); err != nil {
		return err
	}
	if card.CC != "" {
		if _, err := config.ParseCapability(card.CC); err != nil {
			return fmt.Errorf("cc: %w", err)
		}
	}
	if err := checkUnit(card.UUID, card.MemoryMiB, seen); err != nil {
		return err
	}
	for i, instance := range card.MIG {
		if err := checkUnit(instance.UUID, instance.MemoryMiB, seen); err != nil {
			return fmt.Errorf("mig[%d].%w", i, err)
		}
	}
	return nil
}

func checkUnit(uuid string, memoryMiB uint64, seen map[string]bool) error {
	switch {
	case !strings.HasPrefix(uuid, "GPU-") && !strings.HasPrefix(uuid, "MIG-"):
		return fmt.Errorf("uuid is %q, which does not start with GPU- or MIG-", uuid)
	case seen[uuid]:
		return fmt.Errorf("uuid is %q, which this node has already", uuid)
	case memoryMiB > 1<<30:
		return fmt.Errorf("memory_mib is out of range (%d)", memoryMiB)
	}
	seen[uuid] = true
	return nil
}
