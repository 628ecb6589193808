package spec

// DeviceTypes and Properties have GCC's values.
var (
	DeviceTypes = Constants{Title: "Device types", List: []Constant{
		{Name: "none", Value: 0}, {Name: "default", Value: 1}, {Name: "host", Value: 2},
		{Name: "not_host", Value: 4}, {Name: "nvidia", Value: 5}, {Name: "radeon", Value: 8},
	}}
	Properties = Constants{Title: "Device properties", List: []Constant{
		{Name: "memory", Value: 1}, {Name: "free_memory", Value: 2}, {Name: "shared_memory_support", Value: 3},
		{Name: "name", Value: 0x10001}, {Name: "vendor", Value: 0x10002}, {Name: "driver", Value: 0x10003},
	}}
)

// Enums are OpenACC's enumerations: type ryk_<Name>_t, with members ryk_<Name or Prefix>_<member>.
var Enums = []struct {
	Name, Prefix, Go string
	Constants
}{
	{"acc_device", "acc_device", "DeviceType", DeviceTypes},
	{"acc_device_property", "acc_property", "Property", Properties},
}

// Groups holds the constants that MPI has too, with the values of the MPI 5.0 standard ABI.
var Groups = []Constants{
	{Title: "Communicators", Handle: "comm", List: []Constant{
		{Name: "COMM_NULL", Value: 0x100}, {Name: "COMM_WORLD", Value: 0x101}, {Name: "COMM_SELF", Value: 0x102},
	}},
	{Title: "Datatypes", Handle: "datatype", List: []Constant{
		{Name: "DATATYPE_NULL", Value: 0x200}, {Name: "AINT", Value: 0x201}, {Name: "COUNT", Value: 0x202},
		{Name: "OFFSET", Value: 0x203}, {Name: "PACKED", Value: 0x207}, {Name: "SHORT", Value: 0x208},
		{Name: "INT", Value: 0x209}, {Name: "LONG", Value: 0x20a}, {Name: "LONG_LONG", Value: 0x20b},
		{Name: "UNSIGNED_SHORT", Value: 0x20c}, {Name: "UNSIGNED", Value: 0x20d}, {Name: "UNSIGNED_LONG", Value: 0x20e},
		{Name: "UNSIGNED_LONG_LONG", Value: 0x20f}, {Name: "FLOAT", Value: 0x210}, {Name: "C_FLOAT_COMPLEX", Value: 0x212},
		{Name: "CXX_FLOAT_COMPLEX", Value: 0x213}, {Name: "DOUBLE", Value: 0x214}, {Name: "C_DOUBLE_COMPLEX", Value: 0x216},
		{Name: "CXX_DOUBLE_COMPLEX", Value: 0x217}, {Name: "LOGICAL", Value: 0x218}, {Name: "INTEGER", Value: 0x219},
		{Name: "REAL", Value: 0x21a}, {Name: "COMPLEX", Value: 0x21b}, {Name: "DOUBLE_PRECISION", Value: 0x21c},
		{Name: "DOUBLE_COMPLEX", Value: 0x21d}, {Name: "CHARACTER", Value: 0x21e}, {Name: "LONG_DOUBLE", Value: 0x220},
		{Name: "C_LONG_DOUBLE_COMPLEX", Value: 0x224}, {Name: "CXX_LONG_DOUBLE_COMPLEX", Value: 0x225}, {Name: "FLOAT_INT", Value: 0x228},
		{Name: "DOUBLE_INT", Value: 0x229}, {Name: "LONG_INT", Value: 0x22a}, {Name: "2INT", Value: 0x22b},
		{Name: "SHORT_INT", Value: 0x22c}, {Name: "LONG_DOUBLE_INT", Value: 0x22d}, {Name: "2REAL", Value: 0x230},
		{Name: "2DOUBLE_PRECISION", Value: 0x231}, {Name: "2INTEGER", Value: 0x232}, {Name: "C_BOOL", Value: 0x238},
		{Name: "CXX_BOOL", Value: 0x239}, {Name: "WCHAR", Value: 0x23c}, {Name: "INT8_T", Value: 0x240},
		{Name: "UINT8_T", Value: 0x241}, {Name: "CHAR", Value: 0x243}, {Name: "SIGNED_CHAR", Value: 0x244},
		{Name: "UNSIGNED_CHAR", Value: 0x245}, {Name: "BYTE", Value: 0x247}, {Name: "INT16_T", Value: 0x248},
		{Name: "UINT16_T", Value: 0x249}, {Name: "INT32_T", Value: 0x250}, {Name: "UINT32_T", Value: 0x251},
		{Name: "INT64_T", Value: 0x258}, {Name: "UINT64_T", Value: 0x259}, {Name: "LOGICAL1", Value: 0x2c0},
		{Name: "INTEGER1", Value: 0x2c1}, {Name: "LOGICAL2", Value: 0x2c8}, {Name: "INTEGER2", Value: 0x2c9},
		{Name: "REAL2", Value: 0x2ca}, {Name: "LOGICAL4", Value: 0x2d0}, {Name: "INTEGER4", Value: 0x2d1},
		{Name: "REAL4", Value: 0x2d2}, {Name: "COMPLEX4", Value: 0x2d3}, {Name: "LOGICAL8", Value: 0x2d8},
		{Name: "INTEGER8", Value: 0x2d9}, {Name: "REAL8", Value: 0x2da}, {Name: "COMPLEX8", Value: 0x2db},
		{Name: "LOGICAL16", Value: 0x2e0}, {Name: "INTEGER16", Value: 0x2e1}, {Name: "REAL16", Value: 0x2e2},
		{Name: "COMPLEX16", Value: 0x2e3}, {Name: "COMPLEX32", Value: 0x2eb},
		{Name: "LONG_LONG_INT", Value: 0x20b}, {Name: "C_COMPLEX", Value: 0x212},
		// The standard has dropped these two, and leaves their values free.
		{Name: "LB", Value: 0x204}, {Name: "UB", Value: 0x205},
	}},
	{Title: "Operations", Handle: "op", List: []Constant{
		{Name: "OP_NULL", Value: 0x20}, {Name: "SUM", Value: 0x21}, {Name: "MIN", Value: 0x22},
		{Name: "MAX", Value: 0x23}, {Name: "PROD", Value: 0x24}, {Name: "BAND", Value: 0x28},
		{Name: "BOR", Value: 0x29}, {Name: "BXOR", Value: 0x2a}, {Name: "LAND", Value: 0x30},
		{Name: "LOR", Value: 0x31}, {Name: "LXOR", Value: 0x32}, {Name: "MINLOC", Value: 0x38},
		{Name: "MAXLOC", Value: 0x39}, {Name: "REPLACE", Value: 0x3c}, {Name: "NO_OP", Value: 0x3d},
	}},
	{Title: "Requests", Handle: "request", List: []Constant{{Name: "REQUEST_NULL", Value: 0x180}}},
	{Title: "Info", Handle: "info", List: []Constant{{Name: "INFO_NULL", Value: 0x130}, {Name: "INFO_ENV", Value: 0x131}}},
	{Title: "Groups", Handle: "group", List: []Constant{{Name: "GROUP_NULL", Value: 0x108}, {Name: "GROUP_EMPTY", Value: 0x109}}},
	{Title: "Files", Handle: "file", List: []Constant{{Name: "FILE_NULL", Value: 0x118}}},
	{Title: "Windows", Handle: "win", List: []Constant{{Name: "WIN_NULL", Value: 0x110}}},
	{Title: "Sessions", Handle: "session", List: []Constant{{Name: "SESSION_NULL", Value: 0x120}}},
	{Title: "Matched messages", Handle: "message", List: []Constant{{Name: "MESSAGE_NULL", Value: 0x128}, {Name: "MESSAGE_NO_PROC", Value: 0x129}}},
	{Title: "Error handlers", Handle: "errhandler", List: []Constant{
		{Name: "ERRHANDLER_NULL", Value: 0x140}, {Name: "ERRORS_ARE_FATAL", Value: 0x141}, {Name: "ERRORS_ABORT", Value: 0x142},
		{Name: "ERRORS_RETURN", Value: 0x143},
	}},
	{Title: "Ranks, tags and colors", List: []Constant{
		{Name: "ANY_SOURCE", Value: -1}, {Name: "ANY_TAG", Value: -2}, {Name: "PROC_NULL", Value: -3},
		{Name: "ROOT", Value: -4}, {Name: "UNDEFINED", Value: -32766},
	}},
	{Title: "Split types", List: []Constant{
		{Name: "COMM_TYPE_SHARED", Value: 221}, {Name: "COMM_TYPE_HW_UNGUIDED", Value: 222},
		{Name: "COMM_TYPE_HW_GUIDED", Value: 223}, {Name: "COMM_TYPE_RESOURCE_GUIDED", Value: 224},
	}},
	{Title: "Thread levels", List: []Constant{
		{Name: "THREAD_SINGLE", Value: 0}, {Name: "THREAD_FUNNELED", Value: 1024},
		{Name: "THREAD_SERIALIZED", Value: 2048}, {Name: "THREAD_MULTIPLE", Value: 4096},
	}},
	{Title: "Lengths", List: []Constant{
		{Name: "MAX_ERROR_STRING", Value: 512}, {Name: "MAX_PROCESSOR_NAME", Value: 256}, {Name: "MAX_DATAREP_STRING", Value: 128},
		{Name: "MAX_INFO_KEY", Value: 256}, {Name: "MAX_INFO_VAL", Value: 1024}, {Name: "MAX_LIBRARY_VERSION_STRING", Value: 8192},
		{Name: "MAX_OBJECT_NAME", Value: 128}, {Name: "MAX_PORT_NAME", Value: 1024}, {Name: "BSEND_OVERHEAD", Value: 512},
		{Name: "MAX_STRINGTAG_LEN", Value: 1024}, {Name: "MAX_PSET_NAME_LEN", Value: 1024},
	}},
	{Title: "Arrays", List: []Constant{
		{Name: "ORDER_C", Value: 12}, {Name: "ORDER_FORTRAN", Value: 15}, {Name: "DISTRIBUTE_NONE", Value: 16},
		{Name: "DISTRIBUTE_BLOCK", Value: 17}, {Name: "DISTRIBUTE_CYCLIC", Value: 18}, {Name: "DISTRIBUTE_DFLT_DARG", Value: 19},
		{Name: "TYPECLASS_INTEGER", Value: 192}, {Name: "TYPECLASS_REAL", Value: 193}, {Name: "TYPECLASS_COMPLEX", Value: 194},
	}},
	{Title: "Combiners", List: []Constant{
		{Name: "COMBINER_NAMED", Value: 101}, {Name: "COMBINER_DUP", Value: 102}, {Name: "COMBINER_CONTIGUOUS", Value: 103},
		{Name: "COMBINER_VECTOR", Value: 104}, {Name: "COMBINER_HVECTOR", Value: 105}, {Name: "COMBINER_INDEXED", Value: 106},
		{Name: "COMBINER_HINDEXED", Value: 107}, {Name: "COMBINER_INDEXED_BLOCK", Value: 108}, {Name: "COMBINER_HINDEXED_BLOCK", Value: 109},
		{Name: "COMBINER_STRUCT", Value: 110}, {Name: "COMBINER_SUBARRAY", Value: 111}, {Name: "COMBINER_DARRAY", Value: 112},
		{Name: "COMBINER_F90_REAL", Value: 113}, {Name: "COMBINER_F90_COMPLEX", Value: 114}, {Name: "COMBINER_F90_INTEGER", Value: 115},
		{Name: "COMBINER_RESIZED", Value: 116}, {Name: "COMBINER_VALUE_INDEX", Value: 117},
	}},
	{Title: "Comparisons and topologies", List: []Constant{
		{Name: "IDENT", Value: 201}, {Name: "CONGRUENT", Value: 202}, {Name: "SIMILAR", Value: 203},
		{Name: "UNEQUAL", Value: 204}, {Name: "CART", Value: 211}, {Name: "GRAPH", Value: 212},
		{Name: "DIST_GRAPH", Value: 213},
	}},
	{Title: "Attribute keys", List: []Constant{
		{Name: "KEYVAL_INVALID", Value: 0}, {Name: "TAG_UB", Value: 501}, {Name: "IO", Value: 502},
		{Name: "HOST", Value: 503}, {Name: "WTIME_IS_GLOBAL", Value: 504}, {Name: "APPNUM", Value: 505},
		{Name: "LASTUSEDCODE", Value: 506}, {Name: "UNIVERSE_SIZE", Value: 507},
	}},
	{Title: "File modes", List: []Constant{
		{Name: "MODE_APPEND", Value: 1}, {Name: "MODE_CREATE", Value: 2}, {Name: "MODE_DELETE_ON_CLOSE", Value: 4},
		{Name: "MODE_EXCL", Value: 8}, {Name: "MODE_RDONLY", Value: 16}, {Name: "MODE_RDWR", Value: 32},
		{Name: "MODE_SEQUENTIAL", Value: 64}, {Name: "MODE_UNIQUE_OPEN", Value: 128}, {Name: "MODE_WRONLY", Value: 256},
		{Name: "SEEK_CUR", Value: 401}, {Name: "SEEK_END", Value: 402}, {Name: "SEEK_SET", Value: 403},
	}},
	{Title: "Window assertions", List: []Constant{
		{Name: "MODE_NOCHECK", Value: 1024}, {Name: "MODE_NOPRECEDE", Value: 2048}, {Name: "MODE_NOPUT", Value: 4096},
		{Name: "MODE_NOSTORE", Value: 8192}, {Name: "MODE_NOSUCCEED", Value: 16384},
	}},
	{Title: "Lock types", List: []Constant{{Name: "LOCK_EXCLUSIVE", Value: 301}, {Name: "LOCK_SHARED", Value: 302}}},
	{Title: "Window flavors and memory models", List: []Constant{
		{Name: "WIN_FLAVOR_CREATE", Value: 311}, {Name: "WIN_FLAVOR_ALLOCATE", Value: 312},
		{Name: "WIN_FLAVOR_DYNAMIC", Value: 313}, {Name: "WIN_FLAVOR_SHARED", Value: 314},
		{Name: "WIN_UNIFIED", Value: 321}, {Name: "WIN_SEPARATE", Value: 322},
	}},
	{Title: "Window attribute keys", List: []Constant{
		{Name: "WIN_BASE", Value: 601}, {Name: "WIN_DISP_UNIT", Value: 602}, {Name: "WIN_SIZE", Value: 603},
		{Name: "WIN_CREATE_FLAVOR", Value: 604}, {Name: "WIN_MODEL", Value: 605},
	}},
	{Title: "File displacements", Wide: true, List: []Constant{{Name: "DISPLACEMENT_CURRENT", Value: -1}}},
	{Title: "Last error code", List: []Constant{
		{Name: "ERR_LASTCODE", Value: 16383},
	}},
	ErrorClasses,
}

