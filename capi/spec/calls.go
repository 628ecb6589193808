package spec

import (
	"iter"
	"slices"
)

// Sections lists every call, in the order of the reference.
var Sections = addLargeForms(slices.Concat(
	processSections, bindingSections, messageSections, collectiveSections, datatypeSections,
	communicatorSections, sessionSections, windowSections, fileSections, deviceSections, traceSections,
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
	comm      = Param{"comm", handle("comm")}
	newcomm   = made("newcomm", "comm")
	info      = Param{"info", handle("info")}
	op        = Param{"op", handle("op")}
	datatype  = Param{"datatype", handle("datatype")}
	sendtype  = Param{"sendtype", handle("datatype")}
	recvtype  = Param{"recvtype", handle("datatype")}
	sendbuf   = Param{"sendbuf", bufferIn}
	recvbuf   = Param{"recvbuf", bufferOut}
	count     = countIn("count")
	sendcount = countIn("sendcount")
	recvcount = countIn("recvcount")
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

func param(name string, kind *Kind) Param { return Param{Name: name, Kind: kind} }

func args(params ...Param) []Param { return params }

func in(name string) Param      { return Param{name, integer} }
func out(name string) Param     { return Param{name, one(whole, "out")} }
func list(name string) Param    { return Param{name, many(whole, "in")} }
func listOut(name string) Param { return Param{name, many(whole, "inout")} }
func truth(name string) Param   { return Param{name, flagIn} }

func made(name, kind string) Param    { return Param{name, one(handleOf(kind), "out")} }
func changed(name, kind string) Param { return Param{name, one(handleOf(kind), "inout")} }
