package spec

import "slices"

// Parameters of the one-sided calls.
var (
	win         = param("win", handle("win"))
	newWin      = made("win", "win")
	windowSize  = param("size", value(aint))
	dispUnit    = param("disp_unit", value(intOrAint))
	windowGroup = param("group", handle("group"))
	targetRank  = in("target_rank")
	targetDisp  = param("target_disp", value(aint))
	assertion   = in("assert")
	lockedRank  = in("rank")

	originAddr = param("origin_addr", heldIn)
	resultAddr = param("result_addr", heldOut)
	originType = param("origin_datatype", handle("datatype"))
	originData = args(originAddr, countIn("origin_count"), originType)
	originRoom = args(param("origin_addr", heldOut), countIn("origin_count"), originType)
	resultRoom = args(resultAddr, countIn("result_count"), param("result_datatype", handle("datatype")))
	targetData = args(targetRank, targetDisp, countIn("target_count"), param("target_datatype", handle("datatype")))
)

var windowCalls = withLarge([]Call{
	{Name: "win_create", Collective: true,
		Params: args(param("base", heldOut), windowSize, dispUnit, info, comm, newWin),
		Doc:    "Opens the program's own memory, on the host or a GPU, to the other ranks."},
	{Name: "win_allocate", Collective: true,
		Params: args(windowSize, dispUnit, info, comm, param("baseptr", baseOut), newWin),
		Doc:    "Allocates memory and opens it to the other ranks. On one node this is the fastest kind of window."},
	{Name: "win_allocate_shared", Collective: true,
		Params: args(windowSize, dispUnit, info, comm, param("baseptr", baseOut), newWin),
		Doc:    "Allocates memory that every rank can load and store. The ranks must share a node."},
	{Name: "win_shared_query", Params: args(win, in("rank"), param("size", one(aint, "out")),
		param("disp_unit", one(intOrAint, "out")), param("baseptr", baseOut)),
		Doc: "Gives the address of a rank's part, or a size of 0 if loads and stores cannot reach it."},
	{Name: "win_create_dynamic", Params: args(info, comm, newWin), Collective: true,
		Doc: "Makes a window with no memory yet, whose displacements are addresses."},
	{Name: "win_attach", Params: args(win, param("base", heldOut), windowSize),
		Doc: "Adds memory to a dynamic window."},
	{Name: "win_detach", Params: args(win, param("base", heldIn)), Doc: "Takes memory out of a dynamic window."},
	{Name: "win_free", Params: args(changed("win", "win")), Collective: true,
		Doc: "Frees a window whose epochs have all ended."},
	{Name: "win_get_group", Params: args(win, made("group", "group")), Doc: "Gives the group of a window's ranks."},
})

// withRequest gives a transfer and its form with a request, which the same method serves.
func withRequest(transfer Call) []Call {
	method := Camel(transfer.Name)
	started := transfer
	started.Name = "r" + transfer.Name
	started.Params = append(slices.Clone(transfer.Params), newreq)
	started.Go = method + "($*)"
	started.Doc = "Is ryk_" + transfer.Name + " under a lock, with a request that completes when the buffers are free."
	transfer.Go = method + "($*, 0)"
	return []Call{transfer, started}
}

var transferCalls = withLarge(slices.Concat(
	withRequest(Call{Name: "put", Params: slices.Concat(originData, targetData, args(win)),
		Doc: "Writes to a rank's window."}),
	withRequest(Call{Name: "get", Params: slices.Concat(originRoom, targetData, args(win)),
		Doc: "Reads from a rank's window."}),
	withRequest(Call{Name: "accumulate", Params: slices.Concat(originData, targetData, args(op, win)),
		Doc: "Combines data with a rank's window, atomically for each element."}),
	withRequest(Call{Name: "get_accumulate", Params: slices.Concat(originData, resultRoom, targetData, args(op, win)),
		Doc: "Is ryk_accumulate, and also fetches what the window held before."}),
	[]Call{
		{Name: "fetch_and_op",
			Params: args(originAddr, resultAddr, datatype, targetRank, targetDisp, op, win),
			Doc:    "Is ryk_get_accumulate for one element of a predefined type."},
		{Name: "compare_and_swap",
			Params: args(originAddr, param("compare_addr", heldIn), resultAddr, datatype, targetRank, targetDisp, win),
			Doc:    "Replaces one integer if it has the expected value, and fetches the value that it had."},
	},
))

var epochCalls = []Call{
	{Name: "win_fence", Params: args(assertion, win), Collective: true,
		Doc: "Completes the transfers since the last fence, and begins an epoch for more."},
	{Name: "win_post", Params: args(windowGroup, assertion, win), Doc: "Exposes this rank's part to a group."},
	{Name: "win_start", Params: args(windowGroup, assertion, win),
		Doc: "Begins an epoch of transfers to a group that posts."},
	{Name: "win_complete", Params: args(win), Doc: "Ends the epoch that ryk_win_start began."},
	{Name: "win_wait", Params: args(win), Doc: "Waits until the group of ryk_win_post has completed its transfers."},
	{Name: "win_test", Params: args(win, flag), Doc: "Is ryk_win_wait if that would not wait."},
	{Name: "win_lock", Params: args(in("lock_type"), lockedRank, assertion, win),
		Doc: "Begins an epoch of transfers to one rank, which takes no part in it."},
	{Name: "win_unlock", Params: args(lockedRank, win), Doc: "Completes those transfers and gives up the lock."},
	{Name: "win_lock_all", Params: args(assertion, win), Doc: "Takes a shared lock on every rank."},
	{Name: "win_unlock_all", Params: args(win), Doc: "Completes all transfers and gives up those locks."},
	{Name: "win_flush", Params: args(lockedRank, win), Cached: true, Doc: "Completes the transfers to a locked rank."},
	{Name: "win_flush_all", Params: args(win), Cached: true, Doc: "Completes the transfers to every locked rank."},
	{Name: "win_flush_local", Params: args(lockedRank, win), Cached: true,
		Doc: "Frees the buffers of the transfers to a locked rank."},
	{Name: "win_flush_local_all", Params: args(win), Cached: true, Doc: "Frees the buffers of all transfers."},
	{Name: "win_sync", Params: args(win), Cached: true,
		Doc: "Orders this rank's loads and stores of a window with other ranks' accesses."},
}

var windowAttributes = attributeSet{
	create: "win_create_keyval", free: "win_free_keyval",
	set: "win_set_attr", get: "win_get_attr", remove: "win_delete_attr",
	object: win, prefix: "win_",
}

var windowSections = []Section{
	{Title: "Windows", Owner: Windows, Prefix: Standard, Calls: windowCalls},
	{Title: "One-sided transfers", Owner: Windows, Prefix: Standard, Calls: transferCalls},
	{Title: "Epochs", Owner: Windows, Prefix: Standard, Calls: epochCalls},
	{Title: "Attributes of windows", Owner: Attributes, Prefix: Standard,
		Calls: slices.Concat(windowAttributes.calls(), nameCalls("win_", win, "a window"))},
	{Title: "Hints of windows", Owner: Infos, Prefix: Standard, Calls: hintCalls("win_", win, "a window")},
	{Title: "Error handlers of windows", Owner: Handlers, Prefix: Standard,
		Calls: errhandlerCalls("win_", win, "a window")},
}
