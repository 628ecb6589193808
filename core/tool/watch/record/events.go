package record

// #include "record.h"
import "C"

import (
	"sync/atomic"
	"time"

	"rankyoke/core/trace"
)

// Event is the start of a call or, if it has no Category, the end of its thread's latest.
type Event struct {
	// Time is on CLOCK_MONOTONIC.
	Time         time.Duration
	Name, Thread int
	Category     trace.Category
}

var categories = [...]trace.Category{
	C.watch_plain_call:   trace.Call,
	C.watch_waiting_call: trace.Wait,
	C.watch_polling_call: trace.Poll,
	C.watch_end_of_call:  "",
}

// Drain visits the events that have been written since it was last called, and makes room for more.
func (r *Record) Drain(visit func(Event)) {
	s := r.shared
	next := uint64(s.events_read)
	count := min(load64(&s.events_written)-next, C.watch_event_count)
	for number := next; number != next+count; number++ {
		e := &s.events[number%C.watch_event_count]
		visit(Event{
			Time:     time.Duration(e.time),
			Name:     int(e.name),
			Thread:   int(e.thread),
			Category: categories[int(e.category)%len(categories)],
		})
	}
	atomic.StoreUint64((*uint64)(&s.events_read), next+count)
}

// Traced tells whether the rank still notes events. It gives up if its watcher falls far behind.
func (r *Record) Traced() bool { return load32(&r.shared.traced) != 0 }
