package spec

import (
	"regexp"
	"strings"
)

// MPI's tool information interface has no variables, categories or events here, so every index, name and handle
// is invalid. Its calls work before init, return their errors and call no handler. capi/mpi_t.h has the answers.

// cDeclaration splits a parameter's declaration around its name.
var cDeclaration = regexp.MustCompile(`^(.*[ *])(\w+)(\[\])?$`)

// toolCall is a call that only C has, whose parameters are given as C declares them.
func toolCall(name, declarations, body, doc string) Call {
	call := Call{Name: "t_" + name, Only: InC, Body: body, Doc: doc}
	for declaration := range strings.SplitSeq(declarations, ", ") {
		if parts := cDeclaration.FindStringSubmatch(declaration); parts != nil {
			call.Params = append(call.Params, param(parts[2], &Kind{C: parts[1] + "%s" + parts[3]}))
		}
	}
	return call
}

func toolCount(name, result string) Call {
	return toolCall(name, "int *"+result, "tools_count("+result+")", "Gives 0.")
}

// toolRefusal is a call whose index, name or handle cannot be valid.
func toolRefusal(name, invalid, declarations string) Call {
	code := "RYK_T_ERR_INVALID_" + invalid
	return toolCall(name, declarations, "tools_answer("+code+")", "Returns "+code+".")
}

// toolInSession is a call for the performance variables of a session.
func toolInSession(name, declarations, code, doc string) Call {
	return toolCall(name, "ryk_t_pvar_session session, "+declarations, "tools_in_session(session, "+code+")", doc)
}

func toolForOneVariable(name, declarations string) Call {
	return toolInSession(name, declarations, "RYK_T_ERR_INVALID_HANDLE", "Returns RYK_T_ERR_INVALID_HANDLE.")
}

func toolForAllVariables(name string) Call {
	return toolInSession(name, "ryk_t_pvar_handle handle",
		"handle == RYK_T_PVAR_ALL_HANDLES ? RYK_SUCCESS : RYK_T_ERR_INVALID_HANDLE",
		"Has nothing to do for RYK_T_PVAR_ALL_HANDLES, which is the only valid handle.")
}

const (
	toolName         = "char *name, int *name_len"
	toolDescription  = "char *desc, int *desc_len"
	toolMembers      = "int cat_index, int len, int indices[]"
	toolRegistration = "ryk_t_event_registration event_registration"
	toolCallback     = toolRegistration + ", ryk_t_cb_safety cb_safety"
	toolInstance     = "ryk_t_event_instance event_instance"
)

