package spec

import (
	"iter"
	"slices"
)

// Sections lists every call, in the order of the reference.
var Sections = addLargeForms(slices.Concat(
	processSections,
	bindingSections,
	messageSections,
	statusFieldSections,
	collectiveSections,
	datatypeSections,
	communicatorSections,
	sessionSections,
	windowSections,
	fileSections,
	spawningSections,
	toolSections,
	deviceSections,
	traceSections,
))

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
	comm      = param("comm", handle("comm"))
	newcomm   = made("newcomm", "comm")
	info      = param("info", handle("info"))
	op        = param("op", handle("op"))
	datatype  = param("datatype", handle("datatype"))
	sendtype  = param("sendtype", handle("datatype"))
	recvtype  = param("recvtype", handle("datatype"))
	sendbuf   = param("sendbuf", bufferIn)
	recvbuf   = param("recvbuf", bufferOut)
	count     = countIn("count")
	sendcount = countIn("sendcount")
	recvcount = countIn("recvcount")
	dest      = in("dest")
	source    = in("source")
	tag       = in("tag")
	root      = in("root")
	key       = in("key")
	errorcode = in("errorcode")
	flag      = param("flag", flagOut)
	status    = param("status", statusOut)
	newreq    = made("request", "request")
	resultlen = out("resultlen")
)

func param(name string, kind *Kind) Param { return Param{Name: name, Kind: kind} }

func args(params ...Param) []Param { return params }

// These are an int that is given or got, an array of ints that is read or written, and a logical.

func in(name string) Param      { return param(name, integer) }
func out(name string) Param     { return param(name, one(whole, "out")) }
func list(name string) Param    { return param(name, many(whole, "in")) }
func listOut(name string) Param { return param(name, many(whole, "inout")) }
func truth(name string) Param   { return param(name, flagIn) }

// These are a handle that the call makes, and one that it reads and replaces.

func made(name, kind string) Param    { return param(name, one(handleOf(kind), "out")) }
func changed(name, kind string) Param { return param(name, one(handleOf(kind), "inout")) }
