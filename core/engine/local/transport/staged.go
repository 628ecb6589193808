package transport

import "rankyoke/core/data/datatype"

// A staged offer brings its message with it, in swap buffers, and is charged as an eager one is. Otherwise it is an
// offer like any other: the send is over only when it has been matched, and until then it can be cancelled. So a
// program behaves alike whichever way its large messages go.

// canStage is for a message above EagerLimit. It must fit whole, so that its receiver needs nothing more of a sender
// that goes on to compute.
func (e *Endpoint) canStage(o *outbox, buf datatype.Buffer) bool {
	if buf.Size() > largestSwapped || buf.Device != nil || o.peerRank == e.rank {
		return false
	}
	fragments := fragmentsIn(buf.Size())
	if fragments > len(o.swap.held)+o.swap.earned {
		return false
	}
	if flat, inOnePiece := buf.Flat(); inOnePiece && !e.IsFresh(&o.samples, flat) {
		return false
	}
	return o.backlog.empty() && o.hasCredit(charge(buf.Size())) &&
		o.hasCells(fragments) && o.swap.has(fragments)
}

// stage follows canStage, and so writes every frame at once.
func (e *Endpoint) stage(o *outbox, buf datatype.Buffer, to envelope) *Request {
	r := e.newOffer(o, buf, to)
	r.staged = true
	o.creditSpent += charge(r.size)
	e.submit(o, r, stagedFrame)
	return r
}

// handleStaged acts on the first frame of such an offer.
func (e *Endpoint) handleStaged(in *inbox) (completed bool) {
	token := in.cell.details().token
	completed = e.handleEager(in)
	if in.receive != nil {
		e.notify(in.peerRank, matchedFrame, token)
		return completed
	}
	in.message.staged = true
	in.message.offer = details{token: token}
	e.matcher.markOffered(in.message)
	return false
}
