//go:build real

package parity

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/config"
	"holdfast/routing"
)

func TestTheRunningSwitchsListsImportWithWhatWasAddedByCommand(t *testing.T) {
	s := newSite(t, []trial{{name: "sales", attributes: `wrap-up-time="7" max-no-answer="2" busy-delay-time="9"`, prefix: "[leg_timeout=8]"}})
	cc := dialCallcenter(t, s)
	for _, command := range []string{
		"agent add late@parity callback",
		"agent set contact late@parity {alert_info=queue}user/1009|user/1010",
		"agent set status late@parity 'Available (On Demand)'",
		"agent set reject_delay_time late@parity 4",
		"tier add sales@parity late@parity 3 2",
		"agent add seated@parity uuid-standby",
	} {
		cc.configure(command)
	}
	paths := []string{s.conf}
	for _, list := range []string{"tier", "agent"} {
		path := filepath.Join(t.TempDir(), list+"s.txt")
		require.NoError(t, os.WriteFile(path, []byte(cc.api("callcenter_config "+list+" list")), 0o600))
		paths = append(paths, path)
	}
	parse := func(paths ...string) config.File {
		file, err := config.Parse("imported", []byte(imported(t, paths...)))
		require.NoError(t, err)
		return file
	}
	fromXML, fromAll := parse(s.conf), parse(paths...)

	const least = 100 * time.Millisecond
	require.Equal(t, fromXML.Queues, fromAll.Queues)
	require.Len(t, fromAll.Agents, len(staff)+2)
	require.Equal(t, fromXML.Agents, fromAll.Agents[:len(staff)])
	require.Equal(t, routing.Profile{
		ID: "late@parity", Endpoint: "[alert_info=queue]user/1009", OnDemand: true, MaxMisses: new(0),
		Skills: routing.Skills{"sales@parity": 1}, Tiers: map[string]routing.Tier{"sales@parity": {Level: 3, Position: 2}},
		RetryDelays: map[routing.Ring]time.Duration{routing.Rejected: 4 * time.Second, routing.Busy: least, routing.NoAnswer: least, routing.Unreachable: 5 * time.Second},
	}, fromAll.Agents[len(staff)])
	require.Equal(t, "user/seated@parity", fromAll.Agents[len(staff)+1].Endpoint)
	require.Equal(t, fromAll.Agents, parse(paths[1:]...).Agents)
}
