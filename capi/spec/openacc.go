package spec

// Enum is one of OpenACC's enumerations: the type ryk_<Name>_t, with the members ryk_<Prefix>_<member>.
type Enum struct {
	Name   string
	Prefix string
	// Go names the type in package abi.
	Go string
	Constants
}

// Enums have GCC's values.
var Enums = []Enum{
	{Name: "acc_device", Prefix: "acc_device", Go: "DeviceType", Constants: accDeviceTypes},
	{Name: "acc_device_property", Prefix: "acc_property", Go: "Property", Constants: accProperties},
}

var accDeviceTypes = Constants{Title: "Device types", List: []Constant{
	{Name: "none", Value: 0},
	{Name: "default", Value: 1},
	{Name: "host", Value: 2},
	{Name: "not_host", Value: 4},
	{Name: "nvidia", Value: 5},
	{Name: "radeon", Value: 8},
}}

var accProperties = Constants{Title: "Device properties", List: []Constant{
	{Name: "memory", Value: 1},
	{Name: "free_memory", Value: 2},
	{Name: "shared_memory_support", Value: 3},
	{Name: "name", Value: 0x10001},
	{Name: "vendor", Value: 0x10002},
	{Name: "driver", Value: 0x10003},
}}

var (
	deviceType = value(accEnum("ryk_acc_device_t", "abi.DeviceType"))
	property   = value(accEnum("ryk_acc_device_property_t", "abi.Property"))
	devicePtr  = &Kind{C: "void *%s", Go: "abi.Addr", Fortran: "type(c_ptr), intent(in) :: %s"}
)

func accEnum(c, goType string) element {
	return element{c: c, goValue: goType, scalar: "int", fortran: whole.fortran}
}
