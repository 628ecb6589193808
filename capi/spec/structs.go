package spec

const placementDoc = "Where a rank runs. ryk_bind_early gives -1 or RYK_COMM_NULL for what only a gather can tell."

// Structs are the public structs. A released layout never changes; new fields come out of the reserved ones.
var Structs = []Struct{
	{Name: "status", Doc: "What a receive got.", Fields: []Field{
		{Name: "RYK_SOURCE", Doc: "the sender's rank"},
		{Name: "RYK_TAG", Doc: "the message's tag"},
		{Name: "RYK_ERROR", Doc: "this request's error code, when a call returns RYK_ERR_IN_STATUS"},
		{Name: "ryk_internal", Ints: 5},
	}},
	{Name: "placement", Doc: placementDoc, Fields: []Field{
		{Name: "node_comm", Handle: "comm", Doc: "the ranks on this node"},
		{Name: "gpu_ranks_comm", Handle: "comm", Doc: "the ranks that have a GPU; RYK_COMM_NULL on the others"},
		{Name: "same_gpu_comm", Handle: "comm", Doc: "the ranks that share this GPU; RYK_COMM_NULL without one"},
		{Name: "node", Doc: "this node's number, in the order of each node's lowest rank"},
		{Name: "num_nodes", Doc: "the number of nodes"},
		{Name: "local_rank", Doc: "this rank's place on its node"},
		{Name: "local_size", Doc: "the number of ranks on this node"},
		{Name: "gpu", Doc: "the GPU's number in nvidia-smi, or -1 on the host"},
		{Name: "device", Doc: "the GPU's number for CUDA and OpenACC calls in this process, or -1 on the host"},
		{Name: "sharing", Doc: "the ranks on this GPU, this one included, or 0 on the host"},
		{Name: "reserved", Ints: 9},
		{Name: "uuid", Chars: 96, Doc: "the GPU's UUID, or empty"},
		{Name: "name", Chars: 96, Doc: "the GPU's name, or empty"},
		{Name: "host", Chars: 256, Doc: "the host name"},
		{Name: "cpus", Chars: 256, Doc: "the CPUs that this rank may use, such as 0-7,32-39"},
	}},
}