// Addresses are the pointer constants.
var Addresses = []Address{
	{"BOTTOM", "void *", 0}, {"IN_PLACE", "void *", 1}, {"STATUS_IGNORE", "ryk_status *", 0}, {"STATUSES_IGNORE", "ryk_status *", 0},
	{"UNWEIGHTED", "int *", 10}, {"WEIGHTS_EMPTY", "int *", 11},
	{"COMM_NULL_COPY_FN", "ryk_comm_copy_attr_function *", 0}, {"COMM_DUP_FN", "ryk_comm_copy_attr_function *", 1},
	{"COMM_NULL_DELETE_FN", "ryk_comm_delete_attr_function *", 0},
	{"TYPE_NULL_COPY_FN", "ryk_type_copy_attr_function *", 0}, {"TYPE_DUP_FN", "ryk_type_copy_attr_function *", 1},
	{"TYPE_NULL_DELETE_FN", "ryk_type_delete_attr_function *", 0},
	{"NULL_COPY_FN", "ryk_copy_function *", 0}, {"DUP_FN", "ryk_copy_function *", 1}, {"NULL_DELETE_FN", "ryk_delete_function *", 0},
	{"WIN_NULL_COPY_FN", "ryk_win_copy_attr_function *", 0}, {"WIN_DUP_FN", "ryk_win_copy_attr_function *", 1},
	{"WIN_NULL_DELETE_FN", "ryk_win_delete_attr_function *", 0},
	{"CONVERSION_FN_NULL", "ryk_datarep_conversion_function *", 0},
	{"CONVERSION_FN_NULL_C", "ryk_datarep_conversion_function_c *", 0},
	{"BUFFER_AUTOMATIC", "void *", 2},
	{"ARGV_NULL", "char **", 0}, {"ARGVS_NULL", "char ***", 0}, {"ERRCODES_IGNORE", "int *", 0},
}

