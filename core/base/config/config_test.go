package config

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/fault"
)

func parsed(t *testing.T, name, value string) Settings {
	settings, err := Parse(Env{name: value})
	require.NoError(t, err, "%s=%q", name, value)
	return settings
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	for _, typed := range []string{
		"6GiB", "6G", "6g", "6 GiB", " 6 GB\r", "6144M", "6144 mib", `"6Gi"`, "6.0G", "6442450944B",
	} {
		assert.Equal(t, uint64(6<<30), parsed(t, "RYK_MEMORY", typed).Memory, typed)
	}
	for _, typed := range []string{"host", "HOST", " Host\r\n"} {
		assert.Equal(t, Host, parsed(t, "RYK_SURPLUS", typed).Surplus)
	}
	for _, typed := range []string{"1,none,GPU-ab12", " 1 , NONE, gpu-AB12,\r", "1 none GPU-ab12"} {
		assert.Equal(t, []MapEntry{{1, ""}, {-1, ""}, {-1, "GPU-ab12"}}, parsed(t, "RYK_MAP", typed).Map, typed)
	}
	for _, typed := range []string{
		"90", "90 s", "1.5m", "90 Seconds", "1.5 min", "0.025 hours", "1 minute 30 secs", "00:01:30",
	} {
		assert.Equal(t, 90*time.Second, parsed(t, "RYK_PROBE_TIMEOUT", typed).ProbeTimeout)
	}
}

func TestDefaults(t *testing.T) {
	assert.Equal(t, Settings{
		Surplus: Share, Pin: true, ProbeTimeout: 20 * time.Second, SingleCopy: true, Bind: true, Engine: Automatic,
		Claims: "/dev/shm", ReplaceMPI: true, TwoLevels: true, IPC: true, NCCL: true, SiteCUDA: Auto, Check: Usual,
		DirectCalls: true,
	}, parsed(t, "RYK_PIN", " "))
}

func TestSelection(t *testing.T) {
	for typed, accepts := range map[string]bool{
		"name=k40": true, "Name = tesla  K40": true, "name!=K40": false, "name=K20": false, "name='K40'": true,
		"memory>=11GiB": true, "MEMORY >= 12 G": false, "memory<12G,cc>=3.5,": true, "cc>3.5": false, "cc<10.0": true,
		"cc==3.5": true, "cc>=3": true,
	} {
		_, rejected := parsed(t, "RYK_SELECT", typed).Select.Rejects("Tesla K40c", 11441<<20, 305)
		assert.Equal(t, accepts, !rejected, typed)
	}
}

func TestBadValuesNameThePlaceAndTheForms(t *testing.T) {
	for _, c := range [][4]string{
		{"RYK_MEMORY", "6", "has no unit", "6GiB"},
		{"RYK_MEMORY", "1,5G", "not a size", "6GiB"},
		{"RYK_MEMORY", "99999999999T", "too large", "6GiB"},
		{"RYK_SELECT", "K40", `test 1, "K40"`, "name=K40"},
		{"RYK_SELECT", "name=K40,mem>4G", `test 2, "mem>4G"`, "memory>=12GiB"},
		{"RYK_SELECT", "name=K40 cc>=3", "test 1", "commas"},
		{"RYK_SELECT", "memory=>4G", "test 1", "memory>=12GiB"},
		{"RYK_SELECT", "name>K40", "takes = or !=", "name!=K20"},
		{"RYK_SELECT", "cc>=80", "write 8.0", "cc>=3.5"},
		{"RYK_MAP", "0,,1", "entry 2 is empty", "1,0,none"},
		{"RYK_MAP", "0,-1", `entry 2, "-1"`, "1,0,none"},
		{"RYK_SURPLUS", "cpu", `"cpu"`, "share, host or error"},
		{"RYK_STALL", "1:30", "not a time", "such as 2m"},
		{"RYK_PROBE_TIMEOUT", "0", "above zero", "seconds"},
	} {
		_, err := Parse(Env{c[0]: c[1]})
		require.ErrorContains(t, err, c[0], c[1])
		assert.ErrorContains(t, err, c[2])
		assert.Contains(t, fault.From(err).Remedy, c[3])
	}
}

func TestMisspeltNames(t *testing.T) {
	assert.Equal(t, []string{
		"RYK_SELCT is not a setting and is ignored; the nearest is RYK_SELECT",
		"ryk_pin is not a setting and is ignored; the nearest is RYK_PIN",
	}, Misspelt(Env{"RYK_SELCT": "", "ryk_pin": "", "RYK_MAP": "", "RYK_RANK": "", "PATH": ""}))
}
