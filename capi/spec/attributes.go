package spec

import "slices"

// attributeSet is the five calls for attributes, under one set of names.
type attributeSet struct {
	create, free, set, get, remove string
	object                         Param
	// prefix starts the names of the parameters and of the callbacks' types.
	prefix string
	legacy bool
}

// calls has three of them twice, because a value is a pointer in C and an integer in Fortran.
func (s attributeSet) calls() []Call {
	keyval, kind := s.prefix+"keyval", kindOf(s.object)
	copier, deleter := function("copy_fn", "copy_function"), function("delete_fn", "delete_function")
	number, language := oldAint, "mpi.FortranInteger"
	if !s.legacy {
		copier, deleter = function(s.prefix+"copy_attr_fn", s.prefix+"copy_attr_function"), function(s.prefix+"delete_attr_fn", s.prefix+"delete_attr_function")
		number, language = aint, "mpi.FortranAddress"
	}
	holder := kind + ", uintptr($" + s.object.Name + "), $" + keyval
	forLanguage := func(only Audience, language string, in, out *Kind) []Call {
		return []Call{
			{Name: s.create, Params: args(copier, deleter, Param{keyval, one(whole, "out")}, Param{"extra_state", in}), Only: only,
				Go: "CreateKeyval(" + language + ", " + kind + ", $*)", Doc: "Makes an attribute key."},
			{Name: s.set, Params: args(s.object, Param{keyval, integer}, Param{"attribute_val", in}), Only: only,
				Go: "SetAttr(" + language + ", " + holder + ", $attribute_val)", Doc: "Sets an attribute."},
			{Name: s.get, Params: args(s.object, Param{keyval, integer}, Param{"attribute_val", out}, flag), Only: only,
				Go: "GetAttr(" + language + ", " + holder + ", $attribute_val, $flag)", Doc: "Gives an attribute, if it is set."},
		}
	}
	calls := slices.Concat(
		forLanguage(InC, "mpi.C", value(aint).inC("void *%s"), one(aint, "out").inC("void *%s")),
		forLanguage(InFortran, language, value(number), one(number, "inout")),
		[]Call{
			{Name: s.remove, Params: args(s.object, in(keyval)), Go: "DeleteAttr(" + holder + ")", Doc: "Deletes an attribute."},
			{Name: s.free, Params: args(Param{keyval, one(whole, "inout")}), Go: "FreeKeyval(" + kind + ", $*)", Doc: "Frees an attribute key."},
		})
	for i := range calls {
		calls[i].Legacy = s.legacy
	}
	return calls
}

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

// nameCalls name an object. Their owner is Attributes.
func nameCalls(prefix string, object Param, noun string) []Call {
	name := prefix + "name"
	return []Call{
		{Name: prefix + "set_name", Params: args(object, Param{name, textIn}),
			Go: onObject("SetName", object, "$"+name), Doc: "Names " + noun + "."},
		{Name: prefix + "get_name", Params: args(object, Param{name, textOut}, resultlen),
			Go: onObject("GetName", object, "$"+name+", $resultlen"), Doc: "Gives " + noun + "'s name."},
	}
}

// hintCalls keep hints with an object. Their owner is Infos.
func hintCalls(prefix string, object Param, noun string) []Call {
	return []Call{
		{Name: prefix + "set_info", Params: args(object, info),
			Go: onObject("SetHints", object, "$info"), Doc: "Keeps hints with " + noun + "."},
		{Name: prefix + "get_info", Params: args(object, made("info_used", "info")),
			Go: onObject("GetHints", object, "$info_used"), Doc: "Gives a copy of " + noun + "'s hints."},
	}
}

