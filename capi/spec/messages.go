package spec

import (
	"fmt"
	"slices"
)

var (
	outgoing = args(param("buf", bufferIn), count, datatype, dest, tag, comm)
	incoming = args(param("buf", bufferOut), count, datatype, source, tag, comm)
	bothWays = args(
		sendbuf, sendcount, sendtype, dest, in("sendtag"), recvbuf, recvcount, recvtype, source, in("recvtag"), comm)
	replacing = args(param("buf", bufferOut), count, datatype, dest, in("sendtag"), source, in("recvtag"), comm)
	ofMessage = args(param("buf", bufferOut), count, datatype, changed("message", "message"))
	newmsg    = made("message", "message")
	token     = param("token", handle("token"))
)

// andStatus is the parameters of a blocking call that ends with a status.
func andStatus(params []Param) []Param { return append(slices.Clip(params), status) }

// andRequest is the parameters of the call that starts a blocking one.
func andRequest(params []Param) []Param { return append(held(params), newreq) }

// sendCalls gives a mode its blocking, nonblocking and persistent calls.
func sendCalls(letter, mode, doc string) []Call {
	name := letter + "send"
	arguments := "(mpi." + mode + ", $*)"
	return []Call{
		{Name: name, Params: outgoing, Go: "Send" + arguments, Doc: doc},
		{Name: "i" + name, Params: andRequest(outgoing), Go: "Isend" + arguments, Doc: "Starts ryk_" + name + "."},
		{
			Name: name + "_init", Params: andRequest(outgoing), Go: "SendInit" + arguments,
			Doc: "Makes a persistent request for ryk_" + name + ".",
		},
	}
}

var messageCalls = withLarge(slices.Concat(
	sendCalls("", "Standard", "Sends a message, and returns when buf may be reused."),
	sendCalls("s", "Synchronous", "Sends a message, and returns when a receive has matched it."),
	sendCalls("r", "Standard", "Sends a message whose receive is already posted. It is the same as ryk_send."),
	sendCalls("b", "Buffered", "Sends a copy of a message, counted against an attached buffer, and waits for nobody."),
	[]Call{
		{Name: "recv", Params: andStatus(incoming), Doc: "Receives a message of up to count elements."},
		{Name: "irecv", Params: andRequest(incoming), Doc: "Starts a receive."},
		{Name: "recv_init", Params: andRequest(incoming), Doc: "Makes a persistent request for ryk_recv."},
		{Name: "sendrecv", Params: andStatus(bothWays), Doc: "Sends and receives at the same time."},
		{Name: "isendrecv", Params: andRequest(bothWays), Doc: "Starts ryk_sendrecv. Its status is the receive's."},
		{Name: "sendrecv_replace", Params: andStatus(replacing), Doc: "Sends a buffer and receives into it."},
		{Name: "isendrecv_replace", Params: andRequest(replacing), Doc: "Starts ryk_sendrecv_replace."},
		{
			Name: "probe", Params: args(source, tag, comm, status),
			Go:  "Probe(mpi.Forever, $source, $tag, $comm, 0, 0, $status)",
			Doc: "Waits for a message, and describes it without receiving it.",
		},
		{
			Name: "iprobe", Params: args(source, tag, comm, flag, status),
			Go:  "Probe(mpi.Once, $source, $tag, $comm, $flag, 0, $status)",
			Doc: "Tells whether a message has come.",
		},
		{
			Name: "mprobe", Params: args(source, tag, comm, newmsg, status),
			Go:  "Probe(mpi.Forever, $source, $tag, $comm, 0, $message, $status)",
			Doc: "Waits for a message, and keeps it for ryk_mrecv.",
		},
		{
			Name: "improbe", Params: args(source, tag, comm, flag, newmsg, status), Go: "Probe(mpi.Once, $*)",
			Doc: "Keeps a message for ryk_mrecv, if one has come.",
		},
		{Name: "mrecv", Params: andStatus(ofMessage), Doc: "Receives a message that was kept."},
		{Name: "imrecv", Params: andRequest(ofMessage), Doc: "Starts ryk_mrecv."},
	},
))

// bufferHolder is what a buffer can be attached to.
type bufferHolder struct {
	// name is the pattern of the calls' names, with %s for the verb.
	name string
	// object is the parameter that names the holder, if it has one, and method is the Go call that finds it.
	object []Param
	method string
	// sends says whose buffered sends use the buffer.
	sends string
}

func (h bufferHolder) call(verb, arguments, doc string, params ...Param) Call {
	return Call{
		Name: fmt.Sprintf(h.name, verb), Params: slices.Concat(h.object, params),
		Go: h.method + "." + Camel(verb) + "(" + arguments + ")", Doc: doc,
	}
}

