package spec

import "slices"

// Version and Subversion are MPI_VERSION and MPI_SUBVERSION. Programs choose their calls by them.
const (
	Version    = 4
	Subversion = 1
)

// Constant is a named value.
type Constant struct {
	Name  string // without the RYK_ prefix
	Value int
	Doc   string
}

// Constants is a group of constants of one type: a handle, or plain integers if Handle is empty.
type Constants struct {
	Title  string
	Handle string
	// Wide integers are file offsets.
	Wide bool
	List []Constant
}

// Groups holds the constants that MPI has in every language, with the values of the MPI 5.0 standard ABI.
var Groups = slices.Concat(predefinedHandles, integerConstants, []Constants{ErrorClasses})

var integerConstants = []Constants{
	{Title: "Ranks, tags and colors", List: []Constant{
		{Name: "ANY_SOURCE", Value: -1},
		{Name: "ANY_TAG", Value: -2},
		{Name: "PROC_NULL", Value: -3},
		{Name: "ROOT", Value: -4},
		{Name: "UNDEFINED", Value: -32766},
	}},
	{Title: "Split types", List: []Constant{
		{Name: "COMM_TYPE_SHARED", Value: 221},
		{Name: "COMM_TYPE_HW_UNGUIDED", Value: 222},
		{Name: "COMM_TYPE_HW_GUIDED", Value: 223},
		{Name: "COMM_TYPE_RESOURCE_GUIDED", Value: 224},
	}},
	{Title: "Thread levels", List: []Constant{
		{Name: "THREAD_SINGLE", Value: 0},
		{Name: "THREAD_FUNNELED", Value: 1024},
		{Name: "THREAD_SERIALIZED", Value: 2048},
		{Name: "THREAD_MULTIPLE", Value: 4096},
	}},
	{Title: "Lengths", List: []Constant{
		{Name: "MAX_ERROR_STRING", Value: 512},
		{Name: "MAX_PROCESSOR_NAME", Value: 256},
		{Name: "MAX_DATAREP_STRING", Value: 128},
		{Name: "MAX_INFO_KEY", Value: 256},
		{Name: "MAX_INFO_VAL", Value: 1024},
		{Name: "MAX_LIBRARY_VERSION_STRING", Value: 8192},
		{Name: "MAX_OBJECT_NAME", Value: 128},
		{Name: "MAX_PORT_NAME", Value: 1024},
		{Name: "BSEND_OVERHEAD", Value: 512},
		{Name: "MAX_STRINGTAG_LEN", Value: 1024},
		{Name: "MAX_PSET_NAME_LEN", Value: 1024},
	}},
	{Title: "Arrays", List: []Constant{
		{Name: "ORDER_C", Value: 12},
		{Name: "ORDER_FORTRAN", Value: 15},
		{Name: "DISTRIBUTE_NONE", Value: 16},
		{Name: "DISTRIBUTE_BLOCK", Value: 17},
		{Name: "DISTRIBUTE_CYCLIC", Value: 18},
		{Name: "DISTRIBUTE_DFLT_DARG", Value: 19},
		{Name: "TYPECLASS_INTEGER", Value: 192},
		{Name: "TYPECLASS_REAL", Value: 193},
		{Name: "TYPECLASS_COMPLEX", Value: 194},
	}},
	{Title: "Combiners", List: []Constant{
		{Name: "COMBINER_NAMED", Value: 101},
		{Name: "COMBINER_DUP", Value: 102},
		{Name: "COMBINER_CONTIGUOUS", Value: 103},
		{Name: "COMBINER_VECTOR", Value: 104},
		{Name: "COMBINER_HVECTOR", Value: 105},
		{Name: "COMBINER_INDEXED", Value: 106},
		{Name: "COMBINER_HINDEXED", Value: 107},
		{Name: "COMBINER_INDEXED_BLOCK", Value: 108},
		{Name: "COMBINER_HINDEXED_BLOCK", Value: 109},
		{Name: "COMBINER_STRUCT", Value: 110},
		{Name: "COMBINER_SUBARRAY", Value: 111},
		{Name: "COMBINER_DARRAY", Value: 112},
		{Name: "COMBINER_F90_REAL", Value: 113},
		{Name: "COMBINER_F90_COMPLEX", Value: 114},
		{Name: "COMBINER_F90_INTEGER", Value: 115},
		{Name: "COMBINER_RESIZED", Value: 116},
		{Name: "COMBINER_VALUE_INDEX", Value: 117},
	}},
	{Title: "Comparisons and topologies", List: []Constant{
		{Name: "IDENT", Value: 201},
		{Name: "CONGRUENT", Value: 202},
		{Name: "SIMILAR", Value: 203},
		{Name: "UNEQUAL", Value: 204},
		{Name: "CART", Value: 211},
		{Name: "GRAPH", Value: 212},
		{Name: "DIST_GRAPH", Value: 213},
	}},
	{Title: "Attribute keys", List: []Constant{
		{Name: "KEYVAL_INVALID", Value: 0},
		{Name: "TAG_UB", Value: 501},
		{Name: "IO", Value: 502},
		{Name: "HOST", Value: 503},
		{Name: "WTIME_IS_GLOBAL", Value: 504},
		{Name: "APPNUM", Value: 505},
		{Name: "LASTUSEDCODE", Value: 506},
		{Name: "UNIVERSE_SIZE", Value: 507},
	}},
	{Title: "File modes", List: []Constant{
		{Name: "MODE_APPEND", Value: 1},
		{Name: "MODE_CREATE", Value: 2},
		{Name: "MODE_DELETE_ON_CLOSE", Value: 4},
		{Name: "MODE_EXCL", Value: 8},
		{Name: "MODE_RDONLY", Value: 16},
		{Name: "MODE_RDWR", Value: 32},
		{Name: "MODE_SEQUENTIAL", Value: 64},
		{Name: "MODE_UNIQUE_OPEN", Value: 128},
		{Name: "MODE_WRONLY", Value: 256},
		{Name: "SEEK_CUR", Value: 401},
		{Name: "SEEK_END", Value: 402},
		{Name: "SEEK_SET", Value: 403},
	}},
	{Title: "Window assertions", List: []Constant{
		{Name: "MODE_NOCHECK", Value: 1024},
		{Name: "MODE_NOPRECEDE", Value: 2048},
		{Name: "MODE_NOPUT", Value: 4096},
		{Name: "MODE_NOSTORE", Value: 8192},
		{Name: "MODE_NOSUCCEED", Value: 16384},
	}},
	{Title: "Lock types", List: []Constant{
		{Name: "LOCK_EXCLUSIVE", Value: 301},
		{Name: "LOCK_SHARED", Value: 302},
	}},
	{Title: "Window flavors and memory models", List: []Constant{
		{Name: "WIN_FLAVOR_CREATE", Value: 311},
		{Name: "WIN_FLAVOR_ALLOCATE", Value: 312},
		{Name: "WIN_FLAVOR_DYNAMIC", Value: 313},
		{Name: "WIN_FLAVOR_SHARED", Value: 314},
		{Name: "WIN_UNIFIED", Value: 321},
		{Name: "WIN_SEPARATE", Value: 322},
	}},
	{Title: "Window attribute keys", List: []Constant{
		{Name: "WIN_BASE", Value: 601},
		{Name: "WIN_DISP_UNIT", Value: 602},
		{Name: "WIN_SIZE", Value: 603},
		{Name: "WIN_CREATE_FLAVOR", Value: 604},
		{Name: "WIN_MODEL", Value: 605},
	}},
	{Title: "File displacements", Wide: true, List: []Constant{
		{Name: "DISPLACEMENT_CURRENT", Value: -1},
	}},
	{Title: "Last error code", List: []Constant{
		{Name: "ERR_LASTCODE", Value: 16383},
	}},
}

// Unserved constants have standard names only, so that a program compiles if it mentions them.
// No call takes or gives one.
var Unserved = []Constants{
	{Title: "Combiners that the standard has dropped", List: []Constant{
		{Name: "COMBINER_HVECTOR_INTEGER", Value: 121},
		{Name: "COMBINER_HINDEXED_INTEGER", Value: 122},
		{Name: "COMBINER_STRUCT_INTEGER", Value: 123},
	}},
}
