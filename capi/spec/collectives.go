package spec

import "slices"

var (
	sendcnts = list("sendcounts")
	recvcnts = list("recvcounts")
	displs   = list("displs")
	sdispls  = list("sdispls")
	rdispls  = list("rdispls")

	alike     = args(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm)
	gathering = args(sendbuf, sendcount, sendtype, recvbuf, recvcnts, displs, recvtype, comm)
	varying   = args(sendbuf, sendcnts, sdispls, sendtype, recvbuf, recvcnts, rdispls, recvtype, comm)
)

// mixed is the arguments of the w forms. The lengths of their arrays of types are found by the Fortran layer.
func mixed(displacement element, outgoing, incoming string) []Param {
	types := func(length string) *Kind { return many(handleOf("datatype"), "in").long(length) }
	return args(sendbuf, sendcnts, Param{"sdispls", many(displacement, "in")}, Param{"sendtypes", types(outgoing)},
		recvbuf, recvcnts, Param{"rdispls", many(displacement, "in")}, Param{"recvtypes", types(incoming)}, comm)
}

var collectiveCalls = withNonblocking([]Call{
	{Name: "barrier", Params: args(comm), Doc: "Waits until every rank has called it."},
	{Name: "bcast", Params: args(Param{"buffer", bufferOut}, count, datatype, root, comm), Doc: "Copies the root's buffer to every rank."},
	{Name: "reduce", Params: args(sendbuf, recvbuf, count, datatype, op, root, comm), Doc: "Combines the buffers in rank order, at the root."},
	{Name: "allreduce", Params: args(sendbuf, recvbuf, count, datatype, op, comm), Doc: "Combines the buffers in rank order, on every rank."},
	{Name: "scan", Params: args(sendbuf, recvbuf, count, datatype, op, comm), Doc: "Gives rank r the combination of ranks 0 to r."},
	{Name: "exscan", Params: args(sendbuf, recvbuf, count, datatype, op, comm),
		Doc: "Gives rank r the combination of ranks 0 to r-1. Rank 0's recvbuf is left alone."},
	{Name: "reduce_scatter", Params: args(sendbuf, recvbuf, recvcnts, datatype, op, comm),
		Doc: "Combines the buffers and gives rank r the next recvcounts[r] elements."},
	{Name: "reduce_scatter_block", Params: args(sendbuf, recvbuf, recvcount, datatype, op, comm),
		Doc: "Combines the buffers and gives each rank the next recvcount elements."},
	{Name: "gather", Params: args(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm),
		Doc: "Collects a block from each rank at the root."},
	{Name: "gatherv", Params: args(sendbuf, sendcount, sendtype, recvbuf, recvcnts, displs, recvtype, root, comm),
		Doc: "Collects blocks of different sizes at the root."},
	{Name: "scatter", Params: args(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm),
		Doc: "Gives each rank a block from the root."},
	{Name: "scatterv", Params: args(sendbuf, sendcnts, displs, sendtype, recvbuf, recvcount, recvtype, root, comm),
		Doc: "Gives out blocks of different sizes from the root."},
	{Name: "allgather", Params: alike, Doc: "Collects a block from each rank on every rank."},
	{Name: "allgatherv", Params: gathering, Doc: "Collects blocks of different sizes on every rank."},
	{Name: "alltoall", Params: alike, Doc: "Exchanges a block between every pair of ranks."},
	{Name: "alltoallv", Params: varying, Doc: "Exchanges blocks of different sizes between every pair of ranks."},
	{Name: "alltoallw", Params: mixed(whole, "ryk_f_buffer_of(sendbuf) == MPI_IN_PLACE ? 0 : ryk_f_peers(comm, all_ranks)", "ryk_f_peers(comm, all_ranks)"),
		Doc: "Exchanges blocks of different types, at displacements in bytes."},
	{Name: "neighbor_allgather", Params: alike, Doc: "Sends one block to every neighbour."},
	{Name: "neighbor_allgatherv", Params: gathering, Doc: "Sends one block to every neighbour, and receives blocks of different sizes."},
	{Name: "neighbor_alltoall", Params: alike, Doc: "Exchanges a block with each neighbour."},
	{Name: "neighbor_alltoallv", Params: varying, Doc: "Exchanges blocks of different sizes with the neighbours."},
	{Name: "neighbor_alltoallw", Params: mixed(aint, "ryk_f_peers(comm, outgoing)", "ryk_f_peers(comm, incoming)"),
		Doc: "Exchanges blocks of different types with the neighbours."},
})

// withNonblocking gives each collective its nonblocking form. One Go method serves both: the blocking form has no request.
func withNonblocking(blocking []Call) (calls []Call) {
	for _, call := range blocking {
		call.Collective, call.Go = true, Camel(call.Name)+"($*, 0)"
		calls = append(calls, call, Call{
			Name: "i" + call.Name, Params: append(held(call.Params), newreq), Collective: true,
			Go: Camel(call.Name) + "($*)", Doc: "Starts ryk_" + call.Name + ".",
		})
	}
	return calls
}

// held marks the buffers as used after the call returns.
func held(params []Param) []Param {
	params = slices.Clone(params)
	for i, param := range params {
		switch param.Kind {
		case bufferIn:
			params[i].Kind = heldIn
		case bufferOut:
			params[i].Kind = heldOut
		}
	}
	return params
}

var operationCalls = []Call{
	{Name: "op_create", Params: args(function("user_fn", "user_function"), truth("commute"), made("op", "op")),
		Doc: "Makes an operation from a function. It is applied in rank order, whether or not it commutes."},
	{Name: "op_free", Params: args(changed("op", "op")), Doc: "Frees an operation."},
	{Name: "op_commutative", Params: args(op, Param{"commute", flagOut}), Doc: "Tells whether an operation commutes."},
	{Name: "reduce_local", Params: args(Param{"inbuf", bufferIn}, Param{"inoutbuf", bufferOut}, count, datatype, op),
		Doc: "Combines one buffer into another, on this rank."},
}

var collectiveSections = []Section{
	{Title: "Collectives", Owner: Collectives, Prefix: Standard, Calls: collectiveCalls},
	{Title: "Exact sums", Owner: Collectives, Prefix: Own, Calls: exactCalls},
	{Title: "Operations", Owner: Ops, Prefix: Standard, Calls: operationCalls},
}
