package bindings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// memoryChecks runs clean programs in both languages, and gives a way to run the C one with mistakes.
func memoryChecks(t *testing.T, tool command, flags ...string) (mistake func(scenario string) string) {
	flags = append(pkgConfig(t), flags...)
	inC := compiled(t, command{"gcc"}.with(strict...), "../checked.c", flags...)
	flags = append(flags, "-fopenacc", "-foffload=disable")
	inFortran := compiled(t, command{"gfortran"}, "../../../examples/fortran/heat.f90", flags...)
	for _, clean := range []command{
		ranks(2, tool...).with(inC, "clean", t.TempDir()+"/file"),
		ranks(1, tool...).with(inFortran, "31", "10"),
	} {
		r := clean.run(t)
		assert.Zero(t, r.status, clean)
		assert.Empty(t, r.stderr, clean)
		assert.NotEmpty(t, r.stdout, clean)
	}
	return func(scenario string) string {
		r := tool.with(inC, scenario).run(t)
		assert.NotZero(t, r.status, scenario)
		return r.stderr
	}
}

func TestValgrindSeesOnlyTheProgramsMistakes(t *testing.T) {
	mistake := memoryChecks(t, command{"valgrind", "-q", "--leak-check=full", "--error-exitcode=9"})
	report := mistake("overrun,short-buffer,leak")
	assert.Regexp(t, `Invalid write of size 4\n.* main \(checked\.c`, report)
	assert.Regexp(t, `(?s)Invalid write of size \d+\n[^\n]*memmove.*block of size 32 alloc'd`, report)
	assert.Contains(t, report, "32 bytes in 1 blocks are definitely lost")
}

func TestAddressSanitizerSeesOnlyTheProgramsMistakes(t *testing.T) {
	mistake := memoryChecks(t, nil, "-fsanitize=address")
	assert.Regexp(t, `(?s)heap-buffer-overflow.*#0 \S+ in main \S+checked\.c`, mistake("overrun"))
	assert.Regexp(t, `(?s)SEGV on unknown address.*#0 \S+ in main \S+checked\.c`, mistake("crash"))
	assert.Contains(t, mistake("leak"), "Direct leak of 32 byte(s) in 1 object(s)")
}
