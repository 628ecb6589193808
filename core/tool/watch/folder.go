package watch

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"rankyoke/core/engine/deadlock/counts"
)

// folder is where a job's nodes meet. A look at it is one listing, which also makes NFS show what is new.
//
//	nodes/NODE      a node that is at work, and its ranks
//	left/NODE       the last answer of a node whose ranks are all over
//	survey-N/NODE   an answer to survey N; whoever made the folder leads that survey
//	confirm-N/NODE  whether the node's ranks still are as it answered
//	end-N           survey N has proved a deadlock, and the job is to end
//	closed-N        survey N is over; the file says what has been reported so far
//	status-X/NODE   an answer for rankyoke status
//
// A node obeys end-N only if it has confirmed N itself, so nothing that an earlier job has left can end this one.
type folder string

const (
	folderVariable = "RYK_STALL_DIR"
	folderPrefix   = ".rankyoke-"

	nodesFolder = "nodes"
	leftFolder  = "left"

	survey  = "survey"
	confirm = "confirm"
	end     = "end"
	closed  = "closed"
	status  = "status"

	// betweenLooks is how often a node with nothing to report looks at the folder.
	betweenLooks = 2 * time.Second
)

// roster is a node's file in nodesFolder.
type roster struct {
	Host  string
	Ranks []int
	Size  int
}

// answer is a node's reply to any question.
type answer struct {
	Ranks []counts.Rank
	// Waited has an entry for each of the ranks.
	Waited []time.Duration
	// Unchanged answers a confirmation.
	Unchanged bool
	// Table is the whole status of a job of rankyoke run.
	Table string
}

func numbered(kind string, number int) string { return fmt.Sprint(kind, "-", number) }

// parseEntry splits a name such as survey-3. The number is 0 if there is none.
func parseEntry(name string) (kind string, number int) {
	kind, digits, _ := strings.Cut(name, "-")
	number, _ = strconv.Atoi(digits)
	return kind, number
}

// makeFolder makes a job's folder in a parent, which is the working folder if it is empty.
func makeFolder(parent, key string) (folder, error) {
	path, err := filepath.Abs(filepath.Join(parent, folderPrefix+key))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if err := makePrivate(path); err != nil {
		return "", err
	}
	f := folder(path)
	for _, name := range []string{nodesFolder, leftFolder} {
		if err := os.Mkdir(f.path(name), 0o700); err != nil && !errors.Is(err, os.ErrExist) {
			return "", err
		}
	}
	return f, nil
}

func (f folder) path(parts ...string) string {
	return filepath.Join(string(f), filepath.Join(parts...))
}

// list leaves out the files that are still being written.
func (f folder) list(parts ...string) (names []string) {
	entries, _ := os.ReadDir(f.path(parts...))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// write gives the file its name only once it is whole.
func (f folder) write(value any, parts ...string) error {
	path := f.path(parts...)
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	encoded := gob.NewEncoder(buffered).Encode(value)
	flushed := buffered.Flush()
	if err := errors.Join(encoded, flushed, file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func (f folder) read(into any, parts ...string) error {
	file, err := os.Open(f.path(parts...))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return gob.NewDecoder(file).Decode(into)
}

// ask fails if the question has been asked already, so it also chooses one leader.
func (f folder) ask(question string) error { return os.Mkdir(f.path(question), 0o700) }

func (f folder) remove(parts ...string) { _ = os.RemoveAll(f.path(parts...)) }

// leave takes a node off the roster. The last to leave removes the folder.
func (f folder) leave(node string) {
	f.remove(nodesFolder, node)
	if os.Remove(f.path(nodesFolder)) == nil {
		f.removeWhole()
	}
}

// removeWhole tries again if a survey that is just closing has added a file meanwhile.
func (f folder) removeWhole() {
	const tries = 5
	for range tries {
		if os.RemoveAll(string(f)) == nil {
			return
		}
	}
}

// replies is what the nodes have made of one question.
type replies struct {
	answers map[string]*answer
	// left holds the last answers of the nodes that have left, and silent the rosters of those that did not answer.
	left   map[string]*answer
	silent []roster
}

// gather waits until every node has answered or left, or none has for some time.
func (f folder) gather(question string) replies {
	const patience = 2*betweenLooks + time.Second
	r := replies{answers: map[string]*answer{}, left: map[string]*answer{}}
	var awaited []string
	for latest := time.Now(); time.Since(latest) < patience; {
		// A node writes its last answer before it leaves, so in this order it cannot be missed.
		awaited = f.list(nodesFolder)
		if f.readNew(question, r.answers)+f.readNew(leftFolder, r.left) > 0 {
			latest = time.Now()
		}
		awaited = r.without(awaited)
		if len(awaited) == 0 {
			break
		}
		// A long listing is not to be asked for often.
		time.Sleep(50*time.Millisecond + time.Duration(len(r.answers))*50*time.Microsecond)
	}
	for _, node := range awaited {
		silent := roster{Host: node}
		_ = f.read(&silent, nodesFolder, node)
		r.silent = append(r.silent, silent)
	}
	return r
}

func (f folder) readNew(subfolder string, into map[string]*answer) (count int) {
	for _, node := range f.list(subfolder) {
		if into[node] != nil {
			continue
		}
		a := new(answer)
		if f.read(a, subfolder, node) == nil {
			into[node] = a
			count++
		}
	}
	return count
}

// without drops the nodes that have answered or left.
func (r replies) without(nodes []string) (rest []string) {
	for _, node := range nodes {
		if r.answers[node] == nil && r.left[node] == nil {
			rest = append(rest, node)
		}
	}
	return rest
}