const (
	copyArguments       = "int keyval, void *extra_state, void *attribute_val_in, void *attribute_val_out, int *flag)"
	deleteArguments     = "int keyval, void *attribute_val, void *extra_state)"
	conversionArguments = "void *filebuf, ryk_offset position, void *extra_state)"
)

// Callbacks are the function types.
var Callbacks = []Callback{
	{"user_function", "void %s(void *invec, void *inoutvec, int *len, ryk_datatype *datatype)"},
	{"comm_copy_attr_function", "int %s(ryk_comm comm, " + copyArguments},
	{"comm_delete_attr_function", "int %s(ryk_comm comm, " + deleteArguments},
	{"type_copy_attr_function", "int %s(ryk_datatype datatype, " + copyArguments},
	{"type_delete_attr_function", "int %s(ryk_datatype datatype, " + deleteArguments},
	{"copy_function", "int %s(ryk_comm comm, " + copyArguments},
	{"delete_function", "int %s(ryk_comm comm, " + deleteArguments},
	{"comm_errhandler_function", "void %s(ryk_comm *comm, int *error_code, ...)"},
	{"file_errhandler_function", "void %s(ryk_file *file, int *error_code, ...)"},
	{"win_errhandler_function", "void %s(ryk_win *win, int *error_code, ...)"},
	{"session_errhandler_function", "void %s(ryk_session *session, int *error_code, ...)"},
	{"user_function_c", "void %s(void *invec, void *inoutvec, ryk_count *len, ryk_datatype *datatype)"},
	{"win_copy_attr_function", "int %s(ryk_win, int, void *, void *, void *, int *)"},
	{"win_delete_attr_function", "int %s(ryk_win, int, void *, void *)"},
	{"grequest_query_function", "int %s(void *, ryk_status *)"},
	{"grequest_free_function", "int %s(void *)"},
	{"grequest_cancel_function", "int %s(void *, int)"},
	{"datarep_extent_function", "int %s(ryk_datatype datatype, ryk_aint *extent, void *extra_state)"},
	{"datarep_conversion_function", "int %s(void *userbuf, ryk_datatype datatype, int count, " + conversionArguments},
	{"datarep_conversion_function_c", "int %s(void *userbuf, ryk_datatype datatype, ryk_count count, " + conversionArguments},
}

// Version and Subversion are MPI_VERSION and MPI_SUBVERSION. Programs choose their calls by them, and ours are those of 3.1.
const Version, Subversion = 3, 1

// Unserved constants have standard names only, so that a program compiles if it mentions them. No call takes or gives one.
var Unserved = []Constants{
	{Title: "Combiners that the standard has dropped", List: []Constant{
		{Name: "COMBINER_HVECTOR_INTEGER", Value: 121}, {Name: "COMBINER_HINDEXED_INTEGER", Value: 122}, {Name: "COMBINER_STRUCT_INTEGER", Value: 123},
	}},
}
