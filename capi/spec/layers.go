package spec

// layerCalls are what the layers of capi/layers need of the library, beside MPI's calls.
var layerCalls = []Call{
	{Name: "refuse", Params: args(param("name", textIn), param("what", textIn), in("fatal")), Result: integer,
		Only: Internal, Go: "Refuse($name, $what, $fatal != 0)"},
	{Name: "layer_calls", Params: args(param("convert_comm", value(aint))), Only: Internal},
}
