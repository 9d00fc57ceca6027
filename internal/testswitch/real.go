package testswitch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testswitch/sipphone"
)

// RealSite is a Site of FreeSWITCH processes and SIP phones.
type RealSite struct {
	t      testing.TB
	binary string
	phones *sipphone.Network
}

// Real returns an empty site. It skips the test if FreeSWITCH is not installed.
func Real(t testing.TB) *RealSite {
	t.Helper()
	named := os.Getenv("FREESWITCH")
	path, err := exec.LookPath(cmp.Or(named, "freeswitch"))
	if err != nil && named == "" {
		t.Skip("FreeSWITCH is not installed: put freeswitch on PATH, or name it in FREESWITCH")
	}
	require.NoError(t, err, "FREESWITCH names no program")
	phones, err := sipphone.NewNetwork()
	require.NoError(t, err)
	t.Cleanup(phones.Close)
	return &RealSite{t: t, binary: path, phones: phones}
}

// Start implements Site.
func (s *RealSite) Start(options Options) telephony.Switch { return s.StartWith(options, Extras{}) }

// AddPhone implements Site.
func (s *RealSite) AddPhone(name string) (telephony.Phone, error) { return s.phones.AddPhone(name) }

// Sound implements Site.
func (s *RealSite) Sound(hz int, length time.Duration) string {
	const rate = 8000
	samples := make([]int16, int(length.Seconds()*rate))
	for i := range samples {
		samples[i] = int16(8000 * math.Sin(2*math.Pi*float64(hz*i)/rate))
	}
	size := uint32(2 * len(samples))
	var wav bytes.Buffer
	for _, field := range []any{
		[]byte("RIFF"), 36 + size, []byte("WAVEfmt "), uint32(16),
		[]uint16{1, 1}, []uint32{rate, 2 * rate}, []uint16{2, 16}, // PCM, mono, 16 bits
		[]byte("data"), size, samples,
	} {
		require.NoError(s.t, binary.Write(&wav, binary.LittleEndian, field))
	}
	path := filepath.Join(plainTempDir(s.t), "sound.wav")
	require.NoError(s.t, os.WriteFile(path, wav.Bytes(), 0o600))
	return path
}

// plainTempDir leaves the test's name out of the path, where its punctuation
// would mean something to the switch.
func plainTempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "freeswitch")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	return dir
}
