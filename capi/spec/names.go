package spec

import "strings"

// Camel turns comm_rank or COMM_RANK into CommRank.
func Camel(name string) string {
	words := strings.Split(strings.ToLower(name), "_")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// StandardName turns ryk_comm into MPI_Comm, and RYK_SUM into MPI_SUM.
func StandardName(name string) string {
	if name == "ryk_token" {
		return Extension.Name("token")
	}
	return Standard.Name(name[len("ryk_"):])
}

// Name is a call's standard name, such as MPI_Comm_rank for comm_rank.
func (p Prefix) Name(call string) string { return string(p) + strings.ToUpper(call[:1]) + call[1:] }
