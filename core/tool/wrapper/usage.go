package wrapper

import (
	"fmt"
	"strings"

	"rankyoke/core/base/config"
)

const usage = `Usage: %[1]s [FLAGS] FILE...

Runs the %[2]s compiler, and adds what finds Rankyoke's headers and libraries. The compiler is
%[3]s, unless one of these variables names another, with any flags: %[4]s.
Every flag that is not listed here goes to the compiler, --help and --version too.

Flags:
  -show -showme -link-info   print the command, and do not run it
  -compile-info              the same, without what links
  -showme:compile            print the flags that compiling needs
  -showme:link               print the flags that linking needs
  -showme:incdirs            print the folders of the headers
  -showme:libdirs            print the folders of the libraries
  -showme:libs               print the names of the libraries
  -showme:command            print the compiler
  -showme:version            print Rankyoke's version
  -showme:help               print this text
  -%[5]s=COMPILER              use this compiler
`

// Usage is a wrapper's help. It is asked for with -showme:help, since build systems want the compiler's --help.
func Usage(language *config.Compiler) string {
	name := map[*config.Compiler]string{c: "mpicc", cxx: "mpicxx", fortran: "mpifort"}[language]
	flag := strings.ToLower(strings.TrimPrefix(language.Variables[0], "RYK_"))
	variables := strings.Join(language.Variables, ", ")
	return fmt.Sprintf(usage, name, language.Language, language.Default, variables, flag)
}
