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
