package spec

import (
	"slices"
	"strings"
)

var (
	fh       = param("fh", handle("file"))
	file     = param("file", handle("file"))
	filename = param("filename", textIn)
	at       = param("offset", value(offset))
	atOut    = param("offset", one(offset, "out"))
	fileSize = param("size", value(offset))
)

// localFileCall is a call whose Go method has its name without "file_".
func localFileCall(name, doc string, params ...Param) Call {
	return Call{Name: "file_" + name, Params: params, Go: Camel(name) + "($*)", Doc: doc}
}

func collectiveFileCall(name, doc string, params ...Param) Call {
	call := localFileCall(name, doc, params...)
	call.Collective = true
	return call
}

var fileCalls = []Call{
	collectiveFileCall("open", "Opens a file on every rank, or on none.",
		comm, filename, in("amode"), info, made("fh", "file")),
	collectiveFileCall("close", "Closes a file. It fails on every rank if any write has failed.",
		changed("fh", "file")),
	localFileCall("delete", "Deletes a file.", filename, info),
	collectiveFileCall("sync", "Puts this rank's writes on the disk, and lets it see those of others.", fh),
	collectiveFileCall("set_size", "Cuts or extends a file.", fh, fileSize),
	collectiveFileCall("preallocate", "Reserves space for a file's first bytes.", fh, fileSize),
	localFileCall("get_size", "Gives a file's size.", fh, param("size", one(offset, "out"))),
	localFileCall("get_group", "Gives the group that opened a file.", fh, made("group", "group")),
	localFileCall("get_amode", "Gives the mode in which it was opened.", fh, out("amode")),
	localFileCall("set_info", "Keeps hints with a file. None changes what it does.", fh, info),
	localFileCall("get_info", "Gives a copy of the hints.", fh, made("info_used", "info")),
	collectiveFileCall("set_view",
		"Chooses the bytes of the file that this rank sees. datarep is native, internal or external32.",
		fh, param("disp", value(offset)), param("etype", handle("datatype")), param("filetype", handle("datatype")),
		datarep, info),
	localFileCall("get_view", "Gives the view.",
		fh, param("disp", one(offset, "out")), made("etype", "datatype"), made("filetype", "datatype"),
		param("datarep", textOut)),
	localFileCall("get_type_extent", "Gives a type's extent in the file.",
		fh, datatype, param("extent", one(aintOrCount, "out"))),
	collectiveFileCall("set_atomicity", "Makes each access lock the bytes that it spans.", fh, truth("flag")),
	localFileCall("get_atomicity", "Tells whether accesses lock.", fh, flag),
	{Name: "file_seek", Params: args(fh, at, in("whence")), Go: "SeekOwn($*)", Doc: "Moves this rank's pointer."},
	collectiveFileCall("seek_shared", "Moves the shared pointer.", fh, at, in("whence")),
	localFileCall("get_position", "Gives this rank's pointer, in etypes.", fh, atOut),
	localFileCall("get_position_shared", "Gives the shared pointer.", fh, atOut),
	localFileCall("get_byte_offset", "Gives the byte at which an offset in the view lies.",
		fh, at, param("disp", one(offset, "out"))),
	localFileCall("set_errhandler", "Sets a file's handler or, for RYK_FILE_NULL, that of files yet to be opened.",
		file, errhandler),
	localFileCall("get_errhandler", "Gives a file's handler.", file, newErrhandler),
	localFileCall("call_errhandler", "Raises an error on a file.", fh, errorcode),
}

// accessWay is one way to read or write.
type accessWay struct {
	suffix string
	// at, shared and all are the flags of mpiio.Way.
	at, shared, all bool
	where           string
}

var accessWays = []accessWay{
	{where: "at this rank's pointer"},
	{suffix: "_all", all: true, where: "at each rank's pointer"},
	{suffix: "_at", at: true, where: "at an offset"},
	{suffix: "_at_all", at: true, all: true, where: "at each rank's offset"},
	{suffix: "_shared", shared: true, where: "at the shared pointer"},
	{
		suffix: "_ordered", shared: true, all: true,
		where: "at the shared pointer, each rank its own length, in rank order and in parallel",
	},
}

// goArguments are those that the Go methods of all the accesses begin with.
func (w accessWay) goArguments(verb string) string {
	flags := []string{"mpiio." + Camel(verb)}
	offset := "0"
	if w.at {
		flags = append(flags, "mpiio.At")
		offset = "$offset"
	}
	if w.shared {
		flags = append(flags, "mpiio.Shared")
	}
	if w.all {
		flags = append(flags, "mpiio.All")
	}
	return strings.Join(flags, "|") + ", $fh, " + offset + ", $buf, $count, $datatype"
}

// calls gives the blocking call, and the nonblocking and split ones where MPI has them.
func (w accessWay) calls(verb string, buf Param) []Call {
	name := "file_" + verb + w.suffix
	arguments := w.goArguments(verb)
	params := args(fh, buf, count, datatype)
	if w.at {
		params = slices.Insert(params, 1, at)
	}
	calls := []Call{{
		Name: name, Params: andStatus(params), Collective: w.all,
		Go: "Access(" + arguments + ", $status)", Doc: Camel(verb) + "s " + w.where + ".",
	}}
	if ordered := w.shared && w.all; !ordered {
		calls = append(calls, Call{
			Name: "file_i" + verb + w.suffix, Params: andRequest(params), Collective: w.all,
			Go: "StartAccess(" + arguments + ", $request)", Doc: "Starts ryk_" + name + ".",
		})
	}
	if w.all {
		begin := Call{
			Name: name + "_begin", Params: params, Collective: true,
			Go: "BeginAccess(" + arguments + ")", Doc: "Is the first half of ryk_" + name + ".",
		}
		end := Call{
			Name: name + "_end", Params: args(fh, buf, status), Collective: true,
			Go: "EndAccess($fh, $status)", Doc: "Is the second half.",
		}
		calls = append(calls, begin, end)
	}
	return calls
}

// accessCalls is every way to read, or to write.
func accessCalls(verb string, buffer *Kind) (calls []Call) {
	for _, way := range accessWays {
		calls = append(calls, way.calls(verb, param("buf", buffer))...)
	}
	return calls
}

var fileSections = []Section{
	{
		Title: "Files", Owner: Files, Prefix: Standard,
		Calls: withLarge(slices.Concat(fileCalls, accessCalls("read", bufferOut), accessCalls("write", bufferIn))),
	},
}
