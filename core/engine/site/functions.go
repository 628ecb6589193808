package site

// function is one of the site's calls. A collective's nonblocking form follows it.
type function int

const (
	initThread function = iota
	initialized
	finalize
	finalized
	queryThread
	abort
	errorClass
	errorString

	commRank
	commSize
	commTestInter
	commDup
	commIdup
	commSplit
	commSplitType
	commCreateGroup
	commFree
	commGroup
	commCreateKeyval
	commFreeKeyval
	commSetAttr
	commGetAttr
	commSetErrhandler
	groupIncl
	groupFree

	send
	recv
	isend
	issend
	irecv
	iprobe
	improbe
	imrecv
	wait
	test
	cancel
	testCancelled
	getElementsX

	typeHvector
	typeStruct
	typeResized
	typeCommit
	typeFree
	opCreate

	barrier
	bcast              = barrier + 2
	reduceToRoot       = bcast + 2
	allreduce          = reduceToRoot + 2
	scan               = allreduce + 2
	exscan             = scan + 2
	reduceScatter      = exscan + 2
	reduceScatterBlock = reduceScatter + 2
	gather             = reduceScatterBlock + 2
	gatherv            = gather + 2
	scatter            = gatherv + 2
	scatterv           = scatter + 2
	allgather          = scatterv + 2
	allgatherv         = allgather + 2
	alltoall           = allgatherv + 2
	alltoallv          = alltoall + 2
	alltoallw          = alltoallv + 2
	functions          = alltoallw + 2
)

var functionNames = [functions]string{
	initThread: "Init_thread", initialized: "Initialized", finalize: "Finalize", finalized: "Finalized", queryThread: "Query_thread",
	abort: "Abort", errorClass: "Error_class", errorString: "Error_string",
	commRank: "Comm_rank", commSize: "Comm_size", commTestInter: "Comm_test_inter", commDup: "Comm_dup", commIdup: "Comm_idup",
	commSplit: "Comm_split", commSplitType: "Comm_split_type", commCreateGroup: "Comm_create_group", commFree: "Comm_free",
	commGroup: "Comm_group", commGetAttr: "Comm_get_attr", commSetErrhandler: "Comm_set_errhandler", groupIncl: "Group_incl", groupFree: "Group_free",
	commCreateKeyval: "Comm_create_keyval", commFreeKeyval: "Comm_free_keyval", commSetAttr: "Comm_set_attr",
	send: "Send", recv: "Recv", isend: "Isend", issend: "Issend", irecv: "Irecv", iprobe: "Iprobe", improbe: "Improbe", imrecv: "Imrecv",
	wait: "Wait", test: "Test", cancel: "Cancel", testCancelled: "Test_cancelled", getElementsX: "Get_elements_x",
	typeHvector: "Type_create_hvector", typeStruct: "Type_create_struct",
	typeResized: "Type_create_resized", typeCommit: "Type_commit", typeFree: "Type_free", opCreate: "Op_create",
	barrier: "Barrier", "Ibarrier", bcast: "Bcast", "Ibcast", reduceToRoot: "Reduce", "Ireduce", allreduce: "Allreduce", "Iallreduce",
	scan: "Scan", "Iscan", exscan: "Exscan", "Iexscan", reduceScatter: "Reduce_scatter", "Ireduce_scatter",
	reduceScatterBlock: "Reduce_scatter_block", "Ireduce_scatter_block",
	gather: "Gather", "Igather", gatherv: "Gatherv", "Igatherv", scatter: "Scatter", "Iscatter", scatterv: "Scatterv", "Iscatterv",
	allgather: "Allgather", "Iallgather", allgatherv: "Allgatherv", "Iallgatherv",
	alltoall: "Alltoall", "Ialltoall", alltoallv: "Alltoallv", "Ialltoallv", alltoallw: "Alltoallw", "Ialltoallw",
}
