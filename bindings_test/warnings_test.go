package bindings_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompilersWarnOfABufferThatContradictsItsDatatype(t *testing.T) {
	const source = "programs/mpi/typed.c"
	text, err := os.ReadFile(source)
	require.NoError(t, err)
	var marked []string
	for i, line := range strings.Split(string(text), "\n") {
		if strings.HasSuffix(line, "// warns") {
			marked = append(marked, strconv.Itoa(i+1))
		}
	}
	warning := regexp.MustCompile(`typed\.c:(\d+):\d+: warning: .*` +
		`(ryk_datatype_is_for_|doesn't match specified 'mpi' type tag)`)
	for _, compiler := range []string{"gcc", "clang"} {
		mpicc := command{"RYK_CC=" + compiler, wrapper("mpicc")}
		for _, standard := range []string{"-std=c99", "-std=gnu17"} {
			ranks(1, compiled(t, mpicc.with(strict...), "typed.c", standard, "-pedantic")).succeeds(t)
			r := mpicc.with(standard, "-fsyntax-only", "-DMISTAKES", source).run(t)
			var warned []string
			for _, match := range warning.FindAllStringSubmatch(r.stderr, -1) {
				warned = append(warned, match[1])
			}
			assert.Equal(t, marked, warned, r.stderr)
			assert.Zero(t, r.status)
		}
		mpicc.with(strict...).with("-fsyntax-only", "-DMISTAKES", "-DRYK_NO_TYPE_CHECKS", source).succeeds(t)
	}
}
