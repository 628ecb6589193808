package spec

var (
	request     = changed("request", "request")
	ofRequest   = param("request", handle("request"))
	allStatuses = param("statuses", statusesOut)
	index       = param("index", one(whole, "out").passed(AsIndex))
	indicesOut  = many(whole, "inout").passed(AsIndices)
	described   = param("status", statusIn)
	altered     = param("status", statusChanged)
)

// requestList is a count and so many requests, which the call may change.
func requestList(countName string, more ...Param) []Param {
	requests := param("requests", many(handleOf("request"), "inout").long("*"+countName))
	return append(args(in(countName), requests), more...)
}

// keptRequestList is a count and so many requests, which the call leaves as they are.
func keptRequestList(countName string, more ...Param) []Param {
	requests := param("array_of_requests", many(handleOf("request"), "in").long("*"+countName))
	return append(args(in(countName), requests), more...)
}

// grequestStart is the row for one language. The extra state is a pointer in C, and an integer in Fortran.
func grequestStart(audience Audience, language string, extraState *Kind) Call {
	return Call{
		Name: "grequest_start", Only: audience, Go: "GrequestStart(" + language + ", $*)",
		Params: args(
			function("query_fn", "grequest_query_function"), function("free_fn", "grequest_free_function"),
			function("cancel_fn", "grequest_cancel_function"), param("extra_state", extraState), newreq),
		Doc: "Makes a request for an operation of the program's own.",
	}
}

var requestCalls = []Call{
	{Name: "wait", Params: args(request, status), Doc: "Waits for a request and frees it."},
	{
		Name: "test", Params: args(request, flag, status),
		Doc: "Tells whether a request is complete, and frees it if so.",
	},
	{Name: "waitall", Params: requestList("count", allStatuses), Doc: "Waits for all the requests and frees them."},
	{
		Name: "testall", Params: requestList("count", flag, allStatuses), Go: "ReportAll(mpi.Complete, $*)",
		Doc: "Frees all the requests if all are complete.",
	},
	{
		Name: "waitany", Params: requestList("count", index, status),
		Go:  "ReportAny(mpi.Forever, mpi.Complete, $count, $requests, $index, 0, $status)",
		Doc: "Waits for one of the requests and frees it.",
	},
	{
		Name: "testany", Params: requestList("count", index, flag, status), Go: "ReportAny(mpi.Once, mpi.Complete, $*)",
		Doc: "Frees one complete request, if there is one.",
	},
	{
		Name: "waitsome", Params: requestList("incount", out("outcount"), param("indices", indicesOut), allStatuses),
		Go:  "ReportSome(mpi.Forever, mpi.Complete, $*)",
		Doc: "Waits for at least one request, and frees all that are complete.",
	},
	{
		Name: "testsome", Params: requestList("incount", out("outcount"), param("indices", indicesOut), allStatuses),
		Go:  "ReportSome(mpi.Once, mpi.Complete, $*)",
		Doc: "Frees the requests that are complete.",
	},
	{Name: "request_get_status", Params: args(ofRequest, flag, status), Doc: "Is ryk_test, but frees nothing."},
	{
		Name: "request_get_status_all", Params: keptRequestList("count", flag, param("array_of_statuses", statusesOut)),
		Go:  "ReportAll(mpi.Keep, $*)",
		Doc: "Is ryk_testall, but frees nothing.",
	},
	{
		Name: "request_get_status_any", Params: keptRequestList("count", index, flag, status),
		Go:  "ReportAny(mpi.Once, mpi.Keep, $*)",
		Doc: "Is ryk_testany, but frees nothing.",
	},
	{
		Name: "request_get_status_some",
		Params: keptRequestList("incount",
			out("outcount"), param("array_of_indices", indicesOut), param("array_of_statuses", statusesOut)),
		Go:  "ReportSome(mpi.Once, mpi.Keep, $*)",
		Doc: "Is ryk_testsome, but frees nothing.",
	},
	{Name: "start", Params: args(request), Doc: "Starts a persistent request."},
	{Name: "startall", Params: requestList("count"), Doc: "Starts persistent requests, in order."},
	{Name: "request_free", Params: args(request), Doc: "Frees a request. Its operation goes on."},
	{
		Name: "cancel", Params: args(param("request", one(handleOf("request"), "in"))),
		Doc: "Withdraws a send or receive that has not been matched.",
	},
	grequestStart(InC, "mpi.C", value(aint).inC("void *%s")),
	grequestStart(InFortran, "mpi.FortranAddress", value(aint)),
	{Name: "grequest_complete", Params: args(ofRequest), Doc: "Says that such an operation is complete."},
}

var statusCountCalls = []Call{
	{
		Name: "get_count", Params: args(described, datatype, countOut("count")), Large: true,
		Doc: "Gives the number of elements received, or RYK_UNDEFINED if that is not a whole number that fits count.",
	},
	{
		Name: "get_elements", Params: args(described, datatype, countOut("count")), Large: true,
		Doc: "Gives the number of basic elements received.",
	},
	{
		Name: "get_elements_x", Params: args(described, datatype, param("count", one(largeCount, "out"))),
		Go:  "GetElements($status, $datatype, mpi.WideCount($count))",
		Doc: "Is the older name of ryk_get_elements_c.",
	},
	{
		Name: "status_set_elements", Params: args(altered, datatype, count), Large: true,
		Doc: "Sets the number of basic elements in a status.",
	},
	{
		Name: "status_set_elements_x", Params: args(altered, datatype, param("count", value(largeCount))),
		Go:  "StatusSetElements($*)",
		Doc: "Is the older name of ryk_status_set_elements_c.",
	},
	{Name: "test_cancelled", Params: args(described, flag), Doc: "Tells whether a request was withdrawn."},
	{Name: "status_set_cancelled", Params: args(altered, truth("flag")), Doc: "Sets what ryk_test_cancelled will say."},
	{
		Name: "status_c2f", Params: args(param("c_status", statusIn), param("f_status", statusChanged.inC("int *%s"))),
		Only: InC, Go: "CopyStatus($*)", Doc: "Copies a status to a Fortran array.",
	},
	{
		Name:   "status_f2c",
		Params: args(param("f_status", statusIn.inC("const int *%s")), param("c_status", statusChanged)),
		Only:   InC, Go: "CopyStatus($*)", Doc: "Copies a status from a Fortran array.",
	},
}
