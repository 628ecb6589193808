package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// notes are the C statements that surround one call in the watching layer. In them, $0 is the first argument,
// and #0 is the same as a number.
type notes struct {
	// before runs ahead of the MPI's call, and after runs once that has succeeded.
	before, after []string
	// found tells whether a test or a probe has found anything.
	found string
	// sendsOn is the communicator of a call that starts a send.
	sendsOn string
	// counted calls make the counts doubtful when they fail.
	counted bool
	// frees is the kind of object that the first argument points to, if the call frees it.
	frees string
}

const (
	ownSend    = "&thread->shared->own[0]"
	ownReceive = "&thread->shared->own[1]"
)

// The standard fixes the order of arguments, and these notes go by it.
var fixedNotes = map[string]notes{
	"recv":  receiving("watch_receive", "$5, #3, #4", "$6"),
	"irecv": {counted: true, before: receive("$5, #3, #4"), after: adds("$6", ownReceive)},
	"recv_init": {
		after: []string{"add_persistent($6, watch_receive, $5, #3, #4, 0)"},
	},
	"sendrecv":          exchange("$10, #3, #4", receiving("watch_receive", "$10, #8, #9", "$11")),
	"sendrecv_replace":  exchange("$7, #3, #4", receiving("watch_receive", "$7, #5, #6", "$8")),
	"isendrecv":         exchange("$10, #3, #4", startedExchange("$10, #8, #9", "$11")),
	"isendrecv_replace": exchange("$7, #3, #4", startedExchange("$7, #5, #6", "$8")),

	"probe":   {before: []string{"note_receive(thread, watch_probe, $2, #0, #1)"}},
	"iprobe":  {before: []string{"note_receive(thread, watch_probe, $2, #0, #1)"}, found: "*(int *)$3"},
	"mprobe":  receiving("watch_probe", "$2, #0, #1", "$4"),
	"improbe": receiving("watch_probe", "$2, #0, #1", "$5").polling("*(int *)$3"),

	"wait":     awaitingAll("1, $0", "$1", "1"),
	"test":     awaitingAll("1, $0", "$2", "1").polling("*(int *)$1"),
	"waitall":  awaitingAll("#0, $1", "$2", "#0"),
	"testall":  awaitingAll("#0, $1", "$3", "#0").polling("*(int *)$2"),
	"waitany":  awaitingSome("$3", "1", "1, $2"),
	"testany":  awaitingSome("$4", "1", "1, $2").polling("*(int *)$3"),
	"waitsome": awaitingSome("$4", "#0", "*(int *)$2, $3"),
	"testsome": awaitingSome("$4", "#0", "*(int *)$2, $3").polling("*(int *)$2 != 0"),

	"request_get_status":      looking("1, (word)&$0", "*(int *)$1"),
	"request_get_status_all":  looking("#0, $1", "*(int *)$2"),
	"request_get_status_any":  looking("#0, $1", "*(int *)$3"),
	"request_get_status_some": looking("#0, $1", "*(int *)$2 != 0"),
	"parrived":                {before: opaque, found: "*(int *)$2"},
	"win_test":                {before: opaque, found: "*(int *)$1"},
	"win_sync":                {before: opaque, found: "false"},

	"start":        {counted: true, before: []string{"start_requests(1, $0)"}},
	"startall":     {counted: true, before: []string{"start_requests(#0, $1)"}},
	"cancel":       {before: []string{"note_cancel($0)"}},
	"request_free": {before: []string{"note_request_free($0)"}},

	"comm_set_name":                {after: []string{"name_comm($0, watch_communicator, $1)"}},
	"win_set_name":                 {after: []string{"name_comm($0, watch_window, $1)"}},
	"comm_create_group":            {after: []string{"add_by_members($3, #2)"}},
	"comm_create_from_group":       {},
	"intercomm_create_from_groups": {},
	"intercomm_create": {
		before: []string{"note_collective(thread, $0, watch_communicator, watch_none, watch_none)"},
		after:  []string{"add_by_members($5, #4)"},
	},
}

