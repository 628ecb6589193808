package spec

import "iter"

// Sections lists every call.
var Sections = []Section{
	{"Start and end", Process, Standard, lifetimeCalls},
	{"Time and handles", Front, Standard, frontCalls},
	{"Binding", Process, Own, bindingCalls},
	{"Beside the program's own MPI", Process, Own, besideCalls},
	{"Messages", Messages, Standard, messageCalls},
	{"Requests", Messages, Standard, requestCalls},
	{"Probes that can be cancelled", Messages, Extension, cancellableCalls},
	{"Tokens", Process, Extension, tokenCalls},
	{"Collectives", Messages, Standard, collectiveCalls},
	{"Exact sums", Messages, Own, exactCalls},
	{"Operations", Messages, Standard, operationCalls},
	{"Datatypes", Messages, Standard, datatypeCalls},
	{"Communicators", Messages, Standard, communicatorCalls},
	{"Groups", Messages, Standard, groupCalls},
	{"Topologies", Messages, Standard, topologyCalls},
	{"Attributes", Messages, Standard, attributeCalls},
	{"Info", Messages, Standard, infoCalls},
	{"Error handlers", Messages, Standard, handlerCalls},
	{"Files", Files, Standard, fileCalls},
	{"Device buffers", Process, Extension, []Call{
		{Name: "query_cuda_support", Result: integer, Doc: "Returns 1 if calls take buffers in GPU memory, and otherwise 0."},
	}},
	{"Devices", Devices, Own, deviceCalls},
	{"Tracing", Process, Own, traceCalls},
}

// Calls visits every call with its section.
func Calls() iter.Seq2[Section, Call] {
	return func(yield func(Section, Call) bool) {
		for _, section := range Sections {
			for _, call := range section.Calls {
				if !yield(section, call) {
					return
				}
			}
		}
	}
}

// Parameters that many calls have.
var (
	comm      = Param{"comm", handle("comm")}
	newcomm   = made("newcomm", "comm")
	info      = Param{"info", handle("info")}
	op        = Param{"op", handle("op")}
	datatype  = Param{"datatype", handle("datatype")}
	sendtype  = Param{"sendtype", handle("datatype")}
	recvtype  = Param{"recvtype", handle("datatype")}
	sendbuf   = Param{"sendbuf", bufferIn}
	recvbuf   = Param{"recvbuf", bufferOut}
	count     = in("count")
	sendcount = in("sendcount")
	recvcount = in("recvcount")
	dest      = in("dest")
	source    = in("source")
	tag       = in("tag")
	root      = in("root")
	key       = in("key")
	errorcode = in("errorcode")
	flag      = Param{"flag", flagOut}
	status    = Param{"status", statusOut}
	newreq    = made("request", "request")
	resultlen = out("resultlen")
)

func args(params ...Param) []Param { return params }

func in(name string) Param      { return Param{name, integer} }
func out(name string) Param     { return Param{name, one(whole, "out")} }
func list(name string) Param    { return Param{name, many(whole, "in")} }
func listOut(name string) Param { return Param{name, many(whole, "inout")} }
func truth(name string) Param   { return Param{name, flagIn} }

func made(name, kind string) Param    { return Param{name, one(handleOf(kind), "out")} }
func changed(name, kind string) Param { return Param{name, one(handleOf(kind), "inout")} }
