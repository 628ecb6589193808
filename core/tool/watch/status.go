package watch

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Status says where the ranks are of each job that meets in a folder, or that rankyoke run has started from it on this
// machine. The folder may also be one job's own. If it is empty, it is the working folder, and jobs of rankyoke run
// count wherever they were started.
func Status(parent string) (string, error) {
	path, err := filepath.Abs(parent)
	if err != nil {
		return "", err
	}
	if _, err := os.ReadDir(path); err != nil {
		return "", fault.New(abi.ErrArg, "cannot look for jobs: %v", err).
			Fix("name the job's working folder, or its %s", folderVariable)
	}
	folders := jobFolders(path)
	var reports []string
	for _, f := range folders {
		report, err := f.status()
		if err != nil {
			return "", err
		}
		reports = append(reports, report)
	}
	for _, job := range launchedHere() {
		isItsOwn := func(f folder) bool { return filepath.Base(string(f)) == folderPrefix+job.key }
		if !slices.ContainsFunc(folders, isItsOwn) && (parent == "" || job.startedIn(path)) {
			reports = append(reports, job.status())
		}
	}
	if len(reports) == 0 {
		return "", fault.New(abi.ErrArg,
			"no watched job meets in %s, and rankyoke run has none there on this machine", path).
			Fix("start the job with --stall or RYK_STALL, and name its working folder or its %s", folderVariable)
	}
	return strings.Join(reports, "\n"), nil
}

// jobFolders lists those that this user can read, and that some node has joined.
func jobFolders(path string) (folders []folder) {
	candidates := []string{path}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		candidates = append(candidates, filepath.Join(path, entry.Name()))
	}
	for _, candidate := range candidates {
		f := folder(candidate)
		if strings.HasPrefix(filepath.Base(candidate), folderPrefix) && len(f.list(nodesFolder)) > 0 {
			folders = append(folders, f)
		}
	}
	return folders
}

func (f folder) status() (string, error) {
	question := status + "-" + rand.Text()
	if err := f.ask(question); err != nil {
		return "", fault.New(abi.ErrOther, "cannot ask the job: %v", err).
			Fix("run this as the user who started the job")
	}
	defer f.remove(question)
	r := f.gather(question)
	if len(r.answers) == 0 {
		return fmt.Sprintf("%s: no node answers; if the job was killed, remove this folder\n", f), nil
	}
	for _, a := range r.answers {
		if a.Table != "" {
			return a.Table, nil
		}
	}
	p := newPicture(f, r)
	nodes := len(r.answers) + len(r.silent)
	heading := fmt.Sprintf("%s on %s", fault.Count(len(p.job), "rank"), fault.Count(nodes, "node"))
	// One answer shows a moment of each node, and not of the job. So a cause is given only for a lasting wait.
	if p.longest.Waited < time.Second {
		p.Cause = nil
		p.Unproved = ""
	} else {
		heading += fmt.Sprintf("; rank %d has waited for %.0f s", p.longest.Rank, p.longest.Waited.Seconds())
	}
	return p.inProgramsNames(layOutStatus(fmt.Sprintf("%s: %s", f, heading), p.explanation())), nil
}

func layOutStatus(heading string, body *fault.Error) string {
	text := heading + "\n    " + strings.ReplaceAll(body.Cause, "\n", "\n    ") + "\n"
	if body.Remedy != "" {
		text += "  remedy: " + body.Remedy + "\n"
	}
	return text
}
