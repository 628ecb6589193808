package site

// function is one of the site's calls. It is an index into functionNames and into a Library's entries.
type function int

// functionNames have no PMPI_ prefix.
var functionNames []string

// need declares a call that every MPI 3 has. Use it for a package variable, in any file.
func need(name string) function {
	functionNames = append(functionNames, name)
	return function(len(functionNames) - 1)
}

var (
	initThread        = need("Init_thread")
	initialized       = need("Initialized")
	finalize          = need("Finalize")
	finalized         = need("Finalized")
	queryThread       = need("Query_thread")
	getLibraryVersion = need("Get_library_version")
	abort             = need("Abort")
	errorClass        = need("Error_class")
	errorString       = need("Error_string")

	commRank          = need("Comm_rank")
	commSize          = need("Comm_size")
	commTestInter     = need("Comm_test_inter")
	commDup           = need("Comm_dup")
	commIdup          = need("Comm_idup")
	commSplit         = need("Comm_split")
	commSplitType     = need("Comm_split_type")
	commCreateGroup   = need("Comm_create_group")
	commFree          = need("Comm_free")
	commGroup         = need("Comm_group")
	commCreateKeyval  = need("Comm_create_keyval")
	commFreeKeyval    = need("Comm_free_keyval")
	commSetAttr       = need("Comm_set_attr")
	commGetAttr       = need("Comm_get_attr")
	commSetErrhandler = need("Comm_set_errhandler")
	commSetName       = need("Comm_set_name")
	groupIncl         = need("Group_incl")
	groupFree         = need("Group_free")

	send          = need("Send")
	recv          = need("Recv")
	isend         = need("Isend")
	issend        = need("Issend")
	irecv         = need("Irecv")
	iprobe        = need("Iprobe")
	improbe       = need("Improbe")
	imrecv        = need("Imrecv")
	wait          = need("Wait")
	test          = need("Test")
	cancel        = need("Cancel")
	testCancelled = need("Test_cancelled")
	getElementsX  = need("Get_elements_x")

	typeHvector = need("Type_create_hvector")
	typeStruct  = need("Type_create_struct")
	typeResized = need("Type_create_resized")
	typeCommit  = need("Type_commit")
	typeFree    = need("Type_free")
	opCreate    = need("Op_create")
)

// collective is the two forms of a collective call.
type collective struct{ blocking, nonblocking function }

func needBoth(blocking, nonblocking string) collective {
	return collective{blocking: need(blocking), nonblocking: need(nonblocking)}
}

var (
	barrier            = needBoth("Barrier", "Ibarrier")
	bcast              = needBoth("Bcast", "Ibcast")
	reduceToRoot       = needBoth("Reduce", "Ireduce")
	allreduce          = needBoth("Allreduce", "Iallreduce")
	scan               = needBoth("Scan", "Iscan")
	exscan             = needBoth("Exscan", "Iexscan")
	reduceScatter      = needBoth("Reduce_scatter", "Ireduce_scatter")
	reduceScatterBlock = needBoth("Reduce_scatter_block", "Ireduce_scatter_block")
	gather             = needBoth("Gather", "Igather")
	gatherv            = needBoth("Gatherv", "Igatherv")
	scatter            = needBoth("Scatter", "Iscatter")
	scatterv           = needBoth("Scatterv", "Iscatterv")
	allgather          = needBoth("Allgather", "Iallgather")
	allgatherv         = needBoth("Allgatherv", "Iallgatherv")
	alltoall           = needBoth("Alltoall", "Ialltoall")
	alltoallv          = needBoth("Alltoallv", "Ialltoallv")
	alltoallw          = needBoth("Alltoallw", "Ialltoallw")
)
