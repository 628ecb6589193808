package spec

import (
	"cmp"
	"slices"
	"strings"
)

var (
	fh       = Param{"fh", handle("file")}
	file     = Param{"file", handle("file")}
	filename = Param{"filename", textIn}
	at       = Param{"offset", value(offset)}
	atOut    = Param{"offset", one(offset, "out")}
	fileSize = Param{"size", value(offset)}
)

var fileCalls = slices.Concat(withoutPrefix([]Call{
	{Name: "file_open", Params: args(comm, filename, in("amode"), info, made("fh", "file")), Collective: true, Doc: "Opens a file on every rank, or on none."},
	{Name: "file_close", Params: args(changed("fh", "file")), Collective: true, Doc: "Closes a file. It fails on every rank if any write has failed."},
	{Name: "file_delete", Params: args(filename, info), Doc: "Deletes a file."},
	{Name: "file_sync", Params: args(fh), Collective: true, Doc: "Puts what has been written on the disk."},
	{Name: "file_set_size", Params: args(fh, fileSize), Collective: true, Doc: "Cuts or extends a file."},
	{Name: "file_preallocate", Params: args(fh, fileSize), Collective: true, Doc: "Reserves space for a file's first bytes."},
	{Name: "file_get_size", Params: args(fh, Param{"size", one(offset, "out")}), Doc: "Gives a file's size."},
	{Name: "file_get_group", Params: args(fh, made("group", "group")), Doc: "Gives the group that opened a file."},
	{Name: "file_get_amode", Params: args(fh, out("amode")), Doc: "Gives the mode in which it was opened."},
	{Name: "file_set_info", Params: args(fh, info), Doc: "Keeps hints with a file. None changes what it does."},
	{Name: "file_get_info", Params: args(fh, made("info_used", "info")), Doc: "Gives a copy of the hints."},
	{Name: "file_set_view", Collective: true, Doc: "Chooses the bytes of the file that this rank sees. datarep is native or internal.",
		Params: args(fh, Param{"disp", value(offset)}, Param{"etype", handle("datatype")}, Param{"filetype", handle("datatype")}, Param{"datarep", textIn}, info)},
	{Name: "file_get_view", Doc: "Gives the view.",
		Params: args(fh, Param{"disp", one(offset, "out")}, made("etype", "datatype"), made("filetype", "datatype"), Param{"datarep", textOut})},
	{Name: "file_get_type_extent", Params: args(fh, datatype, Param{"extent", one(aint, "out")}), Doc: "Gives a type's extent in the file."},
	{Name: "file_set_atomicity", Params: args(fh, truth("flag")), Collective: true, Doc: "Makes each access lock the bytes that it spans."},
	{Name: "file_get_atomicity", Params: args(fh, flag), Doc: "Tells whether accesses lock."},
	{Name: "file_seek", Params: args(fh, at, in("whence")), Go: "SeekOwn($*)", Doc: "Moves this rank's pointer."},
	{Name: "file_seek_shared", Params: args(fh, at, in("whence")), Collective: true, Doc: "Moves the shared pointer."},
	{Name: "file_get_position", Params: args(fh, atOut), Doc: "Gives this rank's pointer, in etypes."},
	{Name: "file_get_position_shared", Params: args(fh, atOut), Doc: "Gives the shared pointer."},
	{Name: "file_get_byte_offset", Params: args(fh, at, Param{"disp", one(offset, "out")}), Doc: "Gives the byte at which an offset in the view lies."},
	{Name: "file_set_errhandler", Params: args(file, errhandler), Doc: "Sets a file's handler or, for RYK_FILE_NULL, that of files yet to be opened."},
	{Name: "file_get_errhandler", Params: args(file, newErrhandler), Doc: "Gives a file's handler."},
	{Name: "file_call_errhandler", Params: args(fh, errorcode), Doc: "Raises an error on a file."},
}), accessCalls("read", "Reads", bufferOut), accessCalls("write", "Writes", bufferIn))

func withoutPrefix(calls []Call) []Call {
	for i, call := range calls {
		calls[i].Go = cmp.Or(call.Go, Camel(strings.TrimPrefix(call.Name, "file_"))+"($*)")
	}
	return calls
}

// accessCalls is every way to read, or to write. One Go method serves them all.
func accessCalls(verb, does string, buffer *Kind) (calls []Call) {
	for _, way := range []struct{ suffix, flags, where string }{
		{"", "", "at this rank's pointer"},
		{"_all", "|mpiio.All", "at each rank's pointer"},
		{"_at", "|mpiio.At", "at an offset"},
		{"_at_all", "|mpiio.At|mpiio.All", "at each rank's offset"},
		{"_shared", "|mpiio.Shared", "at the shared pointer"},
		{"_ordered", "|mpiio.Shared|mpiio.All", "at the shared pointer, each rank its own length, in rank order and in parallel"},
	} {
		name, collective := "file_"+verb+way.suffix, strings.Contains(way.flags, "All")
		params, offset := args(fh, Param{"buf", buffer}, count, datatype), "0"
		if strings.Contains(way.flags, "At") {
			params, offset = slices.Insert(params, 1, at), "$offset"
		}
		access := "Access(mpiio." + Camel(verb) + way.flags + ", $fh, " + offset + ", $buf, $count, $datatype, "
		calls = append(calls, Call{Name: name, Params: append(slices.Clip(params), status), Collective: collective, Go: access + "$status, 0)",
			Doc: does + " " + way.where + "."})
		if way.suffix != "_ordered" {
			calls = append(calls, Call{Name: "file_i" + verb + way.suffix, Params: append(held(params), newreq), Collective: collective,
				Go: access + "0, $request)", Doc: "Starts ryk_" + name + "."})
		}
		if collective {
			calls = append(calls,
				Call{Name: name + "_begin", Params: params, Collective: true, Go: "Begin" + access + ")", Doc: "Is the first half of ryk_" + name + "."},
				Call{Name: name + "_end", Params: args(fh, Param{"buf", buffer}, status), Collective: true, Go: "EndAccess($fh, $status)",
					Doc: "Is the second half."})
		}
	}
	return calls
}

var fileSections = []Section{
	{Title: "Files", Owner: Files, Prefix: Standard, Calls: fileCalls},
}