func (h bufferHolder) calls() []Call {
	return withLarge([]Call{
		h.call("attach", "$buffer, $size",
			"Sets how much the buffered sends of "+h.sends+" may hold. With RYK_BUFFER_AUTOMATIC there is no limit.",
			param("buffer", heldOut), countIn("size")),
		h.call("detach", "$buffer_addr, $size", "Waits until those messages have gone, and gives the buffer back.",
			param("buffer_addr", baseOut.passed(AsDetached)), countOut("size")),
		h.call("flush", "", "Waits until those messages have gone."),
		h.call("iflush", "$request", "Starts to flush the messages that are in the buffer now.", newreq),
	})
}

var bufferCalls = slices.Concat(
	bufferHolder{name: "buffer_%s", method: "ProcessBuffer()", sends: "the process"}.calls(),
	bufferHolder{
		name: "comm_%s_buffer", object: args(comm),
		method: "BufferOf(mpi.OfComm, uintptr($comm))", sends: "a communicator",
	}.calls(),
	bufferHolder{
		name: "session_%s_buffer", object: args(param("session", handle("session"))),
		method: "BufferOf(mpi.OfSession, uintptr($session))", sends: "a session's communicators",
	}.calls(),
)

// partitionedParams are those of the calls that make a partitioned request. Their count always has 64 bits.
func partitionedParams(buffer *Kind, peer Param) []Param {
	perPartition := param("count", value(largeCount))
	return args(param("buf", buffer), in("partitions"), perPartition, datatype, peer, tag, comm, info, newreq)
}

var partitionedCalls = []Call{
	{
		Name: "psend_init", Params: partitionedParams(heldIn, dest),
		Doc: "Makes a persistent request for a send in partitions, each of count elements.",
	},
	{
		Name: "precv_init", Params: partitionedParams(heldOut, source),
		Doc: "Makes a persistent request for its receive, which may have other partitions.",
	},
	{
		Name: "pready", Params: args(in("partition"), ofRequest),
		Doc: "Says that a partition of a started send may go. Partitions count from 0.",
	},
	{
		Name: "pready_range", Params: args(in("partition_low"), in("partition_high"), ofRequest),
		Doc: "Is ryk_pready for the partitions from one to another, inclusive.",
	},
	{
		Name: "pready_list", Params: args(in("length"), list("array_of_partitions"), ofRequest),
		Doc: "Is ryk_pready for a list of partitions.",
	},
	{
		Name: "parrived", Params: args(ofRequest, in("partition"), flag),
		Doc: "Tells whether a partition of a receive has arrived.",
	},
}

var cancellableCalls = []Call{
	{
		Name: "probe_cancellable", Params: args(source, tag, comm, token, flag, status),
		Go: "ProbeCancellable($source, $tag, $comm, $token, $flag, 0, $status)",
		Doc: "Sleeps until a message comes, and sets flag, or until the token is cancelled, and clears it. " +
			"A message that has come wins.",
	},
	{
		Name: "mprobe_cancellable", Params: args(source, tag, comm, token, flag, newmsg, status),
		Go:  "ProbeCancellable($*)",
		Doc: "Is ryk_probe_cancellable, and keeps the message for ryk_mrecv.",
	},
}

var tokenCalls = []Call{
	{
		Name: "token_create", Params: args(made("token", "token")), Go: "Tokens.Create($*)",
		Doc: "Makes a token, with which one thread stops the probes of others.",
	},
	{
		Name: "token_cancel", Params: args(token), Go: "Tokens.Cancel($*)",
		Doc: "Ends the probes that have the token, and all later ones. Any thread may call it, at any thread level.",
	},
	{Name: "token_free", Params: args(changed("token", "token")), Go: "Tokens.Free($*)", Doc: "Frees a token."},
}

var messageSections = []Section{
	{Title: "Messages", Owner: PointToPoint, Prefix: Standard, Calls: messageCalls},
	{Title: "Buffers for buffered sends", Owner: PointToPoint, Prefix: Standard, Calls: bufferCalls},
	{Title: "Partitioned messages", Owner: PointToPoint, Prefix: Standard, Calls: partitionedCalls},
	{Title: "Requests", Owner: Requests, Prefix: Standard, Calls: requestCalls},
	{Title: "Statuses", Owner: Requests, Prefix: Standard, Calls: statusCountCalls},
	{Title: "Probes that can be cancelled", Owner: PointToPoint, Prefix: Extension, Calls: cancellableCalls},
	{Title: "Tokens", Owner: Process, Prefix: Extension, Calls: tokenCalls},
}
