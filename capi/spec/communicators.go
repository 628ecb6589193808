package spec

var (
	group     = Param{"group", handle("group")}
	newgroup  = made("newgroup", "group")
	twoGroups = args(Param{"group1", handle("group")}, Param{"group2", handle("group")})
	ranges    = Param{"ranges", &Kind{
		C: "int %s[][3]", Go: "abi.Ptr[[3]int32]", Passing: ByAddress, Fortran: "integer(c_int), target, intent(in) :: %s(3, *)",
		F90: "integer(c_int), intent(in) :: %s(3, *)", F08: "integer(c_int), intent(in) :: %s(3, *)",
	}}
)

var communicatorCalls = []Call{
	{Name: "comm_rank", Params: args(comm, out("rank")), Cached: true, Doc: "Gives the caller's rank."},
	{Name: "comm_size", Params: args(comm, out("size")), Cached: true, Doc: "Gives the number of ranks."},
	{Name: "comm_dup", Params: args(comm, newcomm), Collective: true, Doc: "Makes a communicator with the same ranks and its own messages."},
	{Name: "comm_dup_with_info", Params: args(comm, info, newcomm), Collective: true, Doc: "Is ryk_comm_dup with hints."},
	{Name: "comm_idup", Params: args(comm, newcomm, newreq), Collective: true, Doc: "Starts ryk_comm_dup."},
	{Name: "comm_split", Params: args(comm, in("color"), key, newcomm), Collective: true, Doc: "Makes one communicator for each color, ordered by key."},
	{Name: "comm_split_type", Params: args(comm, in("split_type"), key, info, newcomm), Collective: true, Doc: "Makes one communicator for each node."},
	{Name: "comm_create", Params: args(comm, group, newcomm), Collective: true, Doc: "Makes a communicator for a group."},
	{Name: "comm_create_group", Params: args(comm, group, tag, newcomm), Doc: "Is ryk_comm_create, called by the group's members alone."},
	{Name: "comm_free", Params: args(changed("comm", "comm")), Collective: true, Doc: "Frees a communicator. Its pending requests still complete."},
	{Name: "comm_compare", Params: args(Param{"comm1", handle("comm")}, Param{"comm2", handle("comm")}, out("result")), Doc: "Compares two communicators."},
	{Name: "comm_test_inter", Params: args(comm, flag), Doc: "Clears flag, since there are no intercommunicators."},
}

var groupCalls = []Call{
	{Name: "comm_group", Params: args(comm, made("group", "group")), Doc: "Gives a communicator's group."},
	{Name: "group_size", Params: args(group, out("size")), Doc: "Gives the number of members."},
	{Name: "group_rank", Params: args(group, out("rank")), Doc: "Gives the caller's rank, or RYK_UNDEFINED."},
	{Name: "group_translate_ranks", Params: args(twoGroups[0], in("n"), list("ranks1"), twoGroups[1], listOut("ranks2")),
		Doc: "Finds one group's members in another."},
	{Name: "group_compare", Params: append(twoGroups, out("result")), Doc: "Compares two groups."},
	{Name: "group_union", Params: append(twoGroups, newgroup), Doc: "Makes the group of the members of either."},
	{Name: "group_intersection", Params: append(twoGroups, newgroup), Doc: "Makes the group of the members of both."},
	{Name: "group_difference", Params: append(twoGroups, newgroup), Doc: "Makes the group of the members of the first alone."},
	{Name: "group_incl", Params: args(group, in("n"), list("ranks"), newgroup), Doc: "Makes a group of the listed ranks."},
	{Name: "group_excl", Params: args(group, in("n"), list("ranks"), newgroup), Doc: "Makes a group of the other ranks."},
	{Name: "group_range_incl", Params: args(group, in("n"), ranges, newgroup), Doc: "Is ryk_group_incl with ranges of first, last and stride."},
	{Name: "group_range_excl", Params: args(group, in("n"), ranges, newgroup), Doc: "Is ryk_group_excl with ranges."},
	{Name: "group_free", Params: args(changed("group", "group")), Doc: "Frees a group."},
}

var (
	commOld   = Param{"comm_old", handle("comm")}
	periods   = Param{"periods", many(logical, "in")}
	reorder   = truth("reorder")
	distGraph = made("comm_dist_graph", "comm")
)

// Weights are declared as pointers, because compilers warn of an array argument as small as RYK_UNWEIGHTED.
func weights(name string) Param {
	return Param{name, many(whole, "in").passed(AsWeights).inC("const int *%s")}
}

