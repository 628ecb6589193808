package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGeneratedFilesMatchTheTable(t *testing.T) {
	for path, emit := range outputs {
		committed, err := os.ReadFile(filepath.Join("..", "..", path))
		require.NoError(t, err)
		require.Equal(t, render(emit), string(committed), "%s is stale: run go generate ./capi", path)
	}
}
