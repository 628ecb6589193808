package spec

var (
	oldtype     = Param{"oldtype", handle("datatype")}
	newtype     = made("newtype", "datatype")
	blocklength = in("blocklength")
	lengths     = list("array_of_blocklengths")
	places      = list("array_of_displacements")
	position    = Param{"position", one(whole, "inout")}
)

func displacements(e element) Param {
	return Param{"array_of_displacements", many(e, "in").long("*count")}
}

func hvector(e element) []Param {
	return args(count, blocklength, Param{"stride", value(e)}, oldtype, newtype)
}

func hindexed(e element) []Param { return args(count, lengths, displacements(e), oldtype, newtype) }

func structure(e element) []Param {
	return args(count, lengths, displacements(e), Param{"array_of_types", many(handleOf("datatype"), "in").long("*count")}, newtype)
}

func bounds(e element, lower, extent string) []Param {
	return args(datatype, Param{lower, one(e, "out")}, Param{extent, one(e, "out")})
}

var datatypeCalls = []Call{
	{Name: "type_contiguous", Params: args(count, oldtype, newtype), Doc: "Makes a type of elements in a row."},
	{Name: "type_vector", Params: args(count, blocklength, in("stride"), oldtype, newtype), Doc: "Makes a type of evenly spaced blocks."},
	{Name: "type_create_hvector", Params: hvector(aint), Doc: "Is ryk_type_vector with a stride in bytes."},
	{Name: "type_indexed", Params: args(count, lengths, places, oldtype, newtype), Doc: "Makes a type of blocks at given places."},
	{Name: "type_create_hindexed", Params: hindexed(aint), Doc: "Is ryk_type_indexed with displacements in bytes."},
	{Name: "type_create_indexed_block", Params: args(count, blocklength, places, oldtype, newtype), Doc: "Is ryk_type_indexed with one block length."},
	{Name: "type_create_hindexed_block", Params: args(count, blocklength, displacements(aint), oldtype, newtype),
		Doc: "Is ryk_type_create_hindexed with one block length."},
	{Name: "type_create_struct", Params: structure(aint), Doc: "Makes a type of blocks of different types."},
	{Name: "type_create_subarray", Doc: "Makes a type for a box within an array. Starts count from 0.",
		Params: args(in("ndims"), list("array_of_sizes"), list("array_of_subsizes"), list("array_of_starts"), in("order"), oldtype, newtype)},
	{Name: "type_create_darray", Doc: "Makes a type for one rank's share of a distributed array.",
		Params: args(in("size"), in("rank"), in("ndims"), list("array_of_gsizes"), list("array_of_distribs"), list("array_of_dargs"),
			list("array_of_psizes"), in("order"), oldtype, newtype)},
	{Name: "type_create_resized", Params: args(oldtype, Param{"lb", value(aint)}, Param{"extent", value(aint)}, newtype), Doc: "Gives a type other bounds."},
	{Name: "type_dup", Params: args(oldtype, newtype), Doc: "Copies a type and its attributes."},
	{Name: "type_create_f90_real", Params: args(in("p"), in("r"), newtype), Go: "TypeOfKind(abi.CombinerF90Real, $*)",
		Doc: "Gives the type of selected_real_kind(p, r)."},
	{Name: "type_create_f90_complex", Params: args(in("p"), in("r"), newtype), Go: "TypeOfKind(abi.CombinerF90Complex, $*)",
		Doc: "Gives the complex type of selected_real_kind(p, r)."},
	{Name: "type_create_f90_integer", Params: args(in("r"), newtype), Go: "TypeOfKind(abi.CombinerF90Integer, 0, $*)",
		Doc: "Gives the type of selected_int_kind(r)."},
	{Name: "type_match_size", Params: args(in("typeclass"), in("size"), made("datatype", "datatype")), Doc: "Gives the predefined type of a class and size."},
	{Name: "type_commit", Params: args(changed("datatype", "datatype")), Doc: "Makes a type ready for use."},
	{Name: "type_free", Params: args(changed("datatype", "datatype")), Doc: "Frees a type. What was made or started with it goes on working."},
	{Name: "type_size", Params: args(datatype, out("size")), Doc: "Gives the bytes of data in an element."},
	{Name: "type_size_x", Params: args(datatype, Param{"size", one(largeCount, "out")}), Doc: "Is ryk_type_size for large types."},
	{Name: "type_get_extent", Params: bounds(aint, "lb", "extent"), Doc: "Gives a type's bounds."},
	{Name: "type_get_extent_x", Params: bounds(largeCount, "lb", "extent"), Go: "TypeGetExtent($*)", Doc: "Gives a type's bounds as counts."},
	{Name: "type_get_true_extent", Params: bounds(aint, "true_lb", "true_extent"), Doc: "Gives the bounds of a type's data."},
	{Name: "type_get_true_extent_x", Params: bounds(largeCount, "true_lb", "true_extent"), Go: "TypeGetTrueExtent($*)",
		Doc: "Gives the bounds of a type's data as counts."},
	{Name: "type_get_envelope", Params: args(datatype, out("num_integers"), out("num_addresses"), out("num_datatypes"), out("combiner")),
		Doc: "Tells which constructor made a type."},
	{Name: "type_get_contents", Doc: "Gives that constructor's arguments.",
		Params: args(datatype, in("max_integers"), in("max_addresses"), in("max_datatypes"), listOut("array_of_integers"),
			Param{"array_of_addresses", many(aint, "inout")}, Param{"array_of_datatypes", many(handleOf("datatype"), "inout").long("*max_datatypes")})},
	{Name: "get_address", Params: args(Param{"location", bufferIn}, Param{"address", one(aint, "out")}), Doc: "Gives an address, relative to RYK_BOTTOM."},
	{Name: "pack", Params: args(Param{"inbuf", bufferIn}, in("incount"), datatype, Param{"outbuf", bufferOut}, in("outsize"), position, comm),
		Doc: "Appends data to a buffer of bytes."},
	{Name: "unpack", Params: args(Param{"inbuf", bufferIn}, in("insize"), position, Param{"outbuf", bufferOut}, in("outcount"), datatype, comm),
		Doc: "Takes the next data from a buffer of bytes."},
	{Name: "pack_size", Params: args(in("incount"), datatype, comm, out("size")), Doc: "Gives the bytes that ryk_pack needs."},

	{Name: "type_hvector", Params: hvector(oldAint), Legacy: true, Go: "TypeCreateHvector($*)", Doc: "Is ryk_type_create_hvector."},
	{Name: "type_hindexed", Params: hindexed(oldAint), Legacy: true, Go: "TypeCreateHindexed($*)", Doc: "Is ryk_type_create_hindexed."},
	{Name: "type_struct", Params: structure(oldAint), Legacy: true, Go: "TypeCreateStruct($*)", Doc: "Is ryk_type_create_struct."},
	{Name: "address", Params: args(Param{"location", bufferIn}, Param{"address", one(oldAint, "out")}), Legacy: true, Go: "GetAddress($*)",
		Doc: "Is ryk_get_address. An INTEGER gets the low 32 bits, which is enough for differences."},
	{Name: "type_extent", Params: args(datatype, Param{"extent", one(oldAint, "out")}), Legacy: true, Doc: "Gives a type's extent."},
	{Name: "type_lb", Params: args(datatype, Param{"displacement", one(oldAint, "out")}), Legacy: true, Doc: "Gives a type's lower bound."},
	{Name: "type_ub", Params: args(datatype, Param{"displacement", one(oldAint, "out")}), Legacy: true, Doc: "Gives a type's upper bound."},

	{Name: "type_of_section", Only: Internal,
		Params: args(count, datatype, Param{"item_size", value(aint)}, in("rank"), Param{"dimensions", many(aint, "in")}, newtype)},
}

var datatypeSections = []Section{
	{Title: "Datatypes", Owner: Types, Prefix: Standard, Calls: datatypeCalls},
}
