package spec

import "slices"

// kindOf is the mpi.ObjectKind of a handle.
func kindOf(object Param) string {
	if object.Name == "win" {
		return "mpi.OfWindow"
	}
	return "mpi.Of" + Camel(object.Name)
}

// onObject is the Go call of a method that serves every kind of object.
func onObject(method string, object Param, rest string) string {
	return method + "(" + kindOf(object) + ", uintptr($" + object.Name + "), " + rest + ")"
}

// attributeSet is the five calls for attributes, under one set of names. Their owner is Attributes.
type attributeSet struct {
	create, free, set, get, remove string
	object                         Param
	// prefix starts the names of the parameters and of the callbacks' types.
	prefix string
	legacy bool
}

// attributesOf is the set whose names start with a prefix.
func attributesOf(prefix string, object Param) attributeSet {
	return attributeSet{
		create: prefix + "create_keyval",
		free:   prefix + "free_keyval",
		set:    prefix + "set_attr",
		get:    prefix + "get_attr",
		remove: prefix + "delete_attr",
		object: object,
		prefix: prefix,
	}
}

var legacyAttributes = attributeSet{
	create: "keyval_create",
	free:   "keyval_free",
	set:    "attr_put",
	get:    "attr_get",
	remove: "attr_delete",
	object: comm,
	legacy: true,
}

// calls has three of them twice, because a value is a pointer in C and an integer in Fortran.
func (s attributeSet) calls() []Call {
	keyval := s.prefix + "keyval"
	number := aint
	fortran := "mpi.FortranAddress"
	if s.legacy {
		number = oldAint
		fortran = "mpi.FortranInteger"
	}
	calls := slices.Concat(
		s.valueCalls(InC, "mpi.C", value(aint).inC("void *%s"), one(aint, "out").inC("void *%s")),
		s.valueCalls(InFortran, fortran, value(number), one(number, "inout")),
		[]Call{
			{Name: s.remove, Params: args(s.object, in(keyval)),
				Go: onObject("DeleteAttr", s.object, "$"+keyval), Doc: "Deletes an attribute."},
			{Name: s.free, Params: args(param(keyval, one(whole, "inout"))),
				Go: "FreeKeyval(" + kindOf(s.object) + ", $*)", Doc: "Frees an attribute key."},
		})
	for i := range calls {
		calls[i].Legacy = s.legacy
	}
	return calls
}

// valueCalls are those that pass a value, for one language.
func (s attributeSet) valueCalls(only Audience, language string, given, returned *Kind) []Call {
	keyval := s.prefix + "keyval"
	kind := language + ", " + kindOf(s.object)
	holder := kind + ", uintptr($" + s.object.Name + "), $" + keyval
	return []Call{
		{Name: s.create, Only: only,
			Params: args(s.callback("copy"), s.callback("delete"), out(keyval), param("extra_state", given)),
			Go:     "CreateKeyval(" + kind + ", $*)", Doc: "Makes an attribute key."},
		{Name: s.set, Only: only, Params: args(s.object, in(keyval), param("attribute_val", given)),
			Go: "SetAttr(" + holder + ", $attribute_val)", Doc: "Sets an attribute."},
		{Name: s.get, Only: only, Params: args(s.object, in(keyval), param("attribute_val", returned), flag),
			Go: "GetAttr(" + holder + ", $attribute_val, $flag)", Doc: "Gives an attribute, if it is set."},
	}
}

func (s attributeSet) callback(verb string) Param {
	stem := verb
	if !s.legacy {
		stem = s.prefix + verb + "_attr"
	}
	return function(stem+"_fn", stem+"_function")
}

// nameCalls name an object. Their owner is Attributes.
func nameCalls(prefix string, object Param, noun string) []Call {
	name := prefix + "name"
	return []Call{
		{Name: prefix + "set_name", Params: args(object, param(name, textIn)),
			Go: onObject("SetName", object, "$"+name), Doc: "Names " + noun + "."},
		{Name: prefix + "get_name", Params: args(object, param(name, textOut), resultlen),
			Go: onObject("GetName", object, "$"+name+", $resultlen"), Doc: "Gives " + noun + "'s name."},
	}
}

var attributeCalls = slices.Concat(
	attributesOf("comm_", comm).calls(),
	attributesOf("type_", datatype).calls(),
	legacyAttributes.calls(),
	nameCalls("comm_", comm, "a communicator"),
	nameCalls("type_", datatype, "a type"),
)
