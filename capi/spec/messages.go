package spec

import "slices"

var (
	outgoing = args(Param{"buf", bufferIn}, count, datatype, dest, tag, comm)
	incoming = args(Param{"buf", bufferOut}, count, datatype, source, tag, comm)
	message  = changed("message", "message")
	newmsg   = made("message", "message")
	token    = Param{"token", handle("token")}
)

// sendMode gives a mode its blocking, nonblocking and persistent calls.
func sendMode(letter, mode, doc string) []Call {
	name, started := letter+"send", append(held(outgoing), newreq)
	return []Call{
		{Name: name, Params: outgoing, Go: "Send(mpi." + mode + ", $*)", Doc: doc},
		{Name: "i" + name, Params: started, Go: "Isend(mpi." + mode + ", $*)", Doc: "Starts ryk_" + name + "."},
		{Name: name + "_init", Params: started, Go: "SendInit(mpi." + mode + ", $*)", Doc: "Makes a persistent request for ryk_" + name + "."},
	}
}

var messageCalls = slices.Concat(
	sendMode("", "Standard", "Sends a message, and returns when buf may be reused."),
	sendMode("s", "Synchronous", "Sends a message, and returns when a receive has matched it."),
	sendMode("r", "Standard", "Sends a message whose receive is already posted. It is the same as ryk_send."),
	sendMode("b", "Buffered", "Sends a copy of a message, counted against the attached buffer, and waits for nobody."),
	[]Call{
		{Name: "buffer_attach", Params: args(Param{"buffer", heldOut}, in("size")), Doc: "Sets how much the buffered sends may hold."},
		{Name: "buffer_detach", Params: args(Param{"buffer_addr", baseOut.passed(AsDetached)}, out("size")),
			Doc: "Waits until the buffered messages have gone, and gives the buffer back."},
		{Name: "recv", Params: append(incoming, status), Doc: "Receives a message of up to count elements."},
		{Name: "irecv", Params: append(held(incoming), newreq), Doc: "Starts a receive."},
		{Name: "recv_init", Params: append(held(incoming), newreq), Doc: "Makes a persistent request for ryk_recv."},
		{Name: "sendrecv", Params: args(sendbuf, sendcount, sendtype, dest, in("sendtag"), recvbuf, recvcount, recvtype, source, in("recvtag"), comm, status),
			Doc: "Sends and receives at the same time."},
		{Name: "sendrecv_replace", Params: args(Param{"buf", bufferOut}, count, datatype, dest, in("sendtag"), source, in("recvtag"), comm, status),
			Doc: "Sends a buffer and receives into it."},
		{Name: "probe", Params: args(source, tag, comm, status), Go: "Probe(mpi.Forever, $source, $tag, $comm, 0, 0, $status)",
			Doc: "Waits for a message, and describes it without receiving it."},
		{Name: "iprobe", Params: args(source, tag, comm, flag, status), Go: "Probe(mpi.Once, $source, $tag, $comm, $flag, 0, $status)",
			Doc: "Tells whether a message has come."},
		{Name: "mprobe", Params: args(source, tag, comm, newmsg, status), Go: "Probe(mpi.Forever, $source, $tag, $comm, 0, $message, $status)",
			Doc: "Waits for a message, and keeps it for ryk_mrecv."},
		{Name: "improbe", Params: args(source, tag, comm, flag, newmsg, status), Go: "Probe(mpi.Once, $*)",
			Doc: "Keeps a message for ryk_mrecv, if one has come."},
		{Name: "mrecv", Params: args(Param{"buf", bufferOut}, count, datatype, message, status), Go: "Mrecv($*, 0)", Doc: "Receives a message that was kept."},
		{Name: "imrecv", Params: args(Param{"buf", heldOut}, count, datatype, message, newreq), Go: "Mrecv($buf, $count, $datatype, $message, 0, $request)",
			Doc: "Starts ryk_mrecv."},
	})

var cancellableCalls = []Call{
	{Name: "probe_cancellable", Params: args(source, tag, comm, token, flag, status), Go: "ProbeCancellable($source, $tag, $comm, $token, $flag, 0, $status)",
		Doc: "Sleeps until a message comes, and sets flag, or until the token is cancelled, and clears it. A message that has come wins."},
	{Name: "mprobe_cancellable", Params: args(source, tag, comm, token, flag, newmsg, status), Go: "ProbeCancellable($*)",
		Doc: "Is ryk_probe_cancellable, and keeps the message for ryk_mrecv."},
}

