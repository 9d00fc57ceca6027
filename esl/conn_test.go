package esl

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// pipeTo returns a socket to a switch that answers one command after a delay.
func pipeTo(t *testing.T, p *pulse, delay time.Duration) *conn {
	near, far := net.Pipe()
	c := newConn(near, commandTimeout)
	c.pulse = p
	t.Cleanup(c.close)
	go func() { _, _ = io.Copy(io.Discard, far) }()
	reply := time.AfterFunc(delay, func() { _, _ = io.WriteString(far, "Content-Type: api/response\nContent-Length: 2\n\nok") })
	t.Cleanup(func() { reply.Stop() })
	return c
}

func TestASocketWaitsForABusySwitchAndNotForASilentOne(t *testing.T) {
	const never = time.Hour
	for name, c := range map[string]struct {
		// Another socket is answered each second until busyFor.
		otherSwitch               string
		busyFor, delay, givesUpAt time.Duration
	}{
		"silent":                 {"a", 0, never, commandTimeout},
		"busy":                   {"a", 15 * time.Second, 15 * time.Second, 0},
		"busy, and then silent":  {"a", 5 * time.Second, never, 5*time.Second + commandTimeout},
		"only this socket dead":  {"a", time.Minute, never, crowdPatience},
		"another switch is busy": {"b", time.Minute, never, commandTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n, began := &Node{}, time.Now()
				for at := time.Second; at <= c.busyFor; at += time.Second {
					other := pipeTo(t, n.pulseOf(c.otherSwitch), at-time.Millisecond)
					go func() { _, _ = other.eval("other") }()
				}
				_, err := pipeTo(t, n.pulseOf("a"), c.delay).eval("this")
				if c.givesUpAt == 0 {
					require.NoError(t, err)
					return
				}
				require.ErrorIs(t, err, errBroken)
				require.InDelta(t, c.givesUpAt, time.Since(began), float64(10*time.Millisecond))
			})
		})
	}
}