func weightsOut(name string) Param {
	return Param{name, many(whole, "inout").passed(AsWeights).inC("int *%s")}
}

var topologyCalls = []Call{
	{Name: "dims_create", Params: args(in("nnodes"), in("ndims"), listOut("dims")), Doc: "Fills the zeros in dims with factors that are as even as possible."},
	{Name: "cart_create", Params: args(commOld, in("ndims"), list("dims"), periods, reorder, made("comm_cart", "comm")), Collective: true,
		Doc: "Lays the first ranks out as a grid. No topology reorders ranks."},
	{Name: "cart_sub", Params: args(comm, Param{"remain_dims", many(logical, "in")}, newcomm), Collective: true, Doc: "Cuts a grid into grids of fewer dimensions."},
	{Name: "cart_map", Params: args(comm, in("ndims"), list("dims"), periods, out("newrank")), Doc: "Gives the rank that ryk_cart_create would."},
	{Name: "cartdim_get", Params: args(comm, out("ndims")), Doc: "Gives a grid's number of dimensions."},
	{Name: "cart_get", Params: args(comm, in("maxdims"), listOut("dims"), Param{"periods", many(logical, "inout")}, listOut("coords")),
		Doc: "Describes a grid and the caller's place in it."},
	{Name: "cart_rank", Params: args(comm, list("coords"), out("rank")), Doc: "Gives the rank at some coordinates."},
	{Name: "cart_coords", Params: args(comm, in("rank"), in("maxdims"), listOut("coords")), Doc: "Gives a rank's coordinates."},
	{Name: "cart_shift", Params: args(comm, in("direction"), in("disp"), out("rank_source"), out("rank_dest")), Doc: "Gives the neighbours along a dimension."},
	{Name: "graph_create", Params: args(commOld, in("nnodes"), list("index"), list("edges"), reorder, made("comm_graph", "comm")), Collective: true,
		Doc: "Lays the first ranks out as a graph that every rank gives whole."},
	{Name: "graph_map", Params: args(comm, in("nnodes"), list("index"), list("edges"), out("newrank")), Doc: "Gives the rank that ryk_graph_create would."},
	{Name: "graphdims_get", Params: args(comm, out("nnodes"), out("nedges")), Doc: "Gives a graph's size."},
	{Name: "graph_get", Params: args(comm, in("maxindex"), in("maxedges"), listOut("index"), listOut("edges")), Doc: "Gives a graph."},
	{Name: "graph_neighbors_count", Params: args(comm, in("rank"), out("nneighbors")), Doc: "Counts a rank's neighbours in a graph."},
	{Name: "graph_neighbors", Params: args(comm, in("rank"), in("maxneighbors"), listOut("neighbors")), Doc: "Lists them."},
	{Name: "dist_graph_create_adjacent", Collective: true, Doc: "Makes a graph of which each rank gives its own edges.",
		Params: args(commOld, in("indegree"), list("sources"), weights("sourceweights"), in("outdegree"), list("destinations"), weights("destweights"),
			info, reorder, distGraph)},
	{Name: "dist_graph_create", Collective: true, Doc: "Makes a graph of which any rank gives any edges.",
		Params: args(commOld, in("n"), list("sources"), list("degrees"), list("destinations"), weights("weights"), info, reorder, distGraph)},
	{Name: "dist_graph_neighbors_count", Params: args(comm, out("indegree"), out("outdegree"), Param{"weighted", flagOut}), Doc: "Counts the caller's edges."},
	{Name: "dist_graph_neighbors", Doc: "Lists them.",
		Params: args(comm, in("maxindegree"), listOut("sources"), weightsOut("sourceweights"), in("maxoutdegree"), listOut("destinations"), weightsOut("destweights"))},
	{Name: "topo_test", Params: args(comm, out("status")), Doc: "Gives the kind of a communicator's topology, or RYK_UNDEFINED."},
	{Name: "count_peers", Params: args(comm, listOut("counts")), Only: Internal},
}

var communicatorSections = []Section{
	{Title: "Communicators", Owner: Comms, Prefix: Standard, Calls: communicatorCalls},
	{Title: "Groups", Owner: GroupsOwner, Prefix: Standard, Calls: groupCalls},
	{Title: "Topologies", Owner: Topologies, Prefix: Standard, Calls: topologyCalls},
	{Title: "Attributes and names", Owner: Attributes, Prefix: Standard, Calls: attributeCalls},
	{Title: "Info", Owner: Infos, Prefix: Standard, Calls: infoCalls},
	{Title: "Error handlers", Owner: Handlers, Prefix: Standard, Calls: handlerCalls},
}
