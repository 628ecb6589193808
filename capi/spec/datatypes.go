package spec

import "slices"

var (
	oldtype     = param("oldtype", handle("datatype"))
	newtype     = made("newtype", "datatype")
	blocklength = countIn("blocklength")
	lengths     = countList("array_of_blocklengths")
	places      = countList("array_of_displacements")
	location    = param("location", bufferIn)
	datarep     = param("datarep", textIn)
	inbuf       = param("inbuf", bufferIn)
	outbuf      = param("outbuf", bufferOut)
)

// These take the type of a distance in bytes, which was an INTEGER in MPI-1.

func bytePlaces(e element) Param {
	return param("array_of_displacements", many(e, "in").long("*count"))
}

func hvector(e element) []Param {
	return args(count, blocklength, param("stride", value(e)), oldtype, newtype)
}

func hindexed(e element) []Param { return args(count, lengths, bytePlaces(e), oldtype, newtype) }

func structure(e element) []Param {
	types := param("array_of_types", many(handleOf("datatype"), "in").long("*count"))
	return args(count, lengths, bytePlaces(e), types, newtype)
}

func bounds(e element, lower, extent string) []Param {
	return args(datatype, param(lower, one(e, "out")), param(extent, one(e, "out")))
}

// constructor is a call with a large-count form. Its Go method is told which form was called.
func constructor(name, doc string, params ...Param) Call {
	return Call{Name: name, Params: params, Large: true, Go: Camel(name) + "($large, $*)", Doc: doc}
}

var constructorCalls = []Call{
	constructor("type_contiguous", "Makes a type of elements in a row.", count, oldtype, newtype),
	constructor("type_vector", "Makes a type of evenly spaced blocks.",
		count, blocklength, countIn("stride"), oldtype, newtype),
	constructor("type_create_hvector", "Is ryk_type_vector with a stride in bytes.", hvector(aintOrCount)...),
	constructor("type_indexed", "Makes a type of blocks at given places.", count, lengths, places, oldtype, newtype),
	constructor("type_create_hindexed", "Is ryk_type_indexed with displacements in bytes.", hindexed(aintOrCount)...),
	constructor("type_create_indexed_block", "Is ryk_type_indexed with one block length.",
		count, blocklength, places, oldtype, newtype),
	constructor("type_create_hindexed_block", "Is ryk_type_create_hindexed with one block length.",
		count, blocklength, bytePlaces(aintOrCount), oldtype, newtype),
	constructor("type_create_struct", "Makes a type of blocks of different types.", structure(aintOrCount)...),
	constructor("type_create_subarray", "Makes a type for a box within an array. Starts count from 0.",
		in("ndims"), countList("array_of_sizes"), countList("array_of_subsizes"), countList("array_of_starts"),
		in("order"), oldtype, newtype),
	constructor("type_create_darray", "Makes a type for one rank's share of a distributed array.",
		in("size"), in("rank"), in("ndims"), countList("array_of_gsizes"), list("array_of_distribs"),
		list("array_of_dargs"), list("array_of_psizes"), in("order"), oldtype, newtype),
	constructor("type_create_resized", "Gives a type other bounds.",
		oldtype, param("lb", value(aintOrCount)), param("extent", value(aintOrCount)), newtype),
	{Name: "type_dup", Params: args(oldtype, newtype), Doc: "Copies a type and its attributes."},
	{
		Name: "type_create_f90_real", Params: args(in("p"), in("r"), newtype),
		Go: "TypeOfKind(abi.CombinerF90Real, $*)", Doc: "Gives the type of selected_real_kind(p, r).",
	},
	{
		Name: "type_create_f90_complex", Params: args(in("p"), in("r"), newtype),
		Go: "TypeOfKind(abi.CombinerF90Complex, $*)", Doc: "Gives the complex type of selected_real_kind(p, r).",
	},
	{
		Name: "type_create_f90_integer", Params: args(in("r"), newtype),
		Go: "TypeOfKind(abi.CombinerF90Integer, 0, $*)", Doc: "Gives the type of selected_int_kind(r).",
	},
	{
		Name: "type_match_size", Params: args(in("typeclass"), in("size"), made("datatype", "datatype")),
		Doc: "Gives the predefined type of a class and size.",
	},
	{
		Name: "type_get_value_index",
		Params: args(
			param("value_type", handle("datatype")), param("index_type", handle("datatype")),
			made("pair_type", "datatype")),
		Doc: "Gives the predefined pair for RYK_MINLOC and RYK_MAXLOC, or RYK_DATATYPE_NULL if there is none.",
	},
	{Name: "type_commit", Params: args(changed("datatype", "datatype")), Doc: "Makes a type ready for use."},
	{
		Name: "type_free", Params: args(changed("datatype", "datatype")),
		Doc: "Frees a type. What was made or started with it goes on working.",
	},
	{
		Name: "type_of_section", Only: Internal,
		Params: args(
			param("count", value(largeCount)), datatype, param("item_size", value(aint)), in("rank"),
			param("dimensions", many(aint, "in")), newtype),
	},
}

