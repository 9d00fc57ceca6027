//go:build real

package deploy

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

// tool returns a program's path, or skips the test.
func tool(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not installed", name)
	}
	return path
}

// succeed runs a program that must succeed, and returns all that it printed.
func succeed(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), tool(t, program), args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestTheAlertsFireWhenTheyShould(t *testing.T) {
	succeed(t, "promtool", "check", "config", "prometheus/prometheus.yml")
	succeed(t, "promtool", "test", "rules", "prometheus/alerts_test.yml")
}

func TestHadolintPassesTheDockerfile(t *testing.T) { succeed(t, "hadolint", "../Dockerfile") }

func TestSystemdAcceptsTheUnits(t *testing.T) {
	dir := t.TempDir()
	args := []string{"verify"}
	for _, name := range []string{"holdfast.service", "holdfast-doctor.service"} {
		// verify wants the program to exist.
		unit := strings.ReplaceAll(readFile(t, "systemd/"+name), "/usr/local/bin/holdfast", testcluster.Binary(t))
		args = append(args, filepath.Join(dir, name))
		require.NoError(t, os.WriteFile(args[len(args)-1], []byte(unit), 0o644))
	}
	require.NotContains(t, succeed(t, "systemd-analyze", args...), "holdfast", "an unknown key is only a warning")
	const exposure = "--threshold=15" // of 100
	succeed(t, "systemd-analyze", "security", "--offline=true", exposure, args[1])
}

// docs/deployment.md gives this command to sites that have no third machine.
func TestALoneSentinelFailsOverOnCommand(t *testing.T) {
	s := testserver.StartSentinel(t)
	s.Sentinels[1].Kill()
	s.Sentinels[2].Kill()
	s.Servers[0].Kill()
	lone := s.Sentinels[0]
	lone.Await("it sees the loss", func() error {
		if lone.Client.Do(t.Context(), "sentinel", "ckquorum", "holdfast").Err() == nil {
			return errors.New("it still has a quorum")
		}
		return lone.Client.Do(t.Context(), "sentinel", "failover", "holdfast").Err()
	})
	testcluster.New(t, "worker", "--roles", "worker,api", "--redis", s.URL).Start()
}
