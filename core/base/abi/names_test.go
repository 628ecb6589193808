package abi

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOurNamesAreReworded(t *testing.T) {
	assert.Equal(t,
		`in MPI_Send: pass MPI_INT (or MPI_COMM_WORLD), not "x"; then MPI_Recv.`,
		InStandardNames(`in ryk_send: pass RYK_INT (or RYK_COMM_WORLD), not "x"; then ryk_recv.`))
	assert.Equal(t, "a 5\" disk\nMPI_Send \"x\"", InStandardNames("a 5\" disk\nryk_send \"x\""))
}

func TestUsersTextAndOurOwnCallsAreKept(t *testing.T) {
	for _, text := range []string{
		`on "ryk_send"`,
		`on "a \" ryk_send"`,
		"at ryk_send.c:12",
		"in /data/ryk_send",
		"in /ryk_send",
		"in ryk_send/",
		"in run-ryk_send",
		"from my_ryk_send",
		"call ryk_bind, or set RYK_CHECK=off",
	} {
		assert.Equal(t, text, InStandardNames(text))
	}
}
