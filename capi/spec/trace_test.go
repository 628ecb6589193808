package spec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachKindOfCallGetsItsCategoryInATrace(t *testing.T) {
	for category, names := range map[string]string{
		"Wait": "send recv_c sendrecv_replace_c waitsome comm_flush_buffer win_fence win_lock_all win_flush_local_all",
		"Poll": "testany improbe request_get_status_all parrived win_test",
		"Call": "bsend isendrecv put get_accumulate_c pready psend_init start win_post test_cancelled",
		"":     "trace_begin",
	} {
		for name := range strings.FieldsSeq(names) {
			assert.Equal(t, category, Call{Name: name}.Traced(), name)
		}
	}
	assert.Equal(t, "Wait", Call{Name: "allreduce_c", Collective: true}.Traced())
	assert.Equal(t, "Call", Call{Name: "allreduce_init_c", Collective: true, Params: args(newreq)}.Traced())
}