var tokenCalls = []Call{
	{Name: "token_create", Params: args(made("token", "token")), Go: "Tokens.Create($*)", Doc: "Makes a token, with which one thread stops the probes of others."},
	{Name: "token_cancel", Params: args(token), Go: "Tokens.Cancel($*)",
		Doc: "Ends the probes that have the token, and all later ones. Any thread may call it, at any thread level."},
	{Name: "token_free", Params: args(changed("token", "token")), Go: "Tokens.Free($*)", Doc: "Frees a token."},
}

var (
	request     = changed("request", "request")
	requests    = Param{"requests", many(handleOf("request"), "inout").long("*count")}
	allStatuses = Param{"statuses", statusesOut}
	index       = Param{"index", one(whole, "out").passed(AsIndex)}
	someOf      = args(in("incount"), Param{"requests", requests.Kind.long("*incount")}, out("outcount"),
		Param{"indices", many(whole, "inout").passed(AsIndices)}, allStatuses)
	described = Param{"status", statusIn}
	altered   = Param{"status", statusChanged}
)

var requestCalls = []Call{
	{Name: "wait", Params: args(request, status), Doc: "Waits for a request and frees it."},
	{Name: "test", Params: args(request, flag, status), Doc: "Tells whether a request is complete, and frees it if so."},
	{Name: "waitall", Params: args(count, requests, allStatuses), Doc: "Waits for all the requests and frees them."},
	{Name: "testall", Params: args(count, requests, flag, allStatuses), Doc: "Frees all the requests if all are complete."},
	{Name: "waitany", Params: args(count, requests, index, status), Go: "CompleteAny(mpi.Forever, $count, $requests, $index, 0, $status)",
		Doc: "Waits for one of the requests and frees it."},
	{Name: "testany", Params: args(count, requests, index, flag, status), Go: "CompleteAny(mpi.Once, $*)", Doc: "Frees one complete request, if there is one."},
	{Name: "waitsome", Params: someOf, Go: "CompleteSome(mpi.Forever, $*)", Doc: "Waits for at least one request, and frees all that are complete."},
	{Name: "testsome", Params: someOf, Go: "CompleteSome(mpi.Once, $*)", Doc: "Frees the requests that are complete."},
	{Name: "start", Params: args(request), Go: "Startall(1, $request)", Doc: "Starts a persistent request."},
	{Name: "startall", Params: args(count, requests), Doc: "Starts persistent requests, in order."},
	{Name: "request_free", Params: args(request), Doc: "Frees a request. Its operation goes on."},
	{Name: "request_get_status", Params: args(Param{"request", handle("request")}, flag, status), Doc: "Is ryk_test, but frees nothing."},
	{Name: "cancel", Params: args(Param{"request", one(handleOf("request"), "in")}), Doc: "Withdraws a send or receive that has not been matched."},
	{Name: "test_cancelled", Params: args(described, flag), Doc: "Tells whether a request was withdrawn."},
	{Name: "get_count", Params: args(described, datatype, out("count")),
		Doc: "Gives the number of elements received, or RYK_UNDEFINED if that is not a whole number that fits an int."},
	{Name: "get_elements", Params: args(described, datatype, out("count")), Doc: "Gives the number of basic elements received."},
	{Name: "get_elements_x", Params: args(described, datatype, Param{"count", one(largeCount, "out")}), Doc: "Is ryk_get_elements for large counts."},
	{Name: "status_set_elements", Params: args(altered, datatype, count), Doc: "Sets the number of basic elements in a status."},
	{Name: "status_set_elements_x", Params: args(altered, datatype, Param{"count", value(largeCount)}), Go: "StatusSetElements($*)",
		Doc: "Is ryk_status_set_elements for large counts."},
	{Name: "status_set_cancelled", Params: args(altered, truth("flag")), Doc: "Sets what ryk_test_cancelled will say."},
	{Name: "status_c2f", Params: args(Param{"c_status", statusIn}, Param{"f_status", statusChanged.inC("int *%s")}), Only: InC,
		Go: "CopyStatus($*)", Doc: "Copies a status to a Fortran array."},
	{Name: "status_f2c", Params: args(Param{"f_status", statusIn.inC("const int *%s")}, Param{"c_status", statusChanged}), Only: InC,
		Go: "CopyStatus($*)", Doc: "Copies a status from a Fortran array."},
}

var messageSections = []Section{
	{Title: "Messages", Owner: PointToPoint, Prefix: Standard, Calls: messageCalls},
	{Title: "Requests", Owner: Requests, Prefix: Standard, Calls: requestCalls},
	{Title: "Probes that can be cancelled", Owner: PointToPoint, Prefix: Extension, Calls: cancellableCalls},
	{Title: "Tokens", Owner: Process, Prefix: Extension, Calls: tokenCalls},
}
