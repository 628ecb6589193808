package bindings_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Each status is a fresh look at a rank that is rewriting its record all the time.
func TestAPollingRankIsNeverShownHalfWayThroughItsNotes(t *testing.T) {
	launch := under("openmpi", 4, rankyoke, "bind", "--stall", "1h", builtFor(t, "openmpi").path, "polling-two")
	job := startIn(t, t.TempDir(), launch)
	defer job.interrupt()
	job.awaitReady(t)

	const looks = `for i in $(seq 150); do "$0" status "$1" & sleep 0.01; done; wait`
	shown := command{"sh", "-c", looks, rankyoke, job.folder}.succeeds(t)
	awaited := map[string]bool{}
	for _, words := range regexp.MustCompile(`rank 3: polling.*waiting for (.*)`).FindAllStringSubmatch(shown, -1) {
		awaited[words[1]] = true
	}
	assert.NotEmpty(t, awaited, shown)
	delete(awaited, "a message from rank 1 with tag 5 on MPI_COMM_WORLD")
	delete(awaited, "a message from rank 2 with tag 6 on MPI_COMM_WORLD")
	assert.Empty(t, awaited)
}
