package spec

var (
	comm      = Param{"comm", handle("comm")}
	newcomm   = Param{"newcomm", handleRef("comm", "out")}
	op        = Param{"op", handle("op")}
	datatype  = Param{"datatype", handle("datatype")}
	sendtype  = Param{"sendtype", handle("datatype")}
	recvtype  = Param{"recvtype", handle("datatype")}
	sendbuf   = Param{"sendbuf", bufferIn}
	recvbuf   = Param{"recvbuf", bufferOut}
	count     = Param{"count", integer}
	sendcount = Param{"sendcount", integer}
	recvcount = Param{"recvcount", integer}
	sendcnts  = Param{"sendcounts", ints}
	recvcnts  = Param{"recvcounts", ints}
	displs    = Param{"displs", ints}
	dest      = Param{"dest", integer}
	source    = Param{"source", integer}
	tag       = Param{"tag", integer}
	root      = Param{"root", integer}
	key       = Param{"key", integer}
	errorcode = Param{"errorcode", integer}
	flag      = Param{"flag", flagOut}
	status    = Param{"status", statusOut}
	newreq    = Param{"request", handleRef("request", "out")}
	request   = Param{"request", handleRef("request", "inout")}
	resultlen = Param{"resultlen", intOut}
	placement = Param{"placement", placementOut}
	devType   = Param{"dev_type", deviceType}
	devNum    = Param{"dev_num", integer}
	bytes     = Param{"bytes", size}
)

func args(params ...Param) []Param { return params }

