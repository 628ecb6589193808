package spec

// These calls link, and fail with the reason. A job's ranks are fixed when it starts.

// unreadTexts is an array of texts. No call reads one, so Fortran's need no conversion.
func unreadTexts(name, c, bounds string) Param {
	kind := element{fortran: "character(*)"}.declared(c, ", target", "in", bounds)
	return param(name, kind.passed(ByAddress))
}

var (
	portName     = param("port_name", textIn)
	portNameOut  = param("port_name", textOut)
	serviceName  = param("service_name", textIn)
	joinedComm   = made("intercomm", "comm")
	spawnedCodes = param("array_of_errcodes", many(whole, "inout").passed(AsCodes))
)

const (
	spawnDoc = "Fails with RYK_ERR_SPAWN, since a job cannot grow."
	portDoc  = "Fails with RYK_ERR_PORT, since there are no ports."
)

var spawningCalls = []Call{
	{Name: "comm_get_parent", Params: args(made("parent", "comm")),
		Doc: "Gives RYK_COMM_NULL, since no job is spawned."},
	{Name: "comm_spawn", Doc: spawnDoc, Go: "CommSpawn($maxprocs, $root, $comm, $intercomm, $array_of_errcodes)",
		Params: args(param("command", textIn), unreadTexts("argv", "char **%s", "(*)"), in("maxprocs"),
			info, root, comm, joinedComm, spawnedCodes)},
	{Name: "comm_spawn_multiple", Doc: spawnDoc,
		Go: "CommSpawnMultiple($count, $array_of_maxprocs, $root, $comm, $intercomm, $array_of_errcodes)",
		Params: args(in("count"), unreadTexts("array_of_commands", "char **%s", "(*)"),
			unreadTexts("array_of_argv", "char ***%s", "(count, *)"), list("array_of_maxprocs"),
			// Only the root need pass this array, so Fortran's is given a length of 0.
			param("array_of_info", many(handleOf("info"), "in").long("0")), root, comm, joinedComm, spawnedCodes)},
	{Name: "open_port", Params: args(info, portNameOut), Go: "RefusePort(abi.ErrPort, 0)", Doc: portDoc},
	{Name: "close_port", Params: args(portName), Go: "RefusePort(abi.ErrPort, 0)", Doc: portDoc},
	{Name: "comm_accept", Params: args(portName, info, root, comm, newcomm),
		Go: "RefusePort(abi.ErrPort, $newcomm)", Doc: portDoc},
	{Name: "comm_connect", Params: args(portName, info, root, comm, newcomm),
		Go: "RefusePort(abi.ErrPort, $newcomm)", Doc: portDoc},
	{Name: "comm_join", Params: args(in("fd"), joinedComm), Go: "RefusePort(abi.ErrUnsupportedOperation, $intercomm)",
		Doc: "Fails with RYK_ERR_UNSUPPORTED_OPERATION, since jobs cannot be joined."},
	{Name: "publish_name", Params: args(serviceName, info, portName), Go: "RefusePort(abi.ErrService, 0)",
		Doc: "Fails with RYK_ERR_SERVICE, since there are no ports to name."},
	{Name: "unpublish_name", Params: args(serviceName, info, portName), Go: "RefusePort(abi.ErrService, 0)",
		Doc: "Fails with RYK_ERR_SERVICE, since no name is published."},
	{Name: "lookup_name", Params: args(serviceName, info, portNameOut), Go: "RefusePort(abi.ErrName, 0)",
		Doc: "Fails with RYK_ERR_NAME, since no name is published."},
}

var registerDatarep = Call{
	Name: "register_datarep",
	Params: args(param("datarep", textIn),
		largeFunction("read_conversion_fn", "datarep_conversion_function"),
		largeFunction("write_conversion_fn", "datarep_conversion_function"),
		function("dtype_file_extent_fn", "datarep_extent_function"),
		param("extra_state", value(aint).inC("void *%s"))),
	Large: true,
	Go:    "RegisterDatarep($datarep)",
	Doc:   "Fails with RYK_ERR_UNSUPPORTED_OPERATION. Files are native, internal or external32.",
}

var spawningSections = []Section{
	{Title: "Spawning and ports", Owner: Messages, Prefix: Standard, Calls: spawningCalls},
	{Title: "Data representations", Owner: Files, Prefix: Standard, Calls: []Call{registerDatarep}},
}
