package deadlock

import "rankyoke/core/base/fault"

const intercommCreate = "ryk_intercomm_create"

// leadersApart explains ranks that are making an intercommunicator, and that wait only for each other.
func leadersApart(job []Rank, rank int) *fault.Error {
	if job[rank].Call != intercommCreate {
		return nil
	}
	for _, r := range job {
		for _, missing := range r.Missing {
			if r.Call == intercommCreate && job[missing].Call != intercommCreate {
				return nil
			}
		}
	}
	return because("the leaders of the two groups in %s have not found each other", intercommCreate).
		Fix("pass the same peer_comm and tag on both leaders, and as remote_leader the other's rank in peer_comm")
}
