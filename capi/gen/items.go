package main

import (
	"strings"

	"rankyoke/capi/spec"
)

// items names the arguments by which the kind of a Fortran array can be checked against its datatype.
type items struct {
	buffer, datatype string
	// count is empty for a call that has an array of counts.
	count string
	// inPlace holds the input of a reduction whose buffer is RYK_IN_PLACE.
	inPlace string
	// combines says that the call computes with the items, so that a wrong size is a wrong answer.
	combines bool
}

// itemsOf picks a buffer that counts on every rank. It reports false for a call that has none with a count of its own.
func itemsOf(call spec.Call) (items, bool) {
	has := func(names ...string) bool {
		for _, name := range names {
			if _, found := call.Param(name); !found {
				return false
			}
		}
		return true
	}
	scatters := strings.Contains(call.Name, "scatter")
	switch {
	case has("sendbuf", "op", "count"):
		return items{buffer: "sendbuf", inPlace: "recvbuf", count: "count", datatype: "datatype", combines: true}, true
	case has("sendbuf", "op"):
		return items{buffer: "sendbuf", inPlace: "recvbuf", datatype: "datatype", combines: true}, true
	case has("inbuf", "op"):
		return items{buffer: "inbuf", count: "count", datatype: "datatype", combines: true}, true
	case has("origin_addr", "origin_count", "origin_datatype") && !has("result_addr"):
		origin := items{buffer: "origin_addr", count: "origin_count", datatype: "origin_datatype", combines: has("op")}
		return origin, true
	case has("buf", "count", "datatype"):
		return items{buffer: "buf", count: "count", datatype: "datatype"}, true
	case has("buffer", "count", "datatype"):
		return items{buffer: "buffer", count: "count", datatype: "datatype"}, true
	case has("recvbuf", "recvcount") && (scatters || strings.Contains(call.Name, "all")):
		return items{buffer: "recvbuf", count: "recvcount", datatype: "recvtype"}, true
	case has("sendbuf", "sendcount") && !scatters:
		return items{buffer: "sendbuf", count: "sendcount", datatype: "sendtype"}, true
	}
	return items{}, false
}

// combinesFlag is combines as C takes it.
func (i items) combinesFlag() int {
	if i.combines {
		return 1
	}
	return 0
}

// takesDescriptors tells whether mpi_f08 passes the call's buffers with their descriptors. It does so to keep the
// compiler from copying one that a request holds, and to check the items of a reduction.
func takesDescriptors(call spec.Call) bool {
	checked, _ := itemsOf(call)
	return call.Passes(spec.AsHeld) || checked.combines
}
