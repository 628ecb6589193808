package spec

// Address is a constant that C recognises as a pointer.
type Address struct {
	Name  string // without the RYK_ prefix
	C     string // its type
	Value int
}

// Addresses are the pointer constants.
var Addresses = []Address{
	{Name: "BOTTOM", C: "void *", Value: 0},
	{Name: "IN_PLACE", C: "void *", Value: 1},
	{Name: "STATUS_IGNORE", C: "ryk_status *", Value: 0},
	{Name: "STATUSES_IGNORE", C: "ryk_status *", Value: 0},
	{Name: "UNWEIGHTED", C: "int *", Value: 10},
	{Name: "WEIGHTS_EMPTY", C: "int *", Value: 11},
	{Name: "COMM_NULL_COPY_FN", C: "ryk_comm_copy_attr_function *", Value: 0},
	{Name: "COMM_DUP_FN", C: "ryk_comm_copy_attr_function *", Value: 1},
	{Name: "COMM_NULL_DELETE_FN", C: "ryk_comm_delete_attr_function *", Value: 0},
	{Name: "TYPE_NULL_COPY_FN", C: "ryk_type_copy_attr_function *", Value: 0},
	{Name: "TYPE_DUP_FN", C: "ryk_type_copy_attr_function *", Value: 1},
	{Name: "TYPE_NULL_DELETE_FN", C: "ryk_type_delete_attr_function *", Value: 0},
	{Name: "NULL_COPY_FN", C: "ryk_copy_function *", Value: 0},
	{Name: "DUP_FN", C: "ryk_copy_function *", Value: 1},
	{Name: "NULL_DELETE_FN", C: "ryk_delete_function *", Value: 0},
	{Name: "WIN_NULL_COPY_FN", C: "ryk_win_copy_attr_function *", Value: 0},
	{Name: "WIN_DUP_FN", C: "ryk_win_copy_attr_function *", Value: 1},
	{Name: "WIN_NULL_DELETE_FN", C: "ryk_win_delete_attr_function *", Value: 0},
	{Name: "CONVERSION_FN_NULL", C: "ryk_datarep_conversion_function *", Value: 0},
	{Name: "CONVERSION_FN_NULL_C", C: "ryk_datarep_conversion_function_c *", Value: 0},
	{Name: "BUFFER_AUTOMATIC", C: "void *", Value: 2},
	{Name: "ARGV_NULL", C: "char **", Value: 0},
	{Name: "ARGVS_NULL", C: "char ***", Value: 0},
	{Name: "ERRCODES_IGNORE", C: "int *", Value: 0},
	{Name: "T_ENUM_NULL", C: "ryk_t_enum", Value: 0},
	{Name: "T_CVAR_HANDLE_NULL", C: "ryk_t_cvar_handle", Value: 0},
	{Name: "T_PVAR_SESSION_NULL", C: "ryk_t_pvar_session", Value: 0},
	{Name: "T_PVAR_HANDLE_NULL", C: "ryk_t_pvar_handle", Value: 0},
	{Name: "T_PVAR_ALL_HANDLES", C: "ryk_t_pvar_handle", Value: 1},
}

// Callback is the type of a function that the program gives us.
type Callback struct {
	Name string // without the ryk_ prefix
	C    string // the declaration, with %s for the name
}

const (
	copyArguments       = "int keyval, void *extra_state, void *attribute_val_in, void *attribute_val_out, int *flag)"
	deleteArguments     = "int keyval, void *attribute_val, void *extra_state)"
	conversionArguments = "void *filebuf, ryk_offset position, void *extra_state)"
)

// Callbacks are the function types.
var Callbacks = []Callback{
	{Name: "user_function", C: "void %s(void *invec, void *inoutvec, int *len, ryk_datatype *datatype)"},
	{Name: "comm_copy_attr_function", C: "int %s(ryk_comm comm, " + copyArguments},
	{Name: "comm_delete_attr_function", C: "int %s(ryk_comm comm, " + deleteArguments},
	{Name: "type_copy_attr_function", C: "int %s(ryk_datatype datatype, " + copyArguments},
	{Name: "type_delete_attr_function", C: "int %s(ryk_datatype datatype, " + deleteArguments},
	{Name: "copy_function", C: "int %s(ryk_comm comm, " + copyArguments},
	{Name: "delete_function", C: "int %s(ryk_comm comm, " + deleteArguments},
	{Name: "comm_errhandler_function", C: "void %s(ryk_comm *comm, int *error_code, ...)"},
	{Name: "file_errhandler_function", C: "void %s(ryk_file *file, int *error_code, ...)"},
	{Name: "win_errhandler_function", C: "void %s(ryk_win *win, int *error_code, ...)"},
	{Name: "session_errhandler_function", C: "void %s(ryk_session *session, int *error_code, ...)"},
	{Name: "user_function_c", C: "void %s(void *invec, void *inoutvec, ryk_count *len, ryk_datatype *datatype)"},
	{Name: "win_copy_attr_function", C: "int %s(ryk_win, int, void *, void *, void *, int *)"},
	{Name: "win_delete_attr_function", C: "int %s(ryk_win, int, void *, void *)"},
	{Name: "grequest_query_function", C: "int %s(void *, ryk_status *)"},
	{Name: "grequest_free_function", C: "int %s(void *)"},
	{Name: "grequest_cancel_function", C: "int %s(void *, int)"},
	{Name: "datarep_extent_function", C: "int %s(ryk_datatype datatype, ryk_aint *extent, void *extra_state)"},
	{Name: "datarep_conversion_function",
		C: "int %s(void *userbuf, ryk_datatype datatype, int count, " + conversionArguments},
	{Name: "datarep_conversion_function_c",
		C: "int %s(void *userbuf, ryk_datatype datatype, ryk_count count, " + conversionArguments},
}