func largeCountIn(name string) Param  { return param(name, value(largeCount)) }
func largeCountOut(name string) Param { return param(name, one(largeCount, "out")) }

var (
	addressesOut = param("array_of_addresses", many(aint, "inout"))
	datatypesOut = param("array_of_datatypes", many(handleOf("datatype"), "inout").long("*max_datatypes"))
)

var typeQueryCalls = []Call{
	{
		Name: "type_size", Params: args(datatype, countOut("size")), Large: true,
		Doc: "Gives the bytes of data in an element.",
	},
	{
		Name: "type_size_x", Params: args(datatype, largeCountOut("size")),
		Go: "TypeSize($datatype, mpi.WideCount($size))", Doc: "Is the older name of ryk_type_size_c.",
	},
	{Name: "type_get_extent", Params: bounds(aintOrCount, "lb", "extent"), Large: true, Doc: "Gives a type's bounds."},
	{
		Name: "type_get_extent_x", Params: bounds(largeCount, "lb", "extent"),
		Go: "TypeGetExtent($*)", Doc: "Is the older name of ryk_type_get_extent_c.",
	},
	{
		Name: "type_get_true_extent", Params: bounds(aintOrCount, "true_lb", "true_extent"), Large: true,
		Doc: "Gives the bounds of a type's data.",
	},
	{
		Name: "type_get_true_extent_x", Params: bounds(largeCount, "true_lb", "true_extent"),
		Go: "TypeGetTrueExtent($*)", Doc: "Is the older name of ryk_type_get_true_extent_c.",
	},
	{
		Name: "type_get_envelope",
		Params: args(
			datatype, countOut("num_integers"), countOut("num_addresses"), countOut("num_datatypes"), out("combiner")),
		Go:  "TypeGetEnvelope($datatype, $num_integers, $num_addresses, 0, $num_datatypes, $combiner)",
		Doc: "Tells which constructor made a type.",
	},
	{
		Name: "type_get_envelope_c",
		Params: args(
			datatype, largeCountOut("num_integers"), largeCountOut("num_addresses"), largeCountOut("num_large_counts"),
			largeCountOut("num_datatypes"), out("combiner")),
		Go: "TypeGetEnvelope($datatype, mpi.WideCount($num_integers), mpi.WideCount($num_addresses), " +
			"mpi.WideCount($num_large_counts), mpi.WideCount($num_datatypes), $combiner)",
		Doc: "Is ryk_type_get_envelope, and also takes a type from a large-count constructor.",
	},
	{
		Name: "type_get_contents",
		Params: args(
			datatype, in("max_integers"), in("max_addresses"), in("max_datatypes"),
			listOut("array_of_integers"), addressesOut, datatypesOut),
		Doc: "Gives that constructor's arguments.",
	},
	{
		Name: "type_get_contents_c",
		Params: args(
			datatype, largeCountIn("max_integers"), largeCountIn("max_addresses"), largeCountIn("max_large_counts"),
			largeCountIn("max_datatypes"), listOut("array_of_integers"), addressesOut,
			param("array_of_large_counts", many(largeCount, "inout")), datatypesOut),
		Doc: "Is ryk_type_get_contents, and also takes a type from a large-count constructor.",
	},
	{
		Name: "get_address", Params: args(location, param("address", one(aint, "out"))),
		Doc: "Gives an address, relative to RYK_BOTTOM.",
	},
}

