package spec

import "slices"

// roomFor is a variable that gives the room in a text, and is told the room that was needed.
func roomFor(name string) Param { return param(name, one(whole, "inout")) }

// textWithRoom is that text. It may be NULL if it has no room.
func textWithRoom(name string) Param {
	kind := text("char *%s", "inout", AsTextOut)
	kind.Required = false
	return param(name, kind)
}

// inBothLanguages gives a call a row for C and one for Fortran. Its method is first told which has called.
func inBothLanguages(call Call) []Call {
	inC := call
	inC.Only = InC
	inC.Go = Camel(call.Name) + "(mpi.C, $*)"
	inFortran := call
	inFortran.Only = InFortran
	inFortran.Go = Camel(call.Name) + "(mpi.FortranInteger, $*)"
	return []Call{inC, inFortran}
}

var (
	infoKey     = param("key", textIn)
	newInfo     = made("info", "info")
	commandLine = param("argv", &Kind{C: "char *%s[]", Go: "abi.Ptr[abi.Text]", Passing: ByAddress})
)

var infoCalls = slices.Concat(
	[]Call{
		{Name: "info_create", Params: args(newInfo), Doc: "Makes an empty set of hints."},
		{Name: "info_create_env", Params: args(in("argc"), commandLine, newInfo), Only: InC,
			Doc: "Makes a copy of RYK_INFO_ENV."},
		{Name: "info_create_env", Params: args(newInfo), Only: InFortran, Go: "InfoCreateEnv(0, 0, $info)",
			Doc: "Makes a copy of RYK_INFO_ENV."},
		{Name: "info_dup", Params: args(info, made("newinfo", "info")), Doc: "Copies a set of hints."},
		{Name: "info_free", Params: args(changed("info", "info")), Doc: "Frees a set of hints."},
		{Name: "info_set", Params: args(info, infoKey, param("value", textIn)),
			Doc: "Sets a key. Blanks around the key and the value are dropped."},
		{Name: "info_delete", Params: args(info, infoKey), Doc: "Deletes a key."},
		{Name: "info_get",
			Params: args(info, infoKey, in("valuelen"), param("value", text("char *%s", "inout", AsTextOut)), flag),
			Doc:    "Gives up to valuelen characters of a key's value."},
		{Name: "info_get_valuelen", Params: args(info, infoKey, out("valuelen"), flag),
			Doc: "Gives the length of a key's value."},
		{Name: "info_get_nkeys", Params: args(info, out("nkeys")), Doc: "Counts the keys."},
		{Name: "info_get_nthkey", Params: args(info, in("n"), param("key", textOut)),
			Doc: "Gives a key, counting from 0."},
	},
	inBothLanguages(Call{
		Name: "info_get_string", Params: args(info, infoKey, roomFor("buflen"), textWithRoom("value"), flag),
		Doc: "Gives as much of a key's value as buflen allows, and sets buflen to the room that all of it needs.",
	}),
)

// hintCalls keep hints with an object. Their owner is Infos.
func hintCalls(prefix string, object Param, noun string) []Call {
	return []Call{
		{Name: prefix + "set_info", Params: args(object, info),
			Go: onObject("SetHints", object, "$info"), Doc: "Keeps hints with " + noun + "."},
		getHints(prefix, object, noun),
	}
}

func getHints(prefix string, object Param, noun string) Call {
	return Call{Name: prefix + "get_info", Params: args(object, made("info_used", "info")),
		Go: onObject("GetHints", object, "$info_used"), Doc: "Gives a copy of " + noun + "'s hints."}
}

var objectHintCalls = append(hintCalls("comm_", comm, "a communicator"), getHints("session_", ofSession, "a session"))
