package bindings_test

import "testing"

func TestFiles(t *testing.T) {
	onEveryEngine(t, "files.c", "many-handles", "reused-descriptor", "external32")
}

func TestASkippedCollectiveWriteIsExplained(t *testing.T) {
	const words = "rank 0 is writing it collectively, and rank 1 is closing it"
	path := standard(t, "files.c")
	ranks(2, path, "skipped-write", t.TempDir()+"/file").fails(t, words)
	requireEnds(t, under("mpich", 2, path, "skipped-write", t.TempDir()+"/file"), words)
}