var externalPosition = param("position", one(aintOrCount, "inout"))

var packCalls = withLarge([]Call{
	{
		Name:   "pack",
		Params: args(inbuf, countIn("incount"), datatype, outbuf, countIn("outsize"), countChanged("position"), comm),
		Doc:    "Appends data to a buffer of bytes.",
	},
	{
		Name:   "unpack",
		Params: args(inbuf, countIn("insize"), countChanged("position"), outbuf, countIn("outcount"), datatype, comm),
		Doc:    "Takes the next data from a buffer of bytes.",
	},
	{
		Name: "pack_size", Params: args(countIn("incount"), datatype, comm, countOut("size")),
		Doc: "Gives the bytes that ryk_pack needs.",
	},
	{
		Name: "pack_external",
		Params: args(
			datarep, inbuf, countIn("incount"), datatype,
			outbuf, param("outsize", value(aintOrCount)), externalPosition),
		Doc: "Is ryk_pack in a form that any machine can read. datarep is external32.",
	},
	{
		Name: "unpack_external",
		Params: args(
			datarep, inbuf, param("insize", value(aintOrCount)), externalPosition,
			outbuf, countIn("outcount"), datatype),
		Doc: "Is ryk_unpack from that form.",
	},
	{
		Name:   "pack_external_size",
		Params: args(datarep, countIn("incount"), datatype, param("size", one(aintOrCount, "out"))),
		Doc:    "Gives the bytes that ryk_pack_external needs.",
	},
})

var legacyTypeCalls = []Call{
	{
		Name: "type_hvector", Params: hvector(oldAint), Legacy: true,
		Go: "TypeCreateHvector(false, $*)", Doc: "Is ryk_type_create_hvector.",
	},
	{
		Name: "type_hindexed", Params: hindexed(oldAint), Legacy: true,
		Go: "TypeCreateHindexed(false, $*)", Doc: "Is ryk_type_create_hindexed.",
	},
	{
		Name: "type_struct", Params: structure(oldAint), Legacy: true,
		Go: "TypeCreateStruct(false, $*)", Doc: "Is ryk_type_create_struct.",
	},
	{
		Name: "address", Params: args(location, param("address", one(oldAint, "out"))), Legacy: true,
		Go:  "GetAddress($*)",
		Doc: "Is ryk_get_address. An INTEGER gets the low 32 bits, which is enough for differences.",
	},
	{
		Name: "type_extent", Params: args(datatype, param("extent", one(oldAint, "out"))), Legacy: true,
		Go: "TypeGetExtent($datatype, 0, $extent)", Doc: "Gives a type's extent.",
	},
	{
		Name: "type_lb", Params: args(datatype, param("displacement", one(oldAint, "out"))), Legacy: true,
		Go: "TypeGetExtent($datatype, $displacement, 0)", Doc: "Gives a type's lower bound.",
	},
	{
		Name: "type_ub", Params: args(datatype, param("displacement", one(oldAint, "out"))), Legacy: true,
		Doc: "Gives a type's upper bound.",
	},
}

var datatypeSections = []Section{
	{
		Title: "Datatypes", Owner: Types, Prefix: Standard,
		Calls: slices.Concat(constructorCalls, typeQueryCalls, packCalls, legacyTypeCalls),
	},
}
