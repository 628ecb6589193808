package bindings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPlainMessagesReachTheSitesMPIWithoutGo(t *testing.T) {
	path := program(t, "forwarded.c", "-rdynamic", "-ldl")
	for _, peer := range peers {
		for _, scenario := range []string{"ways", "mixed", "failures"} {
			r := under(peer, 2, path, scenario).run(t)
			assert.Zero(t, r.status, "%s on %s: %s", scenario, peer, r.stderr)
			assert.NotContains(t, r.stderr, "rankyoke:")
		}
		fakeMachine(t, "4").with(under(peer, 2, path, "with-cuda")...).succeeds(t)
	}
	warning := under("openmpi", 2, path, "forgotten").run(t).stderr
	assert.Regexp(t, `1 request never completed:\s+a send to rank \d with tag 8 at forwarded.c:\d+`, warning)
}
