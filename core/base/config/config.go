// Package config declares every RYK_ variable once. The table yields the parser, the flags, the help and the docs page.
//
//	config.go     the parsed settings, and Parse
//	table.go      a row for each setting
//	values.go     parsers for switches, times, sizes and maps
//	selection.go  the tests of RYK_SELECT
//	names.go      the variables that are not settings, and misspelt names
//	env.go        a set of environment variables
package config

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Settings are the parsed values. Table says what each one means.
type Settings struct {
	Select  Selection
	Surplus Surplus
	Memory  uint64 // bytes that one rank needs, or 0
	Map     []MapEntry
	Pin     bool
	// GPUsPerRank is 0 unless the user has set it.
	GPUsPerRank int
	NearNIC     bool
	Claims      string // a folder, or empty if jobs claim nothing

	Show         bool
	ProbeTimeout time.Duration
	SingleCopy   bool
	DirectCalls  bool

	Bind bool
	// Order says that RYK_BIND is order. Bind is then true as well.
	Order bool

	Engine     Engine
	MPILibrary string
	ReplaceMPI bool
	TwoLevels  bool

	IPC      bool
	NCCL     bool
	SiteCUDA Choice

	Trace string

	Check    Check
	Stall    time.Duration // 0 if nothing is watched
	StallEnd bool
	StallDir string // empty for the default
}

// Check says how the program's mistakes are treated.
type Check string

// The values of RYK_CHECK.
const (
	Lenient Check = "off"
	Usual   Check = "on"
	Strict  Check = "strict"
)

// Choice is a switch that the library can also set by itself.
type Choice string

// The values of a Choice.
const (
	Auto Choice = "auto"
	On   Choice = "on"
	Off  Choice = "off"
)

// Engine says what carries the messages.
type Engine string

// The values of RYK_ENGINE.
const (
	Automatic Engine = "auto"
	Embedded  Engine = "embedded"
	Site      Engine = "site"
)

// Surplus says what becomes of ranks beyond one for each GPU.
type Surplus string

// The values of RYK_SURPLUS.
const (
	Share  Surplus = "share"
	Host   Surplus = "host"
	Refuse Surplus = "error"
)

// Placement is the same text for all settings that place ranks alike.
func (s Settings) Placement() string {
	return fmt.Sprint(s.Select, s.Surplus, s.Memory, s.Map, s.GPUsPerRank, s.Order, s.NearNIC)
}

// Parse reads the settings from an environment.
func Parse(env Env) (Settings, error) {
	var settings Settings
	for _, setting := range Table {
		// Quotes survive in files of variables that no shell reads.
		value := cmp.Or(strings.Trim(env[setting.Name], " \t\r\n\"'"), setting.Default)
		if value == "" {
			continue
		}
		if err := setting.parse(&settings, value); err != nil {
			bad := fault.New(abi.ErrArg, "%s is %q: %v", setting.Name, value, err)
			return Settings{}, bad.Fix("set it to %s", setting.Forms)
		}
	}
	return settings, nil
}