// Sections lists every public call.
var Sections = []Section{
	{"Start and end", Process, []Call{
		{Name: "init", Params: args(argc, argv), Collective: true,
			Doc: "Joins the job. A program started alone is a world of one."},
		{Name: "init_thread", Params: args(argc, argv, Param{"required", integer}, Param{"provided", intOut}), Collective: true,
			Doc: "Joins the job and gives the thread level, at most RYK_THREAD_SERIALIZED."},
		{Name: "finalize", Collective: true, Doc: "Leaves the job, once every rank has called it."},
		{Name: "abort", Params: args(comm, errorcode), Doc: "Ends the whole job, with errorcode as its exit status."},
		{Name: "initialized", Params: args(flag), Cached: true, Doc: "Tells whether ryk_init has been called."},
		{Name: "finalized", Params: args(flag), Cached: true, Doc: "Tells whether ryk_finalize has been called."},
		{Name: "get_processor_name", Params: args(Param{"name", textOut}, resultlen),
			Doc: "Gives the host name, in up to RYK_MAX_PROCESSOR_NAME characters."},
		{Name: "error_string", Params: args(errorcode, Param{"string", textOut}, resultlen),
			Doc: "Describes an error code and this rank's latest error of that class, in up to RYK_MAX_ERROR_STRING characters."},
		{Name: "error_class", Params: args(errorcode, Param{"errorclass", intOut}), Doc: "Gives the class of an error code."},
	}},
	{"Time", Front, []Call{
		{Name: "wtime", Result: seconds, Doc: "Returns seconds on a steady clock that the ranks of a node share."},
		{Name: "wtick", Result: seconds, Doc: "Returns the resolution of ryk_wtime."},
	}},
	{"Binding", Process, []Call{
		{Name: "bind", Params: args(comm, placement), Collective: true,
			Doc: "Gathers host ids, gives each rank its GPU and hides the others. A rank that is already bound keeps its GPU. placement may be NULL."},
		{Name: "bind_early", Params: args(placement),
			Doc: "Binds this rank from its launcher's variables, before any init, and waits for no other rank. placement may be NULL."},
		{Name: "set_option", Params: args(Param{"name", textIn}, Param{"value", textIn}),
			Doc: "Gives a setting such as RYK_SELECT a value that overrides the environment. Call it before the call that uses the setting."},
		{Name: "check_contexts", Params: args(Param{"strays", intOut}),
			Doc: "Warns of each GPU, other than its own, on which this rank holds a context, and counts them. ryk_finalize does it too."},
	}},
	{"Communicators", Messages, []Call{
		{Name: "comm_rank", Params: args(comm, Param{"rank", intOut}), Cached: true, Doc: "Gives the caller's rank."},
		{Name: "comm_size", Params: args(comm, Param{"size", intOut}), Cached: true, Doc: "Gives the number of ranks."},
		{Name: "comm_dup", Params: args(comm, newcomm), Collective: true,
			Doc: "Makes a communicator with the same ranks and its own messages."},
		{Name: "comm_split", Params: args(comm, Param{"color", integer}, key, newcomm), Collective: true,
			Doc: "Makes one communicator for each color, ordered by key."},
		{Name: "comm_split_type", Params: args(comm, Param{"split_type", integer}, key, Param{"info", handle("info")}, newcomm), Collective: true,
			Doc: "Makes one communicator for each node."},
		{Name: "comm_free", Params: args(Param{"comm", handleRef("comm", "inout")}), Collective: true,
			Doc: "Frees a communicator. Its pending requests still complete."},
		{Name: "comm_set_errhandler", Params: args(comm, Param{"errhandler", handle("errhandler")}),
			Doc: "Chooses between fatal errors and returned codes."},
	}},
	{"Messages", Messages, []Call{
		{Name: "send", Params: args(Param{"buf", bufferIn}, count, datatype, dest, tag, comm),
			Doc: "Sends a message, and returns when buf may be reused."},
		{Name: "recv", Params: args(Param{"buf", bufferOut}, count, datatype, source, tag, comm, status),
			Doc: "Receives a message of up to count elements."},
		{Name: "isend", Params: args(Param{"buf", heldIn}, count, datatype, dest, tag, comm, newreq), Doc: "Starts a send."},
		{Name: "irecv", Params: args(Param{"buf", heldOut}, count, datatype, source, tag, comm, newreq), Doc: "Starts a receive."},
		{Name: "sendrecv", Params: args(sendbuf, sendcount, sendtype, dest, Param{"sendtag", integer},
			recvbuf, recvcount, recvtype, source, Param{"recvtag", integer}, comm, status),
			Doc: "Sends and receives at the same time."},
		{Name: "wait", Params: args(request, status), Doc: "Waits for a request and frees it."},
		{Name: "waitall", Params: args(count, Param{"requests", requests}, Param{"statuses", statusesOut}),
			Doc: "Waits for all the requests and frees them."},
		{Name: "test", Params: args(request, flag, status), Doc: "Tells whether a request is complete, and frees it if so."},
		{Name: "get_count", Params: args(Param{"status", statusIn}, datatype, Param{"count", intOut}),
			Doc: "Gives the number of elements received, or RYK_UNDEFINED if that is not a whole number that fits an int."},
	}},
	{"Collectives", Messages, collective([]Call{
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
		{Name: "allgather", Params: args(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm),
			Doc: "Collects a block from each rank on every rank."},
		{Name: "allgatherv", Params: args(sendbuf, sendcount, sendtype, recvbuf, recvcnts, displs, recvtype, comm),
			Doc: "Collects blocks of different sizes on every rank."},
		{Name: "alltoall", Params: args(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm),
			Doc: "Exchanges a block between every pair of ranks."},
		{Name: "alltoallv", Params: args(sendbuf, sendcnts, Param{"sdispls", ints}, sendtype, recvbuf, recvcnts, Param{"rdispls", ints}, recvtype, comm),
			Doc: "Exchanges blocks of different sizes between every pair of ranks."},
	})},
	{"Devices", Devices, []Call{
		{Name: "acc_get_num_devices", Params: args(devType), Result: integer, Cached: true,
			Doc: "Returns how many devices of a type this rank sees. It makes no context."},
		{Name: "acc_get_device_type", Result: deviceType, Cached: true, Doc: "Returns the type of the device in use."},
		{Name: "acc_get_device_num", Params: args(devType), Result: integer, Cached: true,
			Doc: "Returns the number of the chosen device of a type, from 0, or -1 if there is none."},
		{Name: "acc_set_device_type", Params: args(devType), Doc: "Chooses between the GPU and the host."},
		{Name: "acc_set_device_num", Params: args(devNum, devType), Doc: "Chooses a device, from 0. A negative number means the default."},
		{Name: "acc_get_property", Params: args(devNum, devType, Param{"property", property}), Result: size,
			Doc: "Returns a numeric property of a device, or 0 if it has none such."},
		{Name: "acc_get_property_string", Params: args(devNum, devType, Param{"property", property}), Result: TextResult,
			Doc: "Returns a text property of a device, or NULL if it has none such."},
		{Name: "acc_init", Params: args(devType), Doc: "Makes one context, on this rank's own GPU. It may be repeated."},
		{Name: "acc_init_device", Params: args(devNum, devType), Doc: "Chooses a device and makes its context."},
		{Name: "acc_shutdown", Params: args(devType), Doc: "Releases the contexts that the library made."},
		{Name: "acc_shutdown_device", Params: args(devNum, devType), Doc: "Releases the context that the library made on one device."},
		{Name: "acc_malloc", Params: args(bytes), Result: devicePtr, Doc: "Returns memory on the device in use, or NULL if there is not enough."},
		{Name: "acc_free", Params: args(Param{"data_dev", devicePtr}), Doc: "Frees memory from ryk_acc_malloc."},
		{Name: "acc_memcpy_to_device", Params: args(toDevice...), Doc: "Copies from the host to the device."},
		{Name: "acc_memcpy_from_device", Params: args(fromDevice...), Doc: "Copies from the device to the host."},
		{Name: "acc_memcpy_device", Params: args(onDevice...), Doc: "Copies within the device."},
		{Name: "acc_memcpy_to_device_async", Params: append(toDevice, async), Doc: asyncDoc},
		{Name: "acc_memcpy_from_device_async", Params: append(fromDevice, async), Doc: asyncDoc},
		{Name: "acc_memcpy_device_async", Params: append(onDevice, async), Doc: asyncDoc},
	}},
}

var (
	toDevice   = args(Param{"data_dev_dest", devicePtr}, Param{"data_host_src", bufferIn}, bytes)
	fromDevice = args(Param{"data_host_dest", bufferOut}, Param{"data_dev_src", devicePtr}, bytes)
	onDevice   = args(Param{"data_dev_dest", devicePtr}, Param{"data_dev_src", devicePtr}, bytes)
	async      = Param{"async_arg", integer}
)

const asyncDoc = "Copies after the work already on an async queue. The copy is complete on return."

func collective(calls []Call) []Call {
	for i := range calls {
		calls[i].Collective = true
	}
	return calls
}
