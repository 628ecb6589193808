package main

import (
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// items names the arguments by which a Fortran array's kind can be checked against its datatype.
type items struct {
	// A reduction that works in place has its input in inPlace.
	buffer, inPlace, count, datatype string
	combines                         int
}

// itemsOf picks a buffer that counts on every rank. It reports false for a call that has none with a count of its own.
func itemsOf(call spec.Call) (items, bool) {
	has := func(names ...string) bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			return !slices.ContainsFunc(call.Params, func(p spec.Param) bool { return p.Name == name })
		})
	}
	switch {
	case has("sendbuf", "op", "count"):
		return items{"sendbuf", "recvbuf", "count", "datatype", 1}, true
	case has("sendbuf", "op"):
		return items{"sendbuf", "recvbuf", "1", "datatype", 1}, true
	case has("inbuf", "op"):
		return items{"inbuf", "", "count", "datatype", 1}, true
	case has("buf", "count", "datatype"):
		return items{"buf", "", "count", "datatype", 0}, true
	case has("buffer", "count", "datatype"):
		return items{"buffer", "", "count", "datatype", 0}, true
	case has("recvbuf", "recvcount") && (strings.Contains(call.Name, "scatter") || strings.Contains(call.Name, "all")):
		return items{"recvbuf", "", "recvcount", "recvtype", 0}, true
	case has("sendbuf", "sendcount") && !strings.Contains(call.Name, "scatter"):
		return items{"sendbuf", "", "sendcount", "sendtype", 0}, true
	}
	return items{}, false
}

// takesDescriptors tells whether mpi_f08 passes them: for the buffers that a request holds, and to check those of a reduction.
func takesDescriptors(call spec.Call) bool {
	checked, _ := itemsOf(call)
	return holdsBuffer(call) || checked.combines != 0
}
