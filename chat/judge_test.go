package chat

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestADeskIsGoneOnlyAfterAnUnbrokenAbsence(t *testing.T) {
	// Each character is a second: the desk is open, is missing, or the judge reads nothing.
	for readings, wantAt := range map[string]int{"o------": 5, "o---o------": 9, "o--    ------": 11, "o-- ---": 5, "o----o": -1} {
		j, goneAt := judge{}, -1
		for i, reading := range readings {
			if reading == ' ' || goneAt >= 0 {
				continue
			}
			j.begin(time.Unix(int64(i), 0))
			if _, gone := j.weigh("default", []string{"a"}, map[string]bool{"a": reading == 'o'}, 3*time.Second); len(gone) > 0 {
				goneAt = i
			}
		}
		require.Equal(t, wantAt, goneAt, readings)
	}
}
