package writeset

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

func TestTheStoredEncodingIsStable(t *testing.T) {
	const stored = "\x01a\x02\x00\xff\x04gone\x00"
	writes := []acd.Record{{Key: "a", Version: "v", Value: []byte{0, 255}}, {Key: "gone", Version: "v"}}
	require.Equal(t, stored, string(Encode(writes)))
	decoded, err := Decode([]byte(stored), "v")
	require.NoError(t, err)
	require.Equal(t, writes, decoded)
}

func TestDamagedDataIsRefused(t *testing.T) {
	for _, data := range []string{"\x05a", "\x01a", "\x01a\x02b", "\x80", "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"} {
		_, err := Decode([]byte(data), "v")
		require.ErrorIs(t, err, errDamaged, "%q", data)
	}
}
