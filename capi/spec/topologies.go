package spec

var (
	commOld   = param("comm_old", handle("comm"))
	periods   = param("periods", many(logical4, "in"))
	reorder   = truth("reorder")
	distGraph = made("comm_dist_graph", "comm")
)

// Weights are declared as pointers, because compilers warn of an array argument as small as RYK_UNWEIGHTED.
func weights(name string) Param {
	return param(name, many(whole, "in").passed(AsWeights).inC("const int *%s"))
}

func weightsOut(name string) Param {
	return param(name, many(whole, "inout").passed(AsWeights).inC("int *%s"))
}

var topologyCalls = []Call{
	{Name: "dims_create", Params: args(in("nnodes"), in("ndims"), listOut("dims")),
		Doc: "Fills the zeros in dims with factors that are as even as possible."},
	{Name: "cart_create", Collective: true,
		Params: args(commOld, in("ndims"), list("dims"), periods, reorder, made("comm_cart", "comm")),
		Doc:    "Lays the first ranks out as a grid. No topology reorders ranks."},
	{Name: "cart_sub", Params: args(comm, param("remain_dims", many(logical4, "in")), newcomm), Collective: true,
		Doc: "Cuts a grid into grids of fewer dimensions."},
	{Name: "cart_map", Params: args(comm, in("ndims"), list("dims"), periods, out("newrank")),
		Doc: "Gives the rank that ryk_cart_create would."},
	{Name: "cartdim_get", Params: args(comm, out("ndims")), Doc: "Gives a grid's number of dimensions."},
	{Name: "cart_get",
		Params: args(comm, in("maxdims"), listOut("dims"), param("periods", many(logical4, "inout")),
			listOut("coords")),
		Doc: "Describes a grid and the caller's place in it."},
	{Name: "cart_rank", Params: args(comm, list("coords"), out("rank")), Doc: "Gives the rank at some coordinates."},
	{Name: "cart_coords", Params: args(comm, in("rank"), in("maxdims"), listOut("coords")),
		Doc: "Gives a rank's coordinates."},
	{Name: "cart_shift", Params: args(comm, in("direction"), in("disp"), out("rank_source"), out("rank_dest")),
		Doc: "Gives the neighbours along a dimension."},
	{Name: "graph_create", Collective: true,
		Params: args(commOld, in("nnodes"), list("index"), list("edges"), reorder, made("comm_graph", "comm")),
		Doc:    "Lays the first ranks out as a graph that every rank gives whole."},
	{Name: "graph_map", Params: args(comm, in("nnodes"), list("index"), list("edges"), out("newrank")),
		Doc: "Gives the rank that ryk_graph_create would."},
	{Name: "graphdims_get", Params: args(comm, out("nnodes"), out("nedges")), Doc: "Gives a graph's size."},
	{Name: "graph_get", Params: args(comm, in("maxindex"), in("maxedges"), listOut("index"), listOut("edges")),
		Doc: "Gives a graph."},
	{Name: "graph_neighbors_count", Params: args(comm, in("rank"), out("nneighbors")),
		Doc: "Counts a rank's neighbours in a graph."},
	{Name: "graph_neighbors", Params: args(comm, in("rank"), in("maxneighbors"), listOut("neighbors")),
		Doc: "Lists a rank's neighbours in a graph."},
	{Name: "dist_graph_create_adjacent", Collective: true,
		Params: args(commOld, in("indegree"), list("sources"), weights("sourceweights"),
			in("outdegree"), list("destinations"), weights("destweights"), info, reorder, distGraph),
		Doc: "Makes a graph of which each rank gives its own edges."},
	{Name: "dist_graph_create", Collective: true,
		Params: args(commOld, in("n"), list("sources"), list("degrees"), list("destinations"), weights("weights"),
			info, reorder, distGraph),
		Doc: "Makes a graph of which any rank gives any edges."},
	{Name: "dist_graph_neighbors_count",
		Params: args(comm, out("indegree"), out("outdegree"), param("weighted", flagOut)),
		Doc:    "Counts the caller's edges."},
	{Name: "dist_graph_neighbors",
		Params: args(comm, in("maxindegree"), listOut("sources"), weightsOut("sourceweights"),
			in("maxoutdegree"), listOut("destinations"), weightsOut("destweights")),
		Doc: "Lists the caller's edges."},
	{Name: "topo_test", Params: args(comm, out("status")),
		Doc: "Gives the kind of a communicator's topology, or RYK_UNDEFINED."},
	{Name: "count_peers", Params: args(comm, listOut("counts")), Only: Internal},
}
