package spec

import "slices"

var (
	sendcounts = countList("sendcounts")
	recvcounts = countList("recvcounts")
	displs     = displacementList("displs")
	sdispls    = displacementList("sdispls")
	rdispls    = displacementList("rdispls")

	reducing  = args(sendbuf, recvbuf, count, datatype, op, comm)
	alike     = args(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm)
	rooted    = args(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm)
	gathering = args(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, comm)
	varying   = args(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype, comm)
)

// These C expressions tell the Fortran layer how long the arrays of types are.
const (
	allPeers      = "ryk_f_peers(comm, all_ranks)"
	unlessInPlace = "ryk_f_buffer_of(sendbuf) == MPI_IN_PLACE ? 0 : " + allPeers
	outgoingEdges = "ryk_f_peers(comm, outgoing)"
	incomingEdges = "ryk_f_peers(comm, incoming)"
)

// mixed is the arguments of the w forms.
func mixed(displacement element, sendLength, recvLength string) []Param {
	offsets := many(displacement, "in")
	types := many(handleOf("datatype"), "in")
	return args(
		sendbuf, sendcounts, param("sdispls", offsets), param("sendtypes", types.long(sendLength)),
		recvbuf, recvcounts, param("rdispls", offsets), param("recvtypes", types.long(recvLength)), comm)
}

var blockingCollectives = []Call{
	{Name: "barrier", Params: args(comm), Doc: "Waits until every rank has called it."},
	{Name: "bcast", Params: args(param("buffer", bufferOut), count, datatype, root, comm),
		Doc: "Copies the root's buffer to every rank."},
	{Name: "reduce", Params: args(sendbuf, recvbuf, count, datatype, op, root, comm),
		Doc: "Combines the buffers in rank order, at the root."},
	{Name: "allreduce", Params: reducing, Doc: "Combines the buffers in rank order, on every rank."},
	{Name: "scan", Params: reducing, Doc: "Gives rank r the combination of ranks 0 to r."},
	{Name: "exscan", Params: reducing,
		Doc: "Gives rank r the combination of ranks 0 to r-1. Rank 0's recvbuf is left alone."},
	{Name: "reduce_scatter", Params: args(sendbuf, recvbuf, recvcounts, datatype, op, comm),
		Doc: "Combines the buffers and gives rank r the next recvcounts[r] elements."},
	{Name: "reduce_scatter_block", Params: args(sendbuf, recvbuf, recvcount, datatype, op, comm),
		Doc: "Combines the buffers and gives each rank the next recvcount elements."},
	{Name: "gather", Params: rooted, Doc: "Collects a block from each rank at the root."},
	{Name: "gatherv", Params: args(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, root, comm),
		Doc: "Collects blocks of different sizes at the root."},
	{Name: "scatter", Params: rooted, Doc: "Gives each rank a block from the root."},
	{Name: "scatterv", Params: args(sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount, recvtype, root, comm),
		Doc: "Gives out blocks of different sizes from the root."},
	{Name: "allgather", Params: alike, Doc: "Collects a block from each rank on every rank."},
	{Name: "allgatherv", Params: gathering, Doc: "Collects blocks of different sizes on every rank."},
	{Name: "alltoall", Params: alike, Doc: "Exchanges a block between every pair of ranks."},
	{Name: "alltoallv", Params: varying, Doc: "Exchanges blocks of different sizes between every pair of ranks."},
	{Name: "alltoallw", Params: mixed(intOrAint, unlessInPlace, allPeers),
		Doc: "Exchanges blocks of different types, at displacements in bytes."},
	{Name: "neighbor_allgather", Params: alike, Doc: "Sends one block to every neighbour."},
	{Name: "neighbor_allgatherv", Params: gathering,
		Doc: "Sends one block to every neighbour, and receives blocks of different sizes."},
	{Name: "neighbor_alltoall", Params: alike, Doc: "Exchanges a block with each neighbour."},
	{Name: "neighbor_alltoallv", Params: varying, Doc: "Exchanges blocks of different sizes with the neighbours."},
	{Name: "neighbor_alltoallw", Params: mixed(aint, outgoingEdges, incomingEdges),
		Doc: "Exchanges blocks of different types with the neighbours."},
}

// inThreeForms gives each collective its blocking, nonblocking and persistent calls.
// One Go method checks the arguments of all three, and its result is then run, started or kept.
func inThreeForms(collectives []Call) (calls []Call) {
	for _, c := range collectives {
		check := Camel(c.Name) + "("
		for _, p := range c.Params {
			check += "$" + p.Name + ", "
		}
		check += ")"
		calls = append(calls,
			Call{Name: c.Name, Params: c.Params, Collective: true, Go: check + ".Run()", Doc: c.Doc},
			Call{Name: "i" + c.Name, Params: append(held(c.Params), newreq), Collective: true,
				Go: check + ".Start($request)", Doc: "Starts ryk_" + c.Name + "."},
			Call{Name: c.Name + "_init", Params: append(held(c.Params), info, newreq), Collective: true,
				Go: check + ".Keep($info, $request)", Doc: "Makes a persistent request for ryk_" + c.Name + "."})
	}
	return calls
}

// held marks the buffers as used after the call returns.
func held(params []Param) []Param {
	params = slices.Clone(params)
	for i, p := range params {
		switch p.Kind {
		case bufferIn:
			params[i].Kind = heldIn
		case bufferOut:
			params[i].Kind = heldOut
		}
	}
	return params
}

var operationCalls = []Call{
	{Name: "op_create", Params: args(largeFunction("user_fn", "user_function"), truth("commute"), made("op", "op")),
		Doc: "Makes an operation from a function. It is applied in rank order, whether or not it commutes."},
	{Name: "op_free", Params: args(changed("op", "op")), Doc: "Frees an operation."},
	{Name: "op_commutative", Params: args(op, param("commute", flagOut)), Doc: "Tells whether an operation commutes."},
	{Name: "reduce_local", Params: args(param("inbuf", bufferIn), param("inoutbuf", bufferOut), count, datatype, op),
		Doc: "Combines one buffer into another, on this rank."},
}

var collectiveSections = []Section{
	{Title: "Collectives", Owner: Collectives, Prefix: Standard, Calls: withLarge(inThreeForms(blockingCollectives))},
	{Title: "Exact sums", Owner: Collectives, Prefix: Own, Calls: exactCalls},
	{Title: "Operations", Owner: Ops, Prefix: Standard, Calls: withLarge(operationCalls)},
}
