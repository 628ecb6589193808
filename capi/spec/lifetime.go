package spec

import "slices"

var lifetimeCalls = []Call{
	{Name: "init", Params: args(argc, argv), Collective: true,
		Doc: "Joins the job. A program started alone is a world of one."},
	{Name: "init_thread", Params: args(argc, argv, in("required"), out("provided")), Collective: true,
		Doc: "Joins the job and gives the thread level: the one asked for, or what the site's MPI provides."},
	{Name: "finalize", Collective: true, Doc: "Leaves the job, once every rank has called it."},
	{Name: "abort", Cached: true, Params: args(comm, errorcode),
		Doc: "Ends the whole job, with errorcode as its exit status."},
	{Name: "initialized", Params: args(flag), Cached: true, Doc: "Tells whether ryk_init has been called."},
	{Name: "finalized", Params: args(flag), Cached: true, Doc: "Tells whether ryk_finalize has been called."},
	{Name: "get_processor_name", Params: args(param("name", textOut), resultlen),
		Doc: "Gives the host name, in up to RYK_MAX_PROCESSOR_NAME characters."},
	{Name: "error_string", Params: args(errorcode, param("string", textOut), resultlen),
		Doc: "Describes an error code and this rank's latest error of that class, in up to " +
			"RYK_MAX_ERROR_STRING characters."},
	{Name: "error_class", Params: args(errorcode, out("errorclass")), Doc: "Gives the class of an error code."},
	{Name: "query_thread", Params: args(out("provided")), Doc: "Gives the thread level."},
	{Name: "is_thread_main", Params: args(flag), Doc: "Tells whether this thread called ryk_init."},
	{Name: "get_version", Params: args(out("version"), out("subversion")),
		Doc: "Gives the version of MPI whose calls these are."},
	{Name: "get_library_version", Params: args(param("version", textOut), resultlen),
		Doc: "Gives Rankyoke's name and version."},
	{Name: "add_error_class", Params: args(out("errorclass")), Doc: "Makes an error class for the program's own use."},
	{Name: "add_error_code", Params: args(in("errorclass"), out("errorcode")), Doc: "Makes an error code in a class."},
	{Name: "add_error_string", Params: args(errorcode, param("string", textIn)),
		Doc: "Gives a text to one of the program's codes."},
	{Name: "remove_error_class", Params: args(in("errorclass")), Doc: "Removes a class whose codes have been removed."},
	{Name: "remove_error_code", Params: args(errorcode), Doc: "Removes a code whose text has been removed."},
	{Name: "remove_error_string", Params: args(errorcode), Doc: "Removes the text of one of the program's codes."},
	{Name: "alloc_mem", Params: args(param("size", value(aint)), info, param("baseptr", baseOut)),
		Doc: "Allocates memory. Large reductions are fastest between such buffers."},
	{Name: "free_mem", Params: args(param("base", bufferOut)), Doc: "Frees memory from ryk_alloc_mem."},
	{Name: "check_items", Params: args(in("typeclass"), in("size"), datatype, in("combines"), param("name", textIn)),
		Only: Internal,
		Go:   "CheckItems($typeclass, $size, $datatype, $combines != 0, $name)"},
}

var frontCalls = slices.Concat([]Call{
	{Name: "wtime", Result: seconds, Doc: "Returns seconds on a steady clock that the ranks of a node share."},
	{Name: "wtick", Result: seconds, Doc: "Returns the resolution of ryk_wtime."},
	{Name: "pcontrol", Params: args(in("level"), param("", More)), Body: "RYK_SUCCESS",
		Doc: "Does nothing, unless a profiler replaces it."},
	{Name: "aint_add", Params: args(param("base", value(aint)), param("disp", value(aint))), Result: value(aint),
		Body: "base + disp",
		Doc:  "Returns an address plus a displacement."},
	{Name: "aint_diff", Params: args(param("addr1", value(aint)), param("addr2", value(aint))), Result: value(aint),
		Body: "addr1 - addr2",
		Doc:  "Returns the distance between two addresses."},
	{Name: "use_standard_names", Only: Internal},
}, conversions())

// conversions are casts, because every handle fits a Fortran integer.
func conversions() (calls []Call) {
	for _, name := range Handles {
		stem := name
		switch name {
		case "token":
			continue
		case "datatype":
			stem = "type"
		}
		calls = append(calls,
			Call{Name: stem + "_c2f", Params: args(param(name, handle(name))), Result: integer,
				Body: "(int)(intptr_t)" + name, Only: InC,
				Doc: "Returns the handle's Fortran integer."},
			Call{Name: stem + "_f2c", Params: args(in(name)), Result: handle(name),
				Body: "(ryk_" + name + ")(intptr_t)" + name, Only: InC,
				Doc: "Returns the handle that a Fortran integer stands for."})
	}
	return calls
}

var processSections = []Section{
	{Title: "Start and end", Owner: Process, Prefix: Standard, Calls: slices.Concat(lifetimeCalls, layerCalls)},
	{Title: "Time and handles", Owner: Front, Prefix: Standard, Calls: frontCalls},
}
