package testswitch

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/simswitch"
	"holdfast/internal/telephony"
	"holdfast/internal/testserver"
)

type simulatedSite struct {
	*simswitch.Network
	t      testing.TB
	sounds map[string]simswitch.Sound
}

// Simulated returns an empty site of simulated switches.
func Simulated(t testing.TB) Site {
	return &simulatedSite{Network: simswitch.NewNetwork(), t: t, sounds: map[string]simswitch.Sound{}}
}

func (s *simulatedSite) Start(options Options) telephony.Switch {
	s.t.Helper()
	sw, err := simswitch.New(simswitch.Options{
		Dialplan: options.Dialplan, Password: options.Password, Users: options.Users,
		Listen: testserver.FreeAddr(s.t), Network: s.Network, Sounds: maps.Clone(s.sounds),
	})
	require.NoError(s.t, err)
	s.t.Cleanup(sw.Kill)
	return sw
}

func (s *simulatedSite) Sound(hz int, length time.Duration) string {
	path := fmt.Sprintf("/sounds/%d.wav", len(s.sounds))
	s.sounds[path] = simswitch.Sound{Hz: hz, Length: length}
	return path
}
