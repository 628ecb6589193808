package bindings_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/abi"
)

func TestEachMistakeGivesOneReportOrItsCode(t *testing.T) {
	const alwaysFatal = true
	for _, c := range []struct {
		scenario string
		class    int
		words    string
		fatal    bool
	}{
		{"before-init", abi.ErrOther, "ryk_barrier: the call comes before ryk_init", alwaysFatal},
		{"query-before-init", abi.ErrOther, "ryk_comm_rank: the call comes before ryk_init", alwaysFatal},
		{"after-finalize", abi.ErrOther, "ryk_send: the call comes after ryk_finalize", alwaysFatal},
		{"query-after-finalize", abi.ErrOther, "ryk_comm_size: the call comes after ryk_finalize", alwaysFatal},
		{"unmapped", abi.ErrBuffer, "ryk_allreduce: an argument points to memory that cannot be used, at 0x", alwaysFatal},
		{"unmapped-large", abi.ErrBuffer, "ryk_sendrecv: an argument points to memory that cannot be used", alwaysFatal},
		{"unmapped-extended", abi.ErrBuffer, "ryk_allreduce: an argument points to memory that cannot be used", alwaysFatal},
		{"value-as-output", abi.ErrBuffer, "ryk_comm_dup: an argument points to memory that cannot be used", alwaysFatal},
		{"init-twice", abi.ErrOther, "ryk_init: the library was initialized already", false},
		{"dest", abi.ErrRank, "ryk_send: dest is 7, but RYK_COMM_WORLD has 3 ranks", false},
		{"wild-dest", abi.ErrRank, "ryk_isend: dest is -1", false},
		{"source", abi.ErrRank, "ryk_recv: source is -9", false},
		{"tag", abi.ErrTag, "ryk_send: tag is -5", false},
		{"root", abi.ErrRoot, "ryk_bcast: root is 3", false},
		{"count", abi.ErrCount, "ryk_allreduce: count is -3", false},
		{"counts", abi.ErrCount, "ryk_allgatherv: recvcounts[1] is -4", false},
		{"null-counts", abi.ErrArg, "ryk_reduce_scatter: recvcounts is NULL", false},
		{"whole-count", abi.ErrCount, "ryk_allgather: this rank sends blocks of 8 bytes (1 of RYK_DOUBLE), but expects 24", false},
		{"type", abi.ErrType, "ryk_allreduce: datatype is RYK_SUM, which is not a datatype", false},
		{"op", abi.ErrOp, "ryk_allreduce: op is RYK_BXOR, which is not an operation on RYK_DOUBLE", false},
		{"null-op", abi.ErrOp, "ryk_scan: op is 0x0", false},
		{"null-comm", abi.ErrComm, "ryk_barrier: comm is RYK_COMM_NULL", false},
		{"wild-comm", abi.ErrComm, "ryk_comm_size: comm is 0x", false},
		{"zero-comm", abi.ErrComm, "ryk_comm_size: comm is 0x0", false},
		{"freed-comm", abi.ErrComm, "ryk_comm_rank: comm is 0x1000000", false},
		{"free-world", abi.ErrComm, "ryk_comm_free: comm is RYK_COMM_WORLD, which cannot be freed", false},
		{"color", abi.ErrArg, "ryk_comm_split: color is -2", false},
		{"request", abi.ErrRequest, "ryk_waitall: requests[1] is 0x1000001, which is not a pending request", false},
		{"null-buffer", abi.ErrBuffer, "ryk_send: buf is NULL, but count is 2", false},
		{"null-output", abi.ErrArg, "ryk_comm_rank: rank is NULL", false},
		{"in-place", abi.ErrBuffer, "ryk_bcast: buffer is RYK_IN_PLACE", false},
		{"truncated", abi.ErrTruncate, "sent 40 bytes with tag 4, but the receive holds 16 (2 of RYK_DOUBLE)", false},
		{"truncated-large", abi.ErrTruncate, "sent 524288 bytes with tag 4, but the receive holds 80", false},
		{"option", abi.ErrArg, `ryk_set_option: "RYK_SURPLUSS" is not a setting`, false},
		{"option-value", abi.ErrArg, `ryk_set_option: RYK_MEMORY is "6": 6 has no unit`, false},
		{"no-gpu", abi.ErrOther, "ryk_acc_init: this rank asks for a GPU, but sees none", false},
		{"device-type", abi.ErrArg, "ryk_acc_set_device_num: dev_type is 77", false},
		{"device-free", abi.ErrArg, "which is not a live result of ryk_acc_malloc", false},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			run := ranks(3, program(t, "misuse.c"), c.scenario)
			r := run.fails(t, c.words)
			assert.Regexp(t, `^rankyoke: error on rank \d of 3 in ryk_\w+: .*\n    called at misuse\.c:\d+\n  remedy: .*\n$`, r.stderr)
			assert.Equal(t, c.class, r.status)
			if c.fatal {
				run.with("return").fails(t, c.words)
				return
			}
			assert.Len(t, sortedLines(r.stdout), 3, "what each rank had printed is kept")
			returned := run.with("return").succeeds(t)
			assert.Contains(t, returned, fmt.Sprintf("code %d: %s; last in ", c.class, abi.ClassText(c.class)))
			assert.Contains(t, returned, c.words)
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
	for _, run := range []command{command{"RYK_SURPLUSS=host"}.with(ranks(3)...), ranks(3, "env", "RYK_SURPLUSS=host")} {
		r := run.with(program(t, "misuse.c"), "none").run(t)
		assert.Equal(t, "rankyoke: warning: RYK_SURPLUSS is not a setting and is ignored; the nearest is RYK_SURPLUS\n", r.stderr)
		assert.Zero(t, r.status)
	}
	ranks(3, "env", "RYK_PIN=maybe", program(t, "misuse.c"), "none").fails(t, `RYK_PIN is "maybe"`, "auto or off")
}
