package bindings_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/abi"
)

// misuse is what a scenario of misuse.c must draw.
type misuse struct {
	class int
	words string
}

// fatalMisuses end the job whatever the error handler.
var fatalMisuses = map[string]misuse{
	"before-init":          {class: abi.ErrOther, words: "ryk_barrier: the call comes before ryk_init"},
	"query-before-init":    {class: abi.ErrOther, words: "ryk_comm_rank: the call comes before ryk_init"},
	"after-finalize":       {class: abi.ErrOther, words: "ryk_send: the call comes after ryk_finalize"},
	"query-after-finalize": {class: abi.ErrOther, words: "ryk_comm_size: the call comes after ryk_finalize"},
	"unmapped": {
		class: abi.ErrBuffer,
		words: "ryk_allreduce: an argument points to memory that cannot be used, at 0x",
	},
	"unmapped-large": {
		class: abi.ErrBuffer,
		words: "ryk_sendrecv: an argument points to memory that cannot be used",
	},
	"unmapped-extended": {
		class: abi.ErrBuffer,
		words: "ryk_allreduce: an argument points to memory that cannot be used",
	},
	"value-as-output": {
		class: abi.ErrBuffer,
		words: "ryk_comm_dup: an argument points to memory that cannot be used",
	},
}

var returnedMisuses = map[string]misuse{
	"init-twice":  {class: abi.ErrOther, words: "ryk_init: the library was initialized already"},
	"dest":        {class: abi.ErrRank, words: "ryk_send: dest is 7, but RYK_COMM_WORLD has 3 ranks"},
	"wild-dest":   {class: abi.ErrRank, words: "ryk_isend: dest is -1"},
	"source":      {class: abi.ErrRank, words: "ryk_recv: source is -9"},
	"tag":         {class: abi.ErrTag, words: "ryk_send: tag is -5"},
	"root":        {class: abi.ErrRoot, words: "ryk_bcast: root is 3"},
	"count":       {class: abi.ErrCount, words: "ryk_allreduce: count is -3"},
	"counts":      {class: abi.ErrCount, words: "ryk_allgatherv: recvcounts[1] is -4"},
	"null-counts": {class: abi.ErrArg, words: "ryk_reduce_scatter: recvcounts is NULL"},
	"whole-count": {
		class: abi.ErrCount,
		words: "ryk_allgather: this rank sends blocks of 8 bytes (1 of RYK_DOUBLE), but expects 24",
	},
	"type": {
		class: abi.ErrType,
		words: "ryk_allreduce: datatype is RYK_SUM, which is not a datatype",
	},
	"op": {
		class: abi.ErrOp,
		words: "ryk_allreduce: op is RYK_BXOR, which is not an operation on RYK_DOUBLE",
	},
	"null-op":    {class: abi.ErrOp, words: "ryk_scan: op is 0x0"},
	"null-comm":  {class: abi.ErrComm, words: "ryk_barrier: comm is RYK_COMM_NULL"},
	"wild-comm":  {class: abi.ErrComm, words: "ryk_comm_size: comm is 0x"},
	"zero-comm":  {class: abi.ErrComm, words: "ryk_comm_size: comm is 0x0"},
	"freed-comm": {class: abi.ErrComm, words: "ryk_comm_rank: comm is 0x1000000"},
	"free-world": {
		class: abi.ErrComm,
		words: "ryk_comm_free: comm is RYK_COMM_WORLD, which cannot be freed",
	},
	"color": {class: abi.ErrArg, words: "ryk_comm_split: color is -2"},
	"request": {
		class: abi.ErrRequest,
		words: "ryk_waitall: requests[1] is 0x1000001, which is not a pending request",
	},
	"null-buffer": {class: abi.ErrBuffer, words: "ryk_send: buf is NULL, but count is 2"},
	"null-output": {class: abi.ErrArg, words: "ryk_comm_rank: rank is NULL"},
	"in-place":    {class: abi.ErrBuffer, words: "ryk_bcast: buffer is RYK_IN_PLACE"},
	"truncated": {
		class: abi.ErrTruncate,
		words: "sent 40 bytes with tag 4, but the receive holds 16 (2 of RYK_DOUBLE)",
	},
	"truncated-large": {
		class: abi.ErrTruncate,
		words: "sent 524288 bytes with tag 4, but the receive holds 80",
	},
	"option":       {class: abi.ErrArg, words: `ryk_set_option: "RYK_SURPLUSS" is not a setting`},
	"option-value": {class: abi.ErrArg, words: `ryk_set_option: RYK_MEMORY is "6": 6 has no unit`},
	"no-gpu":       {class: abi.ErrOther, words: "ryk_acc_init: this rank asks for a GPU, but sees none"},
	"device-type":  {class: abi.ErrArg, words: "ryk_acc_set_device_num: dev_type is 77"},
	"device-free":  {class: abi.ErrArg, words: "which is not a live result of ryk_acc_malloc"},
}

// requireReport gives the job's output.
func (m misuse) requireReport(t *testing.T, job command) string {
	const form = `^rankyoke: error on rank \d of 3 in ryk_\w+: .*\n    called at misuse\.c:\d+\n  remedy: .*\n$`
	r := job.fails(t, m.words)
	assert.Regexp(t, form, r.stderr)
	assert.Equal(t, m.class, r.status)
	return r.stdout
}

func TestEachMistakeGivesOneReportOrItsCode(t *testing.T) {
	for scenario, m := range fatalMisuses {
		t.Run(scenario, func(t *testing.T) {
			job := ranks(3, program(t, "misuse.c"), scenario)
			m.requireReport(t, job)
			m.requireReport(t, job.with("return"))
		})
	}
	for scenario, m := range returnedMisuses {
		t.Run(scenario, func(t *testing.T) {
			job := ranks(3, program(t, "misuse.c"), scenario)
			printed := m.requireReport(t, job)
			assert.Len(t, sortedLines(printed), 3, "what each rank had printed is kept")
			returned := job.with("return").succeeds(t)
			assert.Contains(t, returned, fmt.Sprintf("code %d: %s; last in ", m.class, abi.ClassText(m.class)))
			assert.Contains(t, returned, m.words)
		})
	}
}

func TestWaitallPutsErrorsInTheStatuses(t *testing.T) {
	run := ranks(2, program(t, "misuse.c"), "truncated-in-waitall")
	assert.Equal(t, abi.ErrTruncate, run.fails(t, "ryk_waitall: truncated message").status)
	assert.Contains(t, run.with("return").succeeds(t), fmt.Sprintf("code %d:", abi.ErrInStatus))
}

func TestAbortEndsTheJobWithItsCode(t *testing.T) {
	r := ranks(3, program(t, "misuse.c"), "abort").run(t)
	assert.Equal(t, 42, r.status)
	assert.Equal(t, "rankyoke: ryk_abort was called on rank 1 of 3 with code 42\n", r.stderr)
}

func TestSettingsAreCheckedOnceForTheJob(t *testing.T) {
	const misspelt = "RYK_SURPLUSS=host"
	const warning = "rankyoke: warning: RYK_SURPLUSS is not a setting and is ignored; the nearest is RYK_SURPLUS\n"
	for _, run := range []command{command{misspelt}.with(ranks(3)...), ranks(3, "env", misspelt)} {
		r := run.with(program(t, "misuse.c"), "none").run(t)
		assert.Equal(t, warning, r.stderr)
		assert.Zero(t, r.status)
	}
	ranks(3, "env", "RYK_PIN=maybe", program(t, "misuse.c"), "none").fails(t, `RYK_PIN is "maybe"`, "auto or off")
}
