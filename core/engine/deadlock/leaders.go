package deadlock

import (
	"slices"

	"rankyoke/core/base/fault"
)

const intercommCreate = "ryk_intercomm_create"

// leadersApart explains ranks that are making an intercommunicator, and that wait only for each other.
func (s *search) leadersApart(rank int) *fault.Error {
	if s.job[rank].Call != intercommCreate || s.awaitsOutsider {
		return nil
	}
	return because("the leaders of the two groups in %s have not found each other", intercommCreate).
		Fix("pass the same peer_comm and tag on both leaders, and as remote_leader the other's rank in peer_comm")
}

func awaitsOutsider(job []Rank) bool {
	isElsewhere := func(rank int) bool { return job[rank].Call != intercommCreate }
	// The ranks of a large job share their lists, so each is read once.
	read := map[*int]bool{}
	for _, r := range job {
		if r.Call != intercommCreate || len(r.Missing) == 0 || read[&r.Missing[0]] {
			continue
		}
		read[&r.Missing[0]] = true
		if slices.ContainsFunc(r.Missing, isElsewhere) {
			return true
		}
	}
	return false
}
