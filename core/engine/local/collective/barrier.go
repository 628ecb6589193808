package collective

// A barrier is one round: every rank writes one cache line and reads all the others.
// On a node that beats a tree, whose levels each cost a miss that nothing overlaps.
var barrierSchedule = schedule{
	plan: func(x *run) round { return round{to: x.lane.Size, last: true} },
}
