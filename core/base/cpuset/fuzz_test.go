package cpuset

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzLists(f *testing.F) {
	for _, list := range []string{"", "0-7,32-39\n", " 3, 1 - 2,2", "16383", "-1", "5-2"} {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, list string) {
		set, err := Parse(list)
		if err != nil {
			return
		}
		for i, cpu := range set {
			if cpu < 0 || cpu >= limit || i > 0 && cpu <= set[i-1] {
				t.Fatalf("CPU %d is out of range or order", cpu)
			}
		}
		again, err := Parse(set.String())
		require.NoError(t, err)
		require.Equal(t, set.String(), again.String())
		require.Len(t, again, len(set))
		for _, other := range []Set{nil, {0}, {2, 8, 31, 40}, {39, 16383}} {
			require.Equal(t, len(set.Within(other)) > 0, set.Overlaps(other))
		}
	})
}
