package mpiexec

import (
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/lazy"
)

// hostEntry is NAME, NAME:SLOTS or NAME slots=SLOTS.
var hostEntry = lazy.Regexp(`(?i)^([^\s:]+)(?::(\d+)|.*?\sslots\s*=\s*(\d+))?`)

// hosts refuses other machines, because running their ranks here would look like success.
func (p *parser) hosts(entries []string) error {
	short := func(host string) string { return strings.ToLower(strings.Split(host, ".")[0]) }
	for _, entry := range entries {
		entry, _, _ = strings.Cut(entry, "#")
		match := hostEntry().FindStringSubmatch(strings.TrimSpace(entry))
		if match == nil {
			continue
		}
		host := match[1]
		if short(host) != "localhost" && host != "127.0.0.1" && short(host) != short(p.site.Hostname) {
			return fault.New(abi.ErrArg, "the hosts include %q, and this mpiexec starts ranks on %s alone",
				host, p.site.Hostname).
				Fix("for several nodes, start the same program with the site's own mpirun or srun")
		}
		slots := 1
		if count := match[2] + match[3]; count != "" {
			if err := positive("the number of slots", count, &slots); err != nil {
				return err
			}
		}
		p.slots = min(p.slots+slots, mostRanks)
	}
	return nil
}

func (p *parser) hostFile(path string) error {
	text, err := p.site.ReadFile(path)
	if err != nil {
		return fault.New(abi.ErrArg, "cannot read the host file: %v", err).Fix("check its name, or leave it out")
	}
	return p.hosts(strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n"))
}
