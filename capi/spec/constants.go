package spec

// ErrorClasses are the codes that calls return. Each Doc is the text that ryk_error_string gives.
var ErrorClasses = Constants{Title: "Error classes", List: []Constant{
	{"SUCCESS", 0, "no error"},
	{"ERR_BUFFER", 1, "invalid buffer"},
	{"ERR_COUNT", 2, "invalid count"},
	{"ERR_TYPE", 3, "invalid datatype"},
	{"ERR_TAG", 4, "invalid tag"},
	{"ERR_COMM", 5, "invalid communicator"},
	{"ERR_RANK", 6, "invalid rank"},
	{"ERR_REQUEST", 7, "invalid request"},
	{"ERR_ROOT", 8, "invalid root"},
	{"ERR_OP", 10, "invalid operation"},
	{"ERR_ARG", 13, "invalid argument"},
	{"ERR_TRUNCATE", 15, "message truncated"},
	{"ERR_OTHER", 16, "error of no other class"},
	{"ERR_INTERN", 17, "fault inside the library"},
	{"ERR_IN_STATUS", 19, "the error codes are in the statuses"},
	{"ERR_INFO", 34, "invalid info"},
	{"ERR_NO_MEM", 39, "out of memory"},
	{"ERR_NOT_SAME", 40, "ranks disagree in a collective call"},
	{"ERR_ERRHANDLER", 61, "invalid error handler"},
}}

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
	}},
	{Title: "Operations", Handle: "op", List: []Constant{
		{Name: "OP_NULL", Value: 0x20}, {Name: "SUM", Value: 0x21}, {Name: "MIN", Value: 0x22},
		{Name: "MAX", Value: 0x23}, {Name: "PROD", Value: 0x24}, {Name: "BAND", Value: 0x28},
		{Name: "BOR", Value: 0x29}, {Name: "BXOR", Value: 0x2a}, {Name: "LAND", Value: 0x30},
		{Name: "LOR", Value: 0x31}, {Name: "LXOR", Value: 0x32}, {Name: "MINLOC", Value: 0x38},
		{Name: "MAXLOC", Value: 0x39}, {Name: "REPLACE", Value: 0x3c}, {Name: "NO_OP", Value: 0x3d},
	}},
	{Title: "Requests", Handle: "request", List: []Constant{{Name: "REQUEST_NULL", Value: 0x180}}},
	{Title: "Info", Handle: "info", List: []Constant{{Name: "INFO_NULL", Value: 0x130}}},
	{Title: "Error handlers", Handle: "errhandler", List: []Constant{
		{Name: "ERRHANDLER_NULL", Value: 0x140}, {Name: "ERRORS_ARE_FATAL", Value: 0x141}, {Name: "ERRORS_ABORT", Value: 0x142},
		{Name: "ERRORS_RETURN", Value: 0x143},
	}},
	{Title: "Ranks, tags and colors", List: []Constant{
		{Name: "ANY_SOURCE", Value: -1}, {Name: "ANY_TAG", Value: -2}, {Name: "PROC_NULL", Value: -3},
		{Name: "UNDEFINED", Value: -32766}, {Name: "COMM_TYPE_SHARED", Value: 221},
	}},
	{Title: "Thread levels", List: []Constant{
		{Name: "THREAD_SINGLE", Value: 0}, {Name: "THREAD_FUNNELED", Value: 1024},
		{Name: "THREAD_SERIALIZED", Value: 2048}, {Name: "THREAD_MULTIPLE", Value: 4096},
	}},
	{Title: "Text lengths", List: []Constant{
		{Name: "MAX_ERROR_STRING", Value: 512}, {Name: "MAX_PROCESSOR_NAME", Value: 256},
	}},
	ErrorClasses,
}
