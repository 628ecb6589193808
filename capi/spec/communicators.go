package spec

var (
	group     = param("group", handle("group"))
	group1    = param("group1", handle("group"))
	group2    = param("group2", handle("group"))
	newgroup  = made("newgroup", "group")
	stringtag = param("stringtag", textIn)
	ranges    = param("ranges", &Kind{
		C:       "int %s[][3]",
		Go:      "abi.Ptr[[3]int32]",
		Passing: ByAddress,
		Fortran: "integer(c_int), target, intent(in) :: %s(3, *)",
		F90:     "integer(c_int), intent(in) :: %s(3, *)",
		F08:     "integer(c_int), intent(in) :: %s(3, *)",
	})
)

var communicatorCalls = []Call{
	{Name: "comm_rank", Params: args(comm, out("rank")), Cached: true, Doc: "Gives the caller's rank."},
	{Name: "comm_size", Params: args(comm, out("size")), Cached: true, Doc: "Gives the number of ranks."},
	{Name: "comm_dup", Params: args(comm, newcomm), Collective: true,
		Doc: "Makes a communicator with the same ranks and its own messages."},
	{Name: "comm_dup_with_info", Params: args(comm, info, newcomm), Collective: true,
		Doc: "Is ryk_comm_dup with hints."},
	{Name: "comm_idup", Params: args(comm, newcomm, newreq), Collective: true, Doc: "Starts ryk_comm_dup."},
	{Name: "comm_idup_with_info", Params: args(comm, info, newcomm, newreq), Collective: true,
		Doc: "Starts ryk_comm_dup_with_info."},
	{Name: "comm_split", Params: args(comm, in("color"), key, newcomm), Collective: true,
		Doc: "Makes one communicator for each color, ordered by key."},
	{Name: "comm_split_type", Params: args(comm, in("split_type"), key, info, newcomm), Collective: true,
		Doc: "Makes one communicator for each node, or for each of the resources that the hints name."},
	{Name: "get_hw_resource_info", Params: args(made("hw_info", "info")),
		Doc: "Tells, for each kind of resource such as hwloc://Core, whether the caller is confined to one."},
	{Name: "comm_create", Params: args(comm, group, newcomm), Collective: true,
		Doc: "Makes a communicator for a group."},
	{Name: "comm_create_group", Params: args(comm, group, tag, newcomm),
		Doc: "Is ryk_comm_create, called by the group's members alone."},
	{Name: "comm_create_from_group", Collective: true,
		Params: args(group, stringtag, info, errhandler, madeUnderHandler("newcomm", "comm")),
		Doc:    "Makes a communicator for a group, with no parent. The members alone call it."},
	{Name: "comm_free", Params: args(changed("comm", "comm")), Collective: true,
		Doc: "Frees a communicator. Its pending requests still complete."},
	{Name: "comm_disconnect", Params: args(changed("comm", "comm")), Collective: true,
		Doc: "Frees a communicator once every rank has called it."},
	{Name: "comm_compare", Params: args(param("comm1", handle("comm")), param("comm2", handle("comm")), out("result")),
		Doc: "Compares two communicators."},
}

var (
	localLeader  = in("local_leader")
	remoteLeader = in("remote_leader")
	newintercomm = made("newintercomm", "comm")
)

var intercommunicatorCalls = []Call{
	{Name: "intercomm_create", Collective: true,
		Params: args(param("local_comm", handle("comm")), localLeader, param("peer_comm", handle("comm")), remoteLeader,
			tag, newintercomm),
		Doc: "Joins two groups, whose leaders are both in peer_comm."},
	{Name: "intercomm_create_from_groups", Collective: true,
		Params: args(param("local_group", handle("group")), localLeader, param("remote_group", handle("group")),
			remoteLeader, stringtag, info, errhandler, madeUnderHandler("newintercomm", "comm")),
		Doc: "Joins two groups that need share no communicator."},
	{Name: "intercomm_merge", Collective: true,
		Params: args(param("intercomm", handle("comm")), truth("high"), made("newintracomm", "comm")),
		Doc:    "Makes one group of the two. The one that passes a true high comes second."},
	{Name: "comm_test_inter", Params: args(comm, flag), Doc: "Tells whether a communicator has two groups."},
	{Name: "comm_remote_size", Params: args(comm, out("size")), Doc: "Gives the size of the other group."},
	{Name: "comm_remote_group", Params: args(comm, made("group", "group")), Doc: "Gives the other group."},
}

var groupCalls = []Call{
	{Name: "comm_group", Params: args(comm, made("group", "group")), Doc: "Gives a communicator's group."},
	{Name: "group_size", Params: args(group, out("size")), Doc: "Gives the number of members."},
	{Name: "group_rank", Params: args(group, out("rank")), Doc: "Gives the caller's rank, or RYK_UNDEFINED."},
	{Name: "group_translate_ranks", Params: args(group1, in("n"), list("ranks1"), group2, listOut("ranks2")),
		Doc: "Finds one group's members in another."},
	{Name: "group_compare", Params: args(group1, group2, out("result")), Doc: "Compares two groups."},
	{Name: "group_union", Params: args(group1, group2, newgroup), Doc: "Makes the group of the members of either."},
	{Name: "group_intersection", Params: args(group1, group2, newgroup),
		Doc: "Makes the group of the members of both."},
	{Name: "group_difference", Params: args(group1, group2, newgroup),
		Doc: "Makes the group of the members of the first alone."},
	{Name: "group_incl", Params: args(group, in("n"), list("ranks"), newgroup),
		Doc: "Makes a group of the listed ranks."},
	{Name: "group_excl", Params: args(group, in("n"), list("ranks"), newgroup),
		Doc: "Makes a group of the other ranks."},
	{Name: "group_range_incl", Params: args(group, in("n"), ranges, newgroup),
		Doc: "Is ryk_group_incl with ranges of first, last and stride."},
	{Name: "group_range_excl", Params: args(group, in("n"), ranges, newgroup), Doc: "Is ryk_group_excl with ranges."},
	{Name: "group_free", Params: args(changed("group", "group")), Doc: "Frees a group."},
}

var communicatorSections = []Section{
	{Title: "Communicators", Owner: Comms, Prefix: Standard, Calls: communicatorCalls},
	{Title: "Intercommunicators", Owner: Comms, Prefix: Standard, Calls: intercommunicatorCalls},
	{Title: "Groups", Owner: GroupsOwner, Prefix: Standard, Calls: groupCalls},
	{Title: "Topologies", Owner: Topologies, Prefix: Standard, Calls: topologyCalls},
	{Title: "Attributes and names", Owner: Attributes, Prefix: Standard, Calls: attributeCalls},
	{Title: "Info objects", Owner: InfoObjects, Prefix: Standard, Calls: infoCalls},
	{Title: "Hints", Owner: Infos, Prefix: Standard, Calls: objectHintCalls},
	{Title: "Making error handlers", Owner: Errhandlers, Prefix: Standard, Calls: handlerMakingCalls},
	{Title: "Setting error handlers", Owner: Handlers, Prefix: Standard, Calls: handlerCalls},
}