var opaque = []string{"thread->shared->awaits_unknown = true"}

func receive(envelope string) []string {
	return []string{"note_receive(thread, watch_receive, " + envelope + ")"}
}

func adds(request, operation string) []string {
	return []string{fmt.Sprintf("add_request(%s, %s)", request, operation)}
}

func receiving(kind, envelope, status string) notes {
	return notes{
		counted: true,
		before: []string{
			fmt.Sprintf("note_receive(thread, %s, %s)", kind, envelope),
			fmt.Sprintf("%s = own_status(thread, %[1]s)", status),
		},
		after: []string{"finish_receive(thread, " + status + ")"},
	}
}

// MPICH leaves the status of such a request empty, so a wildcard's message cannot be counted.
func startedExchange(envelope, request string) notes {
	return notes{
		counted: true,
		before:  append(receive(envelope), "if (needs_status("+ownReceive+")) doubt(watch_call_missed)"),
		after:   adds(request, ownReceive),
	}
}

func exchange(envelope string, n notes) notes {
	send := "note_send(thread, watch_send, " + envelope + ", bytes_of(#1, $2))"
	n.before = append([]string{send}, n.before...)
	n.sendsOn, _, _ = strings.Cut(envelope, ",")
	return n
}

func (n notes) polling(found string) notes {
	n.found = found
	return n
}

func awaiting(requests, statuses, statusCount string) string {
	return fmt.Sprintf("%s = await_requests(thread, %s, %[1]s, %[3]s)", statuses, requests, statusCount)
}

func awaitingAll(requests, statuses, statusCount string) notes {
	return notes{
		counted: true,
		before:  []string{awaiting(requests, statuses, statusCount)},
		after:   []string{"complete_all(thread, " + statuses + ")"},
	}
}

func awaitingSome(statuses, statusCount, completed string) notes {
	return notes{
		counted: true,
		before:  []string{"thread->waits_as = watch_awaiting_any", awaiting("#0, $1", statuses, statusCount)},
		after:   []string{fmt.Sprintf("complete_some(thread, %s, %s)", completed, statuses)},
	}
}

func looking(requests, found string) notes {
	return notes{before: []string{"await_requests(thread, " + requests + ", 0, 1)"}, found: found}
}

var (
	sendCall = regexp.MustCompile(`^(i?)([bsr]?)send(_init)?$`)
	// These calls reach beyond the world, so their communicators stay unknown.
	spawningCall = regexp.MustCompile(`^comm_(spawn|accept|connect|join|disconnect)`)
	// These move data, and so belong in a trace, though nothing is counted for them.
	transferCall = regexp.MustCompile(`^(put|get|accumulate|get_accumulate|fetch_and_op|compare_and_swap|win_post|` +
		`pready.*|file_(read|write).*)$`)
)

// notesFor tells whether the layer defines a call, and what it notes.
func notesFor(call spec.Call) (n notes, watched bool) {
	name := strings.TrimSuffix(call.Name, spec.LargeSuffix)
	if fixed, found := fixedNotes[name]; found {
		return fixed, true
	}
	if parts := sendCall.FindStringSubmatch(name); parts != nil {
		return sending(parts[2], parts[1] != "", parts[3] != ""), true
	}
	if call.Collective && !spawningCall.MatchString(name) && name != "comm_set_info" {
		if object, place := objectOf(call); object != "" {
			return collective(call, name, object, place), true
		}
	}
	if request := madeBy(call, "request"); request != "" {
		return notes{after: []string{"add_opaque(" + request + ")"}}, true
	}
	return notes{}, call.Traced() == "Wait" || transferCall.MatchString(name)
}

var sendKinds = map[string]string{"s": "watch_synchronous_send", "b": "watch_free_running"}

func sending(mode string, nonblocking, persistent bool) notes {
	message := cmp.Or(sendKinds[mode], "watch_send") + ", $5, #3, #4, bytes_of(#1, $2))"
	if persistent {
		return notes{after: []string{"add_persistent($6, " + message}}
	}
	n := notes{counted: true, sendsOn: "$5", before: []string{"note_send(thread, " + message}}
	if nonblocking {
		n.after = adds("$6", ownSend)
	}
	return n
}