// errhandlerCalls are the four calls for an object's error handler. Their owner is Handlers.
func errhandlerCalls(prefix string, object Param, noun string) []Call {
	callback := function(prefix+"errhandler_fn", prefix+"errhandler_function")
	return []Call{
		{Name: prefix + "create_errhandler", Params: args(callback, newErrhandler),
			Go: "CreateErrhandler(" + kindOf(object) + ", $*)", Doc: "Makes an error handler for " + noun + "."},
		{Name: prefix + "set_errhandler", Params: args(object, errhandler),
			Go:  onObject("SetErrhandler", object, "$errhandler"),
			Doc: "Chooses between fatal errors, returned codes and a function."},
		{Name: prefix + "get_errhandler", Params: args(object, newErrhandler),
			Go: onObject("GetErrhandler", object, "$errhandler"), Doc: "Gives " + noun + "'s handler."},
		{Name: prefix + "call_errhandler", Params: args(object, errorcode),
			Go: onObject("CallErrhandler", object, "$errorcode"), Doc: "Raises an error on " + noun + "."},
	}
}

var attributeCalls = slices.Concat(
	attributeSet{"comm_create_keyval", "comm_free_keyval", "comm_set_attr", "comm_get_attr", "comm_delete_attr", comm, "comm_", false}.calls(),
	attributeSet{"type_create_keyval", "type_free_keyval", "type_set_attr", "type_get_attr", "type_delete_attr", datatype, "type_", false}.calls(),
	attributeSet{"keyval_create", "keyval_free", "attr_put", "attr_get", "attr_delete", comm, "", true}.calls(),
	nameCalls("comm_", comm, "a communicator"),
	nameCalls("type_", datatype, "a type"),
)

var infoKey = Param{"key", textIn}

var infoCalls = slices.Concat([]Call{
	{Name: "info_create", Params: args(made("info", "info")), Doc: "Makes an empty set of hints."},
	{Name: "info_dup", Params: args(info, made("newinfo", "info")), Doc: "Copies it."},
	{Name: "info_free", Params: args(changed("info", "info")), Doc: "Frees it."},
	{Name: "info_set", Params: args(info, infoKey, Param{"value", textIn}), Doc: "Sets a key. Blanks around the key and the value are dropped."},
	{Name: "info_delete", Params: args(info, infoKey), Doc: "Deletes a key."},
	{Name: "info_get", Params: args(info, infoKey, in("valuelen"), Param{"value", text("char *%s", "inout", AsTextOut)}, flag),
		Doc: "Gives up to valuelen characters of a key's value."},
	{Name: "info_get_valuelen", Params: args(info, infoKey, out("valuelen"), flag), Doc: "Gives the length of a key's value."},
	{Name: "info_get_nkeys", Params: args(info, out("nkeys")), Doc: "Counts the keys."},
	{Name: "info_get_nthkey", Params: args(info, in("n"), Param{"key", textOut}), Doc: "Gives a key, counting from 0."},
}, hintCalls("comm_", comm, "a communicator"))

var (
	errhandler    = Param{"errhandler", handle("errhandler")}
	newErrhandler = made("errhandler", "errhandler")
	commHandler   = args(function("comm_errhandler_fn", "comm_errhandler_function"), newErrhandler)
)

var handlerCalls = slices.Concat(errhandlerCalls("comm_", comm, "a communicator"), []Call{
	{Name: "file_create_errhandler", Params: args(function("file_errhandler_fn", "file_errhandler_function"), newErrhandler),
		Go: "CreateErrhandler(mpi.OfFile, $*)", Doc: "Makes an error handler for files."},
	{Name: "errhandler_free", Params: args(changed("errhandler", "errhandler")), Doc: "Frees a handler."},
	{Name: "errhandler_create", Params: commHandler, Legacy: true, Go: "CreateErrhandler(mpi.OfComm, $*)", Doc: "Is ryk_comm_create_errhandler."},
	{Name: "errhandler_set", Params: args(comm, errhandler), Legacy: true, Go: onObject("SetErrhandler", comm, "$errhandler"), Doc: "Is ryk_comm_set_errhandler."},
	{Name: "errhandler_get", Params: args(comm, newErrhandler), Legacy: true, Go: onObject("GetErrhandler", comm, "$errhandler"), Doc: "Is ryk_comm_get_errhandler."},
})
