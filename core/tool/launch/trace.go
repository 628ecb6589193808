package launch

import (
	"path/filepath"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/trace"
)

// traces are held open for the length of the job, so that a rank that comes late adds to the file and does not replace
// it.
type traces map[string]*trace.File

// open starts each rank's trace, and names it so that a rank in another folder finds it.
func (t traces) open(ranks []Rank) error {
	for i, r := range ranks {
		settings, _ := config.Parse(config.Env{trace.Variable: r.Env[trace.Variable]})
		if settings.Trace == "" {
			continue
		}
		path, err := filepath.Abs(settings.Trace)
		if err != nil {
			return err
		}
		ranks[i].Env = r.Env.With(config.Env{trace.Variable: path})
		if t[path] != nil {
			continue
		}
		file, err := trace.Open(path, "")
		if err != nil {
			return err
		}
		t[path] = file
		if file.Shared {
			return fault.New(abi.ErrIo, "another job is writing its trace to %q", path).
				Fix("give each job its own %s", trace.Variable)
		}
	}
	return nil
}

func (t traces) close() {
	for _, file := range t {
		file.Close()
	}
}
