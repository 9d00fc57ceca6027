//go:build real

package loadtest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
)

// Each party has a loopback address of its own, since the servers admit by address.
const (
	serverIP   = "127.0.0.1"
	trunkIP    = "127.0.0.2"
	phoneIP    = "127.0.0.3"
	strangerIP = "127.0.0.4"
)

func deploy(path string) string { return filepath.Join(testserver.Root, "deploy", path) }

// program returns the path of a program, which its name in capitals can override, or skips the test.
func program(t *testing.T, name string) string {
	t.Helper()
	variable := strings.ToUpper(name)
	path, err := exec.LookPath(cmp.Or(os.Getenv(variable), name))
	if err != nil && os.Getenv(variable) == "" {
		t.Skipf("%s is not installed: put it on PATH, or name it in %s", name, variable)
	}
	require.NoError(t, err)
	return path
}

// deployment is deploy/freeswitch, with the dialplan for these nodes.
func deployment(t *testing.T, nodes []*testcluster.Holdfast, env ...string) testswitch.Deployment {
	var addresses []string
	for _, node := range nodes {
		addresses = append(addresses, node.ESL)
	}
	return testswitch.Deployment{
		Source: deploy("freeswitch"), Env: env,
		Files: map[string]string{"dialplan/holdfast.xml": testcluster.Dialplan(t, `^500\d$`, addresses)},
	}
}
