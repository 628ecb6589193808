package wrapper

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

var (
	promotion   = regexp.MustCompile(`^-(fdefault-real-(8|10|16)|freal-4-real-\d+|r8)$`)
	fortranFile = regexp.MustCompile(`(?i)\.(f|for|f90|f95|f03|f08)$`)
	defaultReal = regexp.MustCompile(`(?im)^[^!\n]*?\b(MPI_(REAL|COMPLEX|2REAL))\b`)
)

// Promotions warns of default reals that are made wider than their datatype. mpif.h and the mpi module show the library no sizes.
func Promotions(args []string) (warnings []string) {
	flag := slices.IndexFunc(args, promotion.MatchString)
	for _, path := range args {
		if flag < 0 || !fortranFile.MatchString(path) {
			continue
		}
		source, _ := os.ReadFile(path)
		if use := defaultReal.FindSubmatch(source); use != nil {
			warnings = append(warnings, fmt.Sprintf("%s uses %s, which stays 4 bytes under %s; for default reals, pass MPI_REAL8 or its like", filepath.Base(path), use[1], args[flag]))
		}
	}
	return warnings
}
