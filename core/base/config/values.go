package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"rankyoke/core/base/lazy"
)

var errUnknownValue = errors.New("that is not one of its values")

func oneOf[T ~string](value string, choices ...T) (T, error) {
	if choice := T(strings.ToLower(value)); slices.Contains(choices, choice) {
		return choice, nil
	}
	return "", errUnknownValue
}

func parseSwitch(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "auto", "on", "yes", "true", "1":
		return true, nil
	case "off", "no", "none", "false", "0":
		return false, nil
	}
	return false, errUnknownValue
}

// parseSwitchOr reads a switch that has a third position.
func parseSwitchOr[T ~string](value string, third, on, off T) (T, error) {
	if strings.EqualFold(value, string(third)) {
		return third, nil
	}
	isOn, err := parseSwitch(value)
	if isOn {
		return on, nil
	}
	return off, err
}

func parseChoice(value string) (Choice, error) { return parseSwitchOr(value, Auto, On, Off) }

func parseCheck(value string) (Check, error) { return parseSwitchOr(value, Strict, Usual, Lenient) }

func parseSurplus(value string) (Surplus, error) { return oneOf(value, Share, Host, Refuse) }

func parseEngine(value string) (Engine, error) {
	if strings.EqualFold(value, "local") {
		return Embedded, nil
	}
	return oneOf(value, Automatic, Embedded, Site)
}

func parseBind(s *Settings, value string) error {
	choice, err := parseSwitchOr(value, "order", On, Off)
	s.Bind = choice != Off
	s.Order = choice == "order"
	return err
}

func parseNIC(value string) (bool, error) {
	choice, err := parseSwitchOr(value, "near", On, Off)
	return choice != Off, err
}

// DefaultClaims is the folder of claims under RYK_CLAIMS=auto.
const DefaultClaims = "/dev/shm"

func parseClaims(value string) (string, error) {
	if strings.HasPrefix(value, "/") {
		return value, nil
	}
	on, err := parseSwitch(value)
	if on {
		return DefaultClaims, nil
	}
	return "", err
}

func parseCount(value string) (int, error) {
	const most = 1024
	count, err := strconv.Atoi(value)
	if err != nil || count < 1 || count > most {
		return 0, fmt.Errorf("that is not a whole number from 1 to %d", most)
	}
	return count, nil
}

func parsePath(value string) (string, error) { return value, nil }

// ParseSecondsOrOff reads a time as people type it. It gives 0 for off.
func ParseSecondsOrOff(value string) (time.Duration, error) {
	if on, err := parseSwitch(value); err == nil && !on {
		return 0, nil
	}
	return parseSeconds(value)
}

var (
	unitWords = lazy.Regexp(`(s)ec(?:ond)?s?|(m)in(?:ute)?s?|(h)(?:ou)?rs?`)
	// Two parts could be minutes and seconds or hours and minutes, so a clock needs all three.
	clockForm = lazy.Regexp(`^(\d+):(\d\d):(\d\d)$`)
)

func parseSeconds(value string) (time.Duration, error) {
	value = strings.ToLower(strings.ReplaceAll(value, " ", ""))
	value = clockForm().ReplaceAllString(unitWords().ReplaceAllString(value, "$1$2$3"), "${1}h${2}m${3}s")
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += "s"
	}
	if duration, err := time.ParseDuration(value); err == nil && duration > 0 {
		return duration, nil
	}
	return 0, errors.New("that is not a time above zero")
}

var sizeForm = lazy.Regexp(`(?i)^(\d+\.?\d*|\.\d+)\s*(?:([kmgt])i?b?|(b))?$`)

// parseSize reads every unit as binary, as Slurm and GPU data sheets do.
func parseSize(value string) (uint64, error) {
	parts := sizeForm().FindStringSubmatch(value)
	switch {
	case parts == nil:
		return 0, fmt.Errorf("%q is not a size", value)
	case parts[2] != "":
		return humanize.ParseBytes(parts[1] + parts[2] + "iB")
	case parts[3] != "" || strings.Trim(parts[1], "0.") == "":
		return humanize.ParseBytes(parts[1])
	}
	return 0, fmt.Errorf("%s has no unit, and could mean bytes, MiB or GiB", value)
}

// MapEntry is one rank's item in RYK_MAP: a position, else a UUID or the start of one, else no GPU.
type MapEntry struct {
	Position int // -1 if there is none
	UUID     string
}

// None tells whether the rank is to run on the host.
func (m MapEntry) None() bool { return m.Position < 0 && m.UUID == "" }

// String gives the entry as it would be typed.
func (m MapEntry) String() string {
	if m.Position >= 0 {
		return strconv.Itoa(m.Position)
	}
	if m.None() {
		return "none"
	}
	return m.UUID
}

var uuidForm = lazy.Regexp(`(?i)^(GPU|MIG)-[0-9a-f-]+$`)

func parseMap(value string) ([]MapEntry, error) {
	var entries []MapEntry
	for i, group := range strings.Split(strings.TrimRight(value, ", "), ",") {
		items := strings.Fields(group)
		if len(items) == 0 {
			return nil, fmt.Errorf("entry %d is empty", i+1)
		}
		for _, item := range items {
			entry := MapEntry{Position: -1}
			position, err := strconv.Atoi(item)
			switch {
			case err == nil && position >= 0:
				entry.Position = position
			case uuidForm().MatchString(item):
				entry.UUID = strings.ToUpper(item[:4]) + strings.ToLower(item[4:])
			case !strings.EqualFold(item, "none"):
				return nil, fmt.Errorf("entry %d, %q, is not a position, a UUID or none", len(entries)+1, item)
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
}
