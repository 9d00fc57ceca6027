// Package testswitch gives tests a switch and its phones: the simulated one,
// and under the build tag "real" a FreeSWITCH that touches loopback only.
package testswitch

import (
	"testing"
	"time"

	"holdfast/internal/telephony"
)

// A Site is switches of one kind that share their phones and sound files.
// Everything in it stops when its test ends.
type Site interface {
	// Start runs another switch.
	Start(Options) telephony.Switch
	// AddPhone plugs in a phone before any switch runs, for Options.Users.
	AddPhone(name string) (telephony.Phone, error)
	// Sound installs a sound file that holds one tone, and returns its path.
	// Call it before starting the switches that play it.
	Sound(hz int, length time.Duration) string
}

// Options configure a switch of either kind.
type Options struct {
	Dialplan string              // <extension> elements, for the context "public"
	Password string              // of the inbound event socket; random if empty
	Users    map[string][]string // "user/NAME" rings all of these endpoints together
}

// Each runs a test on the simulated switch and, under the build tag "real", on FreeSWITCH.
func Each(t *testing.T, test func(t *testing.T, site Site)) {
	t.Helper()
	t.Run("simulated", func(t *testing.T) { test(t, Simulated(t)) })
	if withReal {
		t.Run("real", func(t *testing.T) { test(t, Real(t)) })
	}
}
