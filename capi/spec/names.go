package spec

import "strings"

// Prefix starts a call's standard name.
type Prefix string

const (
	// Standard calls are MPI's.
	Standard Prefix = "MPI_"
	// Extension calls are ours, and also have a name in the manner of MPI's extensions.
	Extension Prefix = "MPIX_"
	// Own calls have only their ryk_ name.
	Own Prefix = ""
)

// Name is a call's standard name, such as MPI_Comm_rank for comm_rank.
func (p Prefix) Name(call string) string { return string(p) + capitalized(call) }

// StandardName turns ryk_comm into MPI_Comm, and RYK_SUM into MPI_SUM.
func StandardName(name string) string {
	if name == "ryk_token" {
		return Extension.Name("token")
	}
	return Standard.Name(name[len("ryk_"):])
}

// Camel turns comm_rank or COMM_RANK into CommRank.
func Camel(name string) string {
	words := strings.Split(strings.ToLower(name), "_")
	for i, word := range words {
		words[i] = capitalized(word)
	}
	return strings.Join(words, "")
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
