package transport

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// twoLists is MPI's rule as the standard words it: two lists, searched from the front. It runs beside a matcher.
type twoLists struct {
	*testing.T
	matcher  matcher
	pool     messagePool
	receives []*Request
	messages []*message
}

func matches(receive, message envelope) bool { return message.as(receive.pattern()) == receive }

func (l *twoLists) arrive(e envelope) {
	got := l.matcher.takeReceive(e)
	i := slices.IndexFunc(l.receives, func(r *Request) bool { return matches(r.envelope, e) })
	if i >= 0 {
		require.Same(l, l.receives[i], got)
		l.receives = slices.Delete(l.receives, i, i+1)
		return
	}
	require.Nil(l, got)
	m := l.pool.get()
	m.envelope = e
	l.messages = append(l.messages, m)
	l.matcher.addMessage(m)
}

func (l *twoLists) post(e envelope) {
	got := l.matcher.takeMessage(e)
	i := slices.IndexFunc(l.messages, func(m *message) bool { return matches(e, m.envelope) })
	if i >= 0 {
		require.Same(l, l.messages[i], got)
		l.messages = slices.Delete(l.messages, i, i+1)
		return
	}
	require.Nil(l, got)
	r := &Request{header: header{envelope: e}}
	r.link.item = r
	l.receives = append(l.receives, r)
	l.matcher.addReceive(r)
}

func (l *twoLists) cancel(i int) {
	l.matcher.removeReceive(l.receives[i])
	l.receives = slices.Delete(l.receives, i, i+1)
}

// Messages come first and receives later, so that each kind of queue grows long and then empties.
func TestMatcherAgreesWithTwoLists(t *testing.T) {
	const steps = 2000
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		model := twoLists{T: t}
		for step := range steps {
			e := envelope{context: 2 * random.Uint64N(2), source: random.Int32N(4), tag: random.Int32N(60)}
			switch {
			case random.IntN(steps) > step:
				model.arrive(e)
			case len(model.receives) > 0 && random.IntN(10) == 0:
				model.cancel(random.IntN(len(model.receives)))
			default:
				wildcards := pattern(random.IntN(int(patterns)) * random.IntN(2))
				model.post(e.as(wildcards))
			}
			require.Equal(t, len(model.receives)+len(model.messages) == 0, model.matcher.empty())
		}
	}
}
