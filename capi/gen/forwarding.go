package main

import (
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// forwardedCalls are those that capi/forward.c may pass to the site's MPI without entering Go.
var forwardedCalls = []string{"send", "recv", "sendrecv", "isend", "irecv", "wait", "waitall", "test"}

// emitHandOver has an export take over what the front has left: its requests, or a blocking call that has failed.
func emitHandOver(t *text, owner spec.Owner, call spec.Call) {
	const front = "library.Messages.Front"
	switch {
	case !owner.Locked() || makesRequest(call):
		return
	case slices.ContainsFunc(call.Params, isRequest):
		t.line("%s.TakeOver()", front)
	case slices.Contains(forwardedCalls, call.Name):
		status := "0"
		if i := placeOf(call, "status"); i >= 0 {
			status = "abi.Ptr[abi.Status](" + word(i) + ")"
		}
		t.line("if %s.HasFailed() {\nreturn %s\n}", front, handled(owner, call, front+".Failure("+status+")"))
	}
}

func isRequest(param spec.Param) bool { return strings.Contains(param.Kind.Go, "abi.Request") }
