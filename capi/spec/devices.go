package spec

import "slices"

var (
	placement = param("placement", placementOut)
	devType   = param("dev_type", deviceType)
	devNum    = param("dev_num", integer)
	bytes     = param("bytes", size)
)

var bindingCalls = []Call{
	{Name: "bind", Params: args(comm, placement), Collective: true,
		Doc: "Gathers host ids, gives each rank its GPU and hides the others. A rank that is already " +
			"bound keeps its GPU. placement may be NULL."},
	{Name: "bind_early", Params: args(placement),
		Doc: "Binds this rank from its launcher's variables, before any init, and waits for no other " +
			"rank. placement may be NULL."},
	{Name: "set_option", Params: args(param("name", textIn), param("value", textIn)),
		Doc: "Gives a setting such as RYK_SELECT a value that overrides the environment. Call it before " +
			"the call that uses the setting."},
	{Name: "check_contexts", Params: args(out("strays")),
		Doc: "Warns of each GPU, other than its own, on which this rank holds a context, and counts them. " +
			"ryk_finalize does it too."},
}

// besideCalls take the program's own communicator: a C handle of any ABI as an integer, or a Fortran integer.
var besideCalls = slices.Concat(
	fromMPI("comm_from_mpi", newcomm, "Gives a communicator with the ranks of one of the program's own "+
		"MPI, and its own messages. It needs no ryk_init."),
	fromMPI("bind_mpi", placement, "Is ryk_bind on a communicator of the program's own MPI. It needs no ryk_init."),
)

func fromMPI(name string, result Param, doc string) []Call {
	const theirs = "mpi_comm"
	method := Camel(name)
	return []Call{
		{Name: name, Params: args(param(theirs, ForeignHandle), result), Only: InC, Collective: true,
			Go: method + "(false, $*)", Doc: doc},
		{Name: name, Params: args(in(theirs), result), Only: InFortran, Collective: true, Go: method + "(true, $*)",
			Doc: doc},
		{Name: name + "_fint", Params: args(in(theirs), result), Only: InC, Collective: true, Go: method + "(true, $*)",
			Doc: "Is ryk_" + name + " for a Fortran integer."},
	}
}

var deviceCalls = []Call{
	{Name: "bound_gpus", Params: args(in("max_gpus"), listOut("devices"), listOut("gpus"), out("count")),
		Doc: "Counts a bound rank's GPUs, and lists the first max_gpus: their numbers in this process, " +
			"and in nvidia-smi."},
	{Name: "acc_get_num_devices", Params: args(devType), Result: integer, Cached: true,
		Doc: "Returns how many devices of a type this rank sees. It makes no context."},
	{Name: "acc_get_device_type", Result: deviceType, Cached: true, Doc: "Returns the type of the device in use."},
	{Name: "acc_get_device_num", Params: args(devType), Result: integer, Cached: true,
		Doc: "Returns the number of the chosen device of a type, from 0, or -1 if there is none."},
	{Name: "acc_set_device_type", Params: args(devType), Doc: "Chooses between the GPU and the host."},
	{Name: "acc_set_device_num", Params: args(devNum, devType),
		Doc: "Chooses a device, from 0. A negative number means the default."},
	{Name: "acc_get_property", Params: args(devNum, devType, param("property", property)), Result: size,
		Doc: "Returns a numeric property of a device, or 0 if it has none such."},
	{Name: "acc_get_property_string", Params: args(devNum, devType, param("property", property)), Result: TextResult,
		Doc: "Returns a text property of a device, or NULL if it has none such."},
	{Name: "acc_init", Params: args(devType), Doc: "Makes one context, on this rank's own GPU. It may be repeated."},
	{Name: "acc_init_device", Params: args(devNum, devType), Doc: "Chooses a device and makes its context."},
	{Name: "acc_shutdown", Params: args(devType), Doc: "Releases the contexts that the library made."},
	{Name: "acc_shutdown_device", Params: args(devNum, devType),
		Doc: "Releases the context that the library made on one device."},
	{Name: "acc_malloc", Params: args(bytes), Result: devicePtr,
		Doc: "Returns memory on the device in use, or NULL if there is not enough."},
	{Name: "acc_free", Params: args(param("data_dev", devicePtr)), Doc: "Frees memory from ryk_acc_malloc."},
	{Name: "acc_memcpy_to_device", Params: toDevice, Doc: "Copies from the host to the device."},
	{Name: "acc_memcpy_from_device", Params: fromDevice, Doc: "Copies from the device to the host."},
	{Name: "acc_memcpy_device", Params: onDevice, Doc: "Copies within the device."},
	{Name: "acc_memcpy_to_device_async", Params: append(toDevice, async), Doc: asyncDoc},
	{Name: "acc_memcpy_from_device_async", Params: append(fromDevice, async), Doc: asyncDoc},
	{Name: "acc_memcpy_device_async", Params: append(onDevice, async), Doc: asyncDoc},
}

var (
	toDevice   = args(param("data_dev_dest", devicePtr), param("data_host_src", bufferIn), bytes)
	fromDevice = args(param("data_host_dest", bufferOut), param("data_dev_src", devicePtr), bytes)
	onDevice   = args(param("data_dev_dest", devicePtr), param("data_dev_src", devicePtr), bytes)
	async      = param("async_arg", integer)
)

const asyncDoc = "Copies after the work already on an async queue. The copy is complete on return."

var bindingSections = []Section{
	{Title: "Binding", Owner: Process, Prefix: Own, Calls: bindingCalls},
	{Title: "Beside the program's own MPI", Owner: Process, Prefix: Own, Calls: besideCalls},
}

var supportCalls = []Call{
	{Name: "query_cuda_support", Result: integer,
		Doc: "Returns 1 if calls take buffers in GPU memory, and otherwise 0."},
}

var deviceSections = []Section{
	{Title: "Device buffers", Owner: Process, Prefix: Extension, Calls: supportCalls},
	{Title: "Devices", Owner: Devices, Prefix: Own, Calls: deviceCalls},
}
