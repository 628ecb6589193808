package spec

// These are the owners of MPI's objects. Each is a field of mpi.Calls.
const (
	PointToPoint = Messages + ".PointToPoint"
	Requests     = Messages + ".Requests"
	Collectives  = Messages + ".Collectives"
	Comms        = Messages + ".Comms"
	GroupsOwner  = Messages + ".Groups"
	Topologies   = Messages + ".Topologies"
	Types        = Messages + ".Types"
	Ops          = Messages + ".Ops"
	Infos        = Messages + ".Infos"
	Attributes   = Messages + ".Attributes"
	Handlers     = Messages + ".Handlers"
	Windows      = Messages + ".Windows"
)

// These own the objects that a program may use at any time. Each is a field of the process.
const (
	InfoObjects = Process + ".InfoObjects"
	Errhandlers = Process + ".Errhandlers"
)
