//go:build real && linux

package scenario

import (
	"fmt"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
)

// deafen makes a port drop connection attempts, as a dead machine does, by filling a listener's queue.
func deafen(t testing.TB, port int) {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Close(fd)) })
	require.NoError(t, syscall.Bind(fd, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}))
	require.NoError(t, syscall.Listen(fd, 0))
	for range 8 {
		filler, err := net.DialTimeout("tcp", fmt.Sprint("127.0.0.1:", port), 200*time.Millisecond)
		if err != nil {
			return
		}
		t.Cleanup(func() { _ = filler.Close() })
	}
	t.Fatal("the port still takes connections")
}

func TestNewCallsAreSteeredAwayFromAMachineThatDropsPackets(t *testing.T) {
	each(t, func(c *centre) {
		if _, real := c.site.(*testswitch.RealSite); !real {
			c.Skip("only a real switch waits on a connection attempt")
		}
		dead := testserver.FreePort(c)
		c.startSwitch(testswitch.Options{}, fmt.Sprint("127.0.0.1:", dead), c.hub.ESL)
		c.hub.WithSwitches(c.sw).Start()
		c.hold("5000")
		deafen(c, dead)
		testserver.Until(c, "the switch is steered", func() error {
			if first := testswitch.Ask(c, c.sw, "global_getvar holdfast_first_default"); first != c.hub.ESL {
				return fmt.Errorf("it says %q", first)
			}
			return nil
		})
		for range 12 {
			c.hold("5000")
		}
	})
}
