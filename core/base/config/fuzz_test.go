package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/fault"
)

func FuzzSettings(f *testing.F) {
	for _, value := range []string{
		"host", "Off", "1.5 GiB", "30s", "0,1 none,GPU-12ab", "name=K40, memory>=12g,cc<8.6", "99999999999t", "1e400",
		"name=''",
	} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, setting := range Table {
			settings, err := Parse(Env{setting.Name: value})
			padded, paddedErr := Parse(Env{setting.Name: " \"" + value + "\"\r\n"})
			require.Equal(t, settings, padded)
			require.Equal(t, err == nil, paddedErr == nil)
			if err != nil {
				require.Contains(t, fault.Report("error", err), setting.Name)
				continue
			}
			// What a report shows can be given back as a setting.
			again, err := Parse(Env{"RYK_SELECT": listed(settings.Select), "RYK_MAP": listed(settings.Map)})
			require.NoError(t, err)
			require.Equal(t, listed(settings.Select), listed(again.Select))
			require.Equal(t, settings.Map, again.Map)
			settings.Select.Rejects("Tesla K40c", 12<<30, 305)
		}
	})
}

func listed[T interface{ String() string }](items []T) string {
	var words []string
	for _, item := range items {
		words = append(words, item.String())
	}
	return strings.Join(words, ",")
}

func FuzzSettingNames(f *testing.F) {
	f.Add("single-copy")
	f.Add("Ryk_Surpluss")
	f.Fuzz(func(t *testing.T, name string) {
		if variable, err := Find(name); err == nil {
			require.True(t, slices.ContainsFunc(Table, func(s Setting) bool { return s.Name == variable }))
		}
		require.Equal(t, known("RYK_"+name), Misspelt(Env{"RYK_" + name: "1"}) == nil)
	})
}
