package process

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local"
	"rankyoke/core/engine/site"
	"rankyoke/core/gpu/nvml"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/choice"
	"rankyoke/core/place/machine"
)

// startSite starts the site engine. The library is nil unless the process holds one already.
func (p *Process) startSite(
	probe machine.Probe, facts choice.Facts, chosen choice.Choice, library *site.Library, near local.Options, level int,
) error {
	// A program that knows us only as MPI gets its GPU as under our own launcher, before the site's MPI starts CUDA.
	if p.answers.StandardNames.Load() != 0 && probe.Settings.Bind && facts.AmongOthers() {
		if err := p.bindAtInit(probe); err != nil {
			return err
		}
	}
	library, err := siteLibrary(probe, chosen, library)
	if err != nil {
		return err
	}
	options := site.Options{
		Near:       near,
		TwoLevels:  probe.Settings.TwoLevels,
		Version:    Version,
		CPUs:       machine.Affinity(),
		PeerAccess: nvml.AllPeers,
		Watch:      p.watchFor(probe),
		Warn:       func(err error) { host.Complain(fault.Report("warning", err)) },
	}
	if aware := probe.Settings.SiteCUDA; aware != config.Auto {
		options.CUDAAware = new(aware == config.On)
	}
	started, err := site.Start(library, level, options)
	if err != nil {
		return err
	}
	if err := facts.CheckWorld(library.Path, started.World().Size()); err != nil {
		return err
	}
	p.engine = started
	p.site = started
	p.threadLevel = started.Level
	return nil
}

// watchFor is nil unless the job is watched, or rankyoke bind has preloaded the layer for a trace.
func (p *Process) watchFor(probe machine.Probe) *site.Watch {
	if probe.Settings.Stall == 0 && !strings.Contains(probe.Env["LD_PRELOAD"], config.WatchLayer) {
		return nil
	}
	// The program may have set these by a call. The library writes its own trace.
	settings := config.Env{"RYK_TRACE": ""}
	for _, name := range []string{"RYK_STALL", "RYK_STALL_END", "RYK_STALL_DIR"} {
		settings[name] = strings.TrimSpace(probe.Env[name])
	}
	return &site.Watch{
		Layer:    filepath.Join(filepath.Dir(p.command), "..", config.WatchLayer),
		Settings: strings.Join(settings.Entries(), "\n"),
		OwnNames: p.answers.StandardNames.Load() == 0,
	}
}

// siteLibrary gives the MPI that the process holds, or else loads one, ready for its MPI_Init.
func siteLibrary(probe machine.Probe, chosen choice.Choice, held *site.Library) (library *site.Library, err error) {
	library = held
	if held == nil {
		library, err = site.Load(chosen.Libraries, chosen.Reason)
		if err != nil {
			return nil, err
		}
	} else if named := probe.Settings.MPILibrary; named != "" && !held.Is(named) {
		return nil, fault.New(abi.ErrOther,
			"RYK_MPI_LIBRARY is %q, but the program holds %s, and a process can have one MPI", named, held.Path).
			Fix("unset RYK_MPI_LIBRARY")
	}
	if gpus, _ := strconv.Atoi(strings.TrimSpace(probe.Env["MPICH_GPU_SUPPORT_ENABLED"])); gpus != 0 {
		err = library.LoadGPUTransport()
	}
	return library, err
}

func (p *Process) openSiteWorld() error {
	if err := p.site.OpenWorld(); err != nil {
		return err
	}
	return p.compareSettings(p.site.World())
}

// compareSettings is collective. Some launchers pass the environment to the first node alone.
func (p *Process) compareSettings(c engine.Comm) error {
	probe, _ := p.probe()
	s := probe.Settings
	own := int(digestOf(fmt.Sprint(s.Placement(), s.Check == config.Strict)).number())
	least, greatest, err := engine.Extremes(c, own)
	if err != nil || least == greatest {
		return err
	}
	var given []string
	for _, name := range slices.Concat(config.Placing, []string{"RYK_CHECK"}) {
		if value := probe.Env[name]; value != "" {
			given = append(given, name+"="+value)
		}
	}
	other, theirs, ours, err := engine.FirstToDiffer(c, cmp.Or(strings.Join(given, " "), "none"))
	if err != nil {
		return err
	}
	return fault.New(abi.ErrNotSame, "the settings are %s on rank 0, but %s on rank %d", ours, theirs, other).
		Fix("give every rank the same; Open MPI's mpirun needs -x NAME to pass a variable to other nodes")
}

// afterFirstRank holds back a failure to start that every rank probably has,
// so that the launcher can end the job after one report.
func (p *Process) afterFirstRank(err error) error {
	if launch, _ := bind.Launched(host.Env()); launch.Launcher != bind.OwnLauncher && launch.Rank > 0 {
		time.Sleep(2 * time.Second)
	}
	return err
}
