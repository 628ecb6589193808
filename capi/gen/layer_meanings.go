package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// The table says that an argument is an int, and its standard name says which constants it takes.
// This file holds that knowledge, so that a new row is converted with no further word.

// family is the constants that one argument can take.
type family struct {
	name    string
	members string // a regular expression for their names
	// through is the pair of functions in capi/layers/constants.c that converts it: "constant" or "bits".
	// It is empty if the family has functions of its own there.
	through string
}

var families = []family{
	{name: "rank", members: "ANY_SOURCE|PROC_NULL|ROOT"},
	{name: "code", members: "SUCCESS|(T_)?ERR_.*"},
	{name: "keyval", members: "KEYVAL_INVALID|TAG_UB|IO|HOST|WTIME_IS_GLOBAL|APPNUM|LASTUSEDCODE|UNIVERSE_SIZE|" +
		"WIN_(BASE|DISP_UNIT|SIZE|CREATE_FLAVOR|MODEL)"},
	{name: "flavor", members: "WIN_FLAVOR_.*"},
	{name: "model", members: "WIN_UNIFIED|WIN_SEPARATE"},
	{name: "thread_level", members: "THREAD_.*", through: "constant"},
	{name: "split_type", members: "COMM_TYPE_.*", through: "constant"},
	{name: "order", members: "ORDER_.*", through: "constant"},
	{name: "distribution", members: "DISTRIBUTE_(NONE|BLOCK|CYCLIC)", through: "constant"},
	{name: "typeclass", members: "TYPECLASS_.*", through: "constant"},
	{name: "combiner", members: "COMBINER_.*", through: "constant"},
	{name: "comparison", members: "IDENT|CONGRUENT|SIMILAR|UNEQUAL", through: "constant"},
	{name: "topology", members: "CART|GRAPH|DIST_GRAPH", through: "constant"},
	{name: "whence", members: "SEEK_.*", through: "constant"},
	{name: "lock_type", members: "LOCK_.*", through: "constant"},
	{name: "assertion", members: "MODE_NO.*", through: "bits"},
	{name: "amode", members: "MODE_([^N].*)", through: "bits"},
}

func (f family) has(constant string) bool {
	return regexp.MustCompile("^(" + f.members + ")$").MatchString(constant)
}

// ourIntegers are all of the library's integer constants.
func ourIntegers() map[string]int {
	values := map[string]int{}
	for _, group := range slices.Concat(spec.Groups, spec.Unserved, spec.ToolConstants) {
		for _, constant := range group.List {
			if group.Handle == "" {
				values[constant.Name] = constant.Value
			}
		}
	}
	return values
}

func (f family) emit(t *text, a *spec.ABI) {
	ours := ourIntegers()
	t.line("\nstatic const struct pair %s_pairs[] = {", f.name)
	for _, name := range slices.Sorted(maps.Keys(ours)) {
		// MPICH's attribute keys have a second value in Fortran.
		for _, table := range []map[string]int{a.Integers, a.ErrorClasses, a.FortranIntegers} {
			if theirs, found := table[name]; found && f.has(name) {
				t.line("    {.theirs = %d, .ours = %d}, // %s", theirs, ours[name], name)
			}
		}
	}
	t.line("};\nconst struct family %s_family = {.pairs = %[1]s_pairs, .count = COUNT(%[1]s_pairs)};", f.name)
	if f.through != "" {
		t.line("int our_%s(int theirs) { return our_%s(&%[1]s_family, theirs); }", f.name, f.through)
		t.line("int their_%s(int ours) { return their_%s(&%[1]s_family, ours); }", f.name, f.through)
	}
}

// meanings names the conversion of each int, by the name of the parameter or by call.parameter.
// The functions are our_<meaning> and their_<meaning>. An empty meaning is an exception to a name's.
var meanings = map[string]string{
	"dest": "rank", "source": "rank", "root": "rank", "rank": "rank", "target_rank": "rank",
	"rank_source": "rank", "rank_dest": "rank",
	"tag": "tag", "sendtag": "tag", "recvtag": "tag",
	"errorcode": "code", "errorclass": "code", "status_set_error.error": "code",
	"keyval": "keyval", "comm_keyval": "keyval", "type_keyval": "keyval", "win_keyval": "keyval",
	"required": "thread_level", "provided": "thread_level",
	"split_type": "split_type", "order": "order", "typeclass": "typeclass", "combiner": "combiner",
	"whence": "whence", "lock_type": "lock_type", "assert": "assertion", "amode": "amode",
	"comm_compare.result": "comparison", "group_compare.result": "comparison", "topo_test.status": "topology",
	"file_set_view.disp": "displacement",

	// This one is an exit status.
	"abort.errorcode": "",
	// These are never constants of ours.
	"comm_rank.rank": "", "status_get_source.source": "", "status_get_tag.tag": "",
}

