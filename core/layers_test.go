package core

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layers are the folders of core, from the top down.
var layers = []string{"tool", "process", "mpi", "trace", "place", "gpu", "engine", "data", "base"}

func layerOf(path string) int {
	folder, _, _ := strings.Cut(path, "/")
	return slices.Index(layers, folder)
}

// sources gives each Go file of core that is not a test, whatever its build tags, with the paths that it imports.
func sources(t *testing.T) map[string][]string {
	files := map[string][]string{}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			require.NoError(t, err)
			files[path] = append(files[path], imported)
		}
		return nil
	})
	require.NoError(t, err)
	require.NotEmpty(t, files)
	return files
}

func TestEveryFolderIsALayer(t *testing.T) {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, entry.Name())
		}
	}
	assert.ElementsMatch(t, layers, folders)
}

func TestImportsOnlyGoDown(t *testing.T) {
	for path, imports := range sources(t) {
		for _, imported := range imports {
			assert.False(t, strings.HasPrefix(imported, "rankyoke/capi"), "%s imports %s", path, imported)
			if inCore, found := strings.CutPrefix(imported, "rankyoke/core/"); found {
				assert.GreaterOrEqual(t, layerOf(inCore), layerOf(path), "%s imports %s", path, imported)
			}
		}
	}
}

// These packages are given facts and return a verdict, so that they can be tested on described machines and jobs.
func TestPureLogicKnowsNoEngineAndNoVendor(t *testing.T) {
	forbidden := map[string][]string{
		"engine/deadlock": {"rankyoke/core/engine", "rankyoke/core/base/shm"},
		"place/bind":      {"rankyoke/core/gpu/", "rankyoke/core/engine"},
	}
	for path, imports := range sources(t) {
		for _, prefix := range forbidden[filepath.Dir(path)] {
			for _, imported := range imports {
				assert.False(t, strings.HasPrefix(imported, prefix), "%s imports %s", path, imported)
			}
		}
	}
}
