package spec

import "slices"

// Sessions owns the calls on a session. Those that start and end one are the process's.
const Sessions = Messages + ".Sessions"

var (
	ofSession = param("session", handle("session"))
	psetName  = param("pset_name", textIn)
)

var sessionCalls = slices.Concat(
	[]Call{
		{
			Name: "session_get_num_psets", Params: args(ofSession, info, out("npset_names")),
			Doc: "Counts the process sets, which are mpi://WORLD and mpi://SELF.",
		},
		{
			Name: "session_get_pset_info", Params: args(ofSession, psetName, made("info", "info")),
			Doc: "Describes a process set. The key mpi_size gives its size.",
		},
		{
			Name: "group_from_session_pset", Params: args(ofSession, psetName, newgroup),
			Doc: "Makes the group of a process set.",
		},
	},
	inBothLanguages(Call{
		Name:   "session_get_nth_pset",
		Params: args(ofSession, info, in("n"), roomFor("pset_len"), textWithRoom("pset_name")),
		Doc:    "Gives a process set's name, and the room that it needs.",
	}),
)

var sessionLifetimeCalls = []Call{
	{
		Name: "session_init", Params: args(info, errhandler, madeUnderHandler("session", "session")),
		Doc: "Starts a session, with or without ryk_init. The hint thread_level asks for a thread level.",
	},
	{
		Name: "session_finalize", Params: args(changed("session", "session")), Collective: true,
		Doc: "Ends a session, and frees the communicators that came from it.",
	},
	// Reports call the end of a program that has only had sessions by this name too.
	{Name: "finalize", Only: Internal, Go: "FinalizeAtExit()"},
}

var sessionSections = []Section{
	{Title: "Starting and ending sessions", Owner: Process, Prefix: Standard, Calls: sessionLifetimeCalls},
	{Title: "Sessions", Owner: Sessions, Prefix: Standard, Calls: sessionCalls},
}