var watchedObjects = map[string]string{"comm": "watch_communicator", "win": "watch_window", "file": "watch_file"}

// objectOf finds the communicator, window or file over which a call is collective.
func objectOf(call spec.Call) (object, place string) {
	for i, param := range call.Params {
		kind, _, _ := strings.Cut(strings.TrimPrefix(param.Kind.C, "ryk_"), " ")
		object = watchedObjects[kind]
		switch {
		case object == "":
			continue
		case !strings.Contains(param.Kind.C, "*"):
			return object, fmt.Sprint("$", i)
		case len(call.Params) == 1:
			return object, "freed ? freed->handle : 0"
		}
	}
	return "", ""
}

// madeBy finds the argument in which a call returns a new handle of some kind.
func madeBy(call spec.Call, kind string) string {
	for i, param := range call.Params {
		if param.Kind.C == "ryk_"+kind+" *%s" && strings.Contains(param.Kind.Fortran, "intent(out)") {
			return fmt.Sprint("$", i)
		}
	}
	return ""
}

func placeOf(call spec.Call, name string) int {
	return slices.IndexFunc(call.Params, func(p spec.Param) bool { return p.Name == name })
}

var (
	// The ranks of these agree on count and datatype, or else on recvcount and recvtype.
	reducingCall = regexp.MustCompile(`^i?(bcast|reduce|allreduce|scan|exscan)$`)
	blockCall    = regexp.MustCompile(`^i?(allgather|alltoall)$`)
)

// rootedBlocks gives the size of a block from the half of the arguments that counts on this rank.
var rootedBlocks = map[string]string{
	"gather":  "block_bytes($7, #6, #4, $5, #1, $2)",
	"scatter": "block_bytes($7, #6, #1, $2, #4, $5)",
}

func collective(call spec.Call, name, object, place string) notes {
	root, bytes := "watch_none", "watch_none"
	if i := placeOf(call, "root"); i >= 0 {
		root = fmt.Sprint("#", i)
	}
	if i := placeOf(call, "count"); reducingCall.MatchString(name) {
		bytes = fmt.Sprintf("bytes_of(#%d, $%d)", i, i+1)
	}
	if i := placeOf(call, "recvcount"); blockCall.MatchString(name) {
		bytes = fmt.Sprintf("bytes_of(#%d, $%d)", i, i+1)
	}
	if block, found := rootedBlocks[strings.TrimPrefix(name, "i")]; found {
		bytes = block
	}
	n := notes{
		before: []string{fmt.Sprintf("note_collective(thread, %s, %s, %s, %s)", place, object, root, bytes)},
		after:  products(call, name),
		// A file's errors are ordinary, and come to all its ranks.
		counted: !strings.HasPrefix(name, "file_"),
	}
	if !strings.HasPrefix(place, "$") {
		n.frees = object
	}
	return n
}

// products notes what a collective has made.
func products(call spec.Call, name string) (after []string) {
	comm, win, file := madeBy(call, "comm"), madeBy(call, "win"), madeBy(call, "file")
	switch {
	case comm != "" && strings.HasPrefix(name, "comm_dup"):
		after = append(after, "add_duplicate(thread, "+comm+")")
	case comm != "" && strings.HasPrefix(name, "comm_idup"):
		after = append(after, "add_copy(thread, "+comm+", watch_communicator, 0)")
	case comm != "":
		after = append(after, "add_part(thread, "+comm+")")
	case win != "":
		after = append(after, "add_copy(thread, "+win+", watch_window, 0)")
	case file != "":
		after = append(after, "add_copy(thread, "+file+", watch_file, $1)")
	}
	request := madeBy(call, "request")
	switch {
	case request != "" && strings.HasSuffix(name, "_init"):
		after = append(after, "add_opaque("+request+")")
	case request != "":
		after = append(after, adds(request, ownSend)...)
	}
	return after
}
