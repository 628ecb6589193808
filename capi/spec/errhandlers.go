package spec

import "slices"

var (
	errhandler    = param("errhandler", handle("errhandler"))
	newErrhandler = made("errhandler", "errhandler")
)

// madeUnderHandler is the result of a call whose errors go to the handler that it names. So the method itself must
// check it against NULL.
func madeUnderHandler(name, kind string) Param {
	result := made(name, kind)
	result.Kind.Required = false
	return result
}

// createErrhandler is the call that makes a handler for a kind of object, by a method of its section's owner.
func createErrhandler(method, prefix string, object Param, noun string) Call {
	callback := function(prefix+"errhandler_fn", prefix+"errhandler_function")
	return Call{Name: prefix + "create_errhandler", Params: args(callback, newErrhandler),
		Go: method + "(" + kindOf(object) + ", $*)", Doc: "Makes an error handler for " + noun + "."}
}

// useErrhandler is the three calls that use an object's handler. Their owner is Handlers.
func useErrhandler(prefix string, object Param, noun string) []Call {
	return []Call{
		{Name: prefix + "set_errhandler", Params: args(object, errhandler),
			Go:  onObject("SetErrhandler", object, "$errhandler"),
			Doc: "Chooses between fatal errors, returned codes and a function."},
		{Name: prefix + "get_errhandler", Params: args(object, newErrhandler),
			Go: onObject("GetErrhandler", object, "$errhandler"), Doc: "Gives " + noun + "'s handler."},
		{Name: prefix + "call_errhandler", Params: args(object, errorcode),
			Go: onObject("CallErrhandler", object, "$errorcode"), Doc: "Raises an error on " + noun + "."},
	}
}

// errhandlerCalls are all four, for an object that exists only while the library runs. Their owner is Handlers.
func errhandlerCalls(prefix string, object Param, noun string) []Call {
	create := createErrhandler("CreateErrhandler", prefix, object, noun)
	return append([]Call{create}, useErrhandler(prefix, object, noun)...)
}

// formerly is a call under the name that it had in MPI-1.
func formerly(name string, call Call) Call {
	call.Doc = "Is ryk_" + call.Name + "."
	call.Name = name
	call.Legacy = true
	return call
}

var (
	createCommErrhandler = createErrhandler("Create", "comm_", comm, "a communicator")
	useCommErrhandler    = useErrhandler("comm_", comm, "a communicator")
)

// handlerMakingCalls may be made at any time.
var handlerMakingCalls = []Call{
	createCommErrhandler,
	createErrhandler("Create", "file_", param("file", handle("file")), "a file"),
	createErrhandler("Create", "session_", ofSession, "a session"),
	{Name: "errhandler_free", Params: args(changed("errhandler", "errhandler")), Go: "Free($*)",
		Doc: "Frees a handler."},
	formerly("errhandler_create", createCommErrhandler),
}

var handlerCalls = slices.Concat(
	useCommErrhandler,
	useErrhandler("session_", ofSession, "a session"),
	[]Call{formerly("errhandler_set", useCommErrhandler[0]), formerly("errhandler_get", useCommErrhandler[1])},
)
