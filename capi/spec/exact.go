package spec

var (
	double     = element{c: "double", goCell: "float64", fortran: "real(c_double)"}
	doubles    = many(double, "in")
	roundedSum = param("result", one(double, "out"))
)

var exactCalls = []Call{
	{
		Name: "sum_exact", Params: args(param("x", doubles), count, roundedSum, comm), Collective: true,
		Doc: "Gives every rank the sum of all ranks' x, rounded once, so the same for any number of ranks. " +
			"Counts may differ, and be 0.",
	},
	{
		Name: "dot_exact", Params: args(param("x", doubles), param("y", doubles), count, roundedSum, comm),
		Collective: true,
		Doc:        "Gives every rank the sum of x[i]*y[i] over all ranks, rounded once. Counts may differ, and be 0.",
	},
}