var toolCalls = []Call{
	toolCall("init_thread", "int required, int *provided", "tools_init(required, provided)",
		"Starts the tool interface, at the thread level asked for. It may be repeated."),
	toolCall("finalize", "", "tools_finalize()", "Undoes one ryk_t_init_thread."),
	toolRefusal("enum_get_info", "HANDLE", "ryk_t_enum enumtype, int *num, "+toolName),
	toolRefusal("enum_get_item", "HANDLE", "ryk_t_enum enumtype, int index, int *value, "+toolName),

	toolCount("cvar_get_num", "num_cvar"),
	toolRefusal("cvar_get_index", "NAME", "const char *name, int *cvar_index"),
	toolRefusal("cvar_get_info", "INDEX", "int cvar_index, "+toolName+", int *verbosity, ryk_datatype *datatype, "+
		"ryk_t_enum *enumtype, "+toolDescription+", int *bind, int *scope"),
	toolRefusal("cvar_handle_alloc", "INDEX",
		"int cvar_index, void *obj_handle, ryk_t_cvar_handle *handle, int *count"),
	toolRefusal("cvar_handle_free", "HANDLE", "ryk_t_cvar_handle *handle"),
	toolRefusal("cvar_read", "HANDLE", "ryk_t_cvar_handle handle, void *buf"),
	toolRefusal("cvar_write", "HANDLE", "ryk_t_cvar_handle handle, const void *buf"),

	toolCount("pvar_get_num", "num_pvar"),
	toolRefusal("pvar_get_index", "NAME", "const char *name, int var_class, int *pvar_index"),
	toolRefusal("pvar_get_info", "INDEX", "int pvar_index, "+toolName+", int *verbosity, int *var_class, "+
		"ryk_datatype *datatype, ryk_t_enum *enumtype, "+toolDescription+
		", int *bind, int *readonly, int *continuous, int *atomic"),
	toolCall("pvar_session_create", "ryk_t_pvar_session *session", "tools_open_session(session)",
		"Makes a session, which stays empty."),
	toolCall("pvar_session_free", "ryk_t_pvar_session *session", "tools_close_session(session)", "Frees a session."),
	toolInSession("pvar_handle_alloc", "int pvar_index, void *obj_handle, ryk_t_pvar_handle *handle, int *count",
		"RYK_T_ERR_INVALID_INDEX", "Returns RYK_T_ERR_INVALID_INDEX."),
	toolForOneVariable("pvar_handle_free", "ryk_t_pvar_handle *handle"),
	toolForOneVariable("pvar_read", "ryk_t_pvar_handle handle, void *buf"),
	toolForOneVariable("pvar_readreset", "ryk_t_pvar_handle handle, void *buf"),
	toolForOneVariable("pvar_write", "ryk_t_pvar_handle handle, const void *buf"),
	toolForAllVariables("pvar_start"),
	toolForAllVariables("pvar_stop"),
	toolForAllVariables("pvar_reset"),

	toolCount("category_get_num", "num_cat"),
	toolCount("category_changed", "update_number"),
	toolRefusal("category_get_index", "NAME", "const char *name, int *cat_index"),
	toolRefusal("category_get_info", "INDEX",
		"int cat_index, "+toolName+", "+toolDescription+", int *num_cvars, int *num_pvars, int *num_categories"),
	toolRefusal("category_get_num_events", "INDEX", "int cat_index, int *num_events"),
	toolRefusal("category_get_categories", "INDEX", toolMembers),
	toolRefusal("category_get_cvars", "INDEX", toolMembers),
	toolRefusal("category_get_pvars", "INDEX", toolMembers),
	toolRefusal("category_get_events", "INDEX", toolMembers),

	toolCount("source_get_num", "num_sources"),
	toolRefusal("source_get_info", "INDEX", "int source_index, "+toolName+", "+toolDescription+
		", ryk_t_source_order *ordering, ryk_count *ticks_per_second, ryk_count *max_ticks, ryk_info *info"),
	toolRefusal("source_get_timestamp", "INDEX", "int source_index, ryk_count *timestamp"),

	toolCount("event_get_num", "num_events"),
	toolRefusal("event_get_index", "NAME", "const char *name, int *event_index"),
	toolRefusal("event_get_info", "INDEX", "int event_index, "+toolName+", int *verbosity, "+
		"ryk_datatype array_of_datatypes[], ryk_aint array_of_displacements[], int *num_elements, "+
		"ryk_t_enum *enumtype, ryk_info *info, "+toolDescription+", int *bind"),
	toolRefusal("event_handle_alloc", "INDEX",
		"int event_index, void *obj_handle, ryk_info info, ryk_t_event_registration *event_registration"),
	toolRefusal("event_handle_free", "HANDLE",
		toolRegistration+", void *user_data, ryk_t_event_free_cb_function *free_cb_function"),
	toolRefusal("event_handle_get_info", "HANDLE", toolRegistration+", ryk_info *info_used"),
	toolRefusal("event_handle_set_info", "HANDLE", toolRegistration+", ryk_info info"),
	toolRefusal("event_register_callback", "HANDLE",
		toolCallback+", ryk_info info, void *user_data, ryk_t_event_cb_function *event_cb_function"),
	toolRefusal("event_callback_get_info", "HANDLE", toolCallback+", ryk_info *info_used"),
	toolRefusal("event_callback_set_info", "HANDLE", toolCallback+", ryk_info info"),
	toolRefusal("event_set_dropped_handler", "HANDLE",
		toolRegistration+", ryk_t_event_dropped_cb_function *dropped_cb_function"),
	toolRefusal("event_read", "HANDLE", toolInstance+", int element_index, void *buffer"),
	toolRefusal("event_copy", "HANDLE", toolInstance+", void *buffer"),
	toolRefusal("event_get_source", "HANDLE", toolInstance+", int *source_index"),
	toolRefusal("event_get_timestamp", "HANDLE", toolInstance+", ryk_count *event_timestamp"),
}

var toolSections = []Section{
	{Title: "Tool information", Owner: Front, Prefix: Standard, Calls: toolCalls},
}
