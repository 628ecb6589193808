package config

import (
	"maps"
	"slices"
	"strings"
)

// Env is a set of environment variables.
type Env map[string]string

// EnvOf reads NAME=value entries. As in C's getenv, the first of a name counts.
func EnvOf(entries []string) Env {
	env := make(Env, len(entries))
	for _, entry := range slices.Backward(entries) {
		if name, value, ok := strings.Cut(entry, "="); ok {
			env[name] = value
		}
	}
	return env
}

// With returns a copy of e, overridden by changes.
func (e Env) With(changes Env) Env {
	merged := make(Env, len(e)+len(changes))
	maps.Copy(merged, e)
	maps.Copy(merged, changes)
	return merged
}

// Entries lists the variables as NAME=value.
func (e Env) Entries() []string {
	entries := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		entries = append(entries, name+"="+e[name])
	}
	return entries
}
