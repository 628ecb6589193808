package engine

import "rankyoke/core/data/datatype"

// Aside is the ability of a Comm to carry a second set of messages between its ranks, which partitioned operations
// use. They match only each other, so no wildcard or probe of the program's sees them. Using them takes no collective
// call. Otherwise they are like Isend and Irecv: in order for one peer and tag, and they can be cancelled.
// The source and the tag are never wildcards, and the tag is at most Traits.TagLimit.
type Aside interface {
	IsendAside(buf datatype.Buffer, dest, tag int) Request
	IrecvAside(buf datatype.Buffer, source, tag int) Request
}

// AsideTagPeriod is what is added to the program's tag for each earlier partitioned operation with that peer and tag.
// A report shows the remainder.
const AsideTagPeriod = 1 << 15