// listMeaning is the meaning of each int in an array, and the parameter that gives the length.
type listMeaning struct{ meaning, length string }

var listMeanings = map[string]listMeaning{
	"group_translate_ranks.ranks1":            {meaning: "rank", length: "n"},
	"group_translate_ranks.ranks2":            {meaning: "rank", length: "n"},
	"dist_graph_create_adjacent.sources":      {meaning: "rank", length: "indegree"},
	"dist_graph_create_adjacent.destinations": {meaning: "rank", length: "outdegree"},
	"dist_graph_neighbors.sources":            {meaning: "rank", length: "maxindegree"},
	"dist_graph_neighbors.destinations":       {meaning: "rank", length: "maxoutdegree"},
	"type_create_darray.array_of_distribs":    {meaning: "distribution", length: "ndims"},
	"type_create_darray.array_of_dargs":       {meaning: "block_size", length: "ndims"},
}

// textLimits gives the constant that bounds each text that a call writes. The caller gives the room for any other.
var textLimits = map[string]string{
	"name": "PROCESSOR_NAME", "string": "ERROR_STRING", "version": "LIBRARY_VERSION_STRING",
	"comm_name": "OBJECT_NAME", "type_name": "OBJECT_NAME", "win_name": "OBJECT_NAME",
	"key": "INFO_KEY", "datarep": "DATAREP_STRING", "port_name": "PORT_NAME",
}

// parameterKey is call.parameter. A large-count form has the keys of the ordinary one.
func parameterKey(call spec.Call, param spec.Param) string {
	return strings.TrimSuffix(call.Name, spec.LargeSuffix) + "." + param.Name
}

func meaningOf(call spec.Call, param spec.Param) string {
	if meaning, found := meanings[parameterKey(call, param)]; found {
		return meaning
	}
	return meanings[param.Name]
}

var handleDeclaration = regexp.MustCompile(`^(?:const )?ryk_(\w+) \*?%s(?:\[\])?$`)

// handleKindOf is "comm" for a communicator, a pointer to one or an array of them, and empty for what is no handle.
func handleKindOf(kind *spec.Kind) string {
	parts := handleDeclaration.FindStringSubmatch(kind.C)
	if parts == nil || !slices.Contains(spec.Handles, parts[1]) {
		return ""
	}
	return parts[1]
}

func isArray(kind *spec.Kind) bool { return strings.HasSuffix(kind.C, "[]") }

// isOnlyWritten tells whether the call ignores the value that the argument had. Of arrays, only requests are both.
func isOnlyWritten(kind *spec.Kind) bool {
	if isArray(kind) {
		return kind.Written && handleKindOf(kind) != "request"
	}
	return strings.Contains(kind.Fortran, "intent(out)")
}

// callbackMakers gives the function of capi/layers/layer.h that adapts each type of callback, by the end of its name.
var callbackMakers = []struct{ suffix, maker string }{
	{suffix: "user_function", maker: "our_operation"},
	{suffix: "errhandler_function", maker: "our_error_handler"},
	{suffix: "copy_attr_function", maker: "our_copy_function"},
	{suffix: "copy_function", maker: "our_copy_function"},
	{suffix: "delete_attr_function", maker: "our_delete_function"},
	{suffix: "delete_function", maker: "our_delete_function"},
	{suffix: "grequest_query_function", maker: "our_query_function"},
	{suffix: "grequest_free_function", maker: "our_free_function"},
	{suffix: "grequest_cancel_function", maker: "our_cancel_function"},
}

// callbackMaker is empty for a callback that the library never calls.
func callbackMaker(kind *spec.Kind) string {
	name := strings.TrimSuffix(strings.TrimSuffix(kind.C, " *%s"), spec.LargeSuffix)
	for _, known := range callbackMakers {
		if strings.HasSuffix(name, known.suffix) {
			return known.maker
		}
	}
	return ""
}
