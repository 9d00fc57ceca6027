// Package testcluster runs the holdfast binary as real processes, for tests
// that see it only as its users do.
package testcluster

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api/client"
	"holdfast/internal/telephony"
	"holdfast/internal/testserver"
)

// Token is the admin token of every process.
const Token = "test-admin-token"

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(testserver.Root, ".cache", "test", "holdfast")
	cmd := exec.Command("go", "build", "-o", path, "./cmd/holdfast")
	cmd.Dir = testserver.Root
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// Binary builds holdfast, once, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	require.NoError(t, err)
	return path
}

// A Holdfast is one "holdfast serve". It keeps its ports and its folder across restarts.
type Holdfast struct {
	*testserver.Process
	t   testing.TB
	ESL string
	API *client.Client
}

// New prepares a process, and does not start it. Its ports are known at once, for a dialplan.
func New(t testing.TB, name string, flags ...string) *Holdfast {
	httpAddr := testserver.FreeAddr(t)
	h := &Holdfast{t: t, ESL: testserver.FreeAddr(t)}
	h.API = &client.Client{URL: "http://" + httpAddr, Token: Token, HTTP: &http.Client{Timeout: 10 * time.Second}}
	h.Process = testserver.NewProcess(t, name, Binary(t), "serve", "--esl-listen", h.ESL, "--http-listen", httpAddr)
	h.Env = append(h.Env, "HOLDFAST_ADMIN_TOKEN="+Token)
	return h.With(flags...)
}

// With adds flags, from the next Start.
func (h *Holdfast) With(flags ...string) *Holdfast {
	h.Args = append(h.Args, flags...)
	return h
}

// WithConfig has the process apply a configuration, and returns the file's path.
func (h *Holdfast) WithConfig(yaml string) string {
	path := filepath.Join(h.Dir, "holdfast.yaml")
	require.NoError(h.t, os.WriteFile(path, []byte(yaml), 0o600))
	h.With("--config", path)
	return path
}

// WithSwitches gives the process the switches' inbound sockets.
func (h *Holdfast) WithSwitches(switches ...telephony.Switch) *Holdfast {
	for _, s := range switches {
		address, password := s.ESL()
		h.With("--switch", "esl://:"+password+"@"+address)
	}
	return h
}

// Start returns when the process is ready.
func (h *Holdfast) Start() {
	h.t.Helper()
	h.Process.Start()
	h.Await("ready", func() error {
		_, err := h.Get("/readyz")
		return err
	})
}

// Get fetches a route that needs no token.
func (h *Holdfast) Get(path string) (string, error) {
	response, err := h.API.HTTP.Get(h.API.URL + path)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return string(body), errors.Join(err, response.Body.Close())
}

// Metric sums the samples whose line starts with prefix, such as `holdfast_results_total{path="kafka"}`.
func (h *Holdfast) Metric(prefix string) (sum float64) {
	h.t.Helper()
	text, err := h.Get("/metrics")
	require.NoError(h.t, err)
	for line := range strings.Lines(text) {
		rest, found := strings.CutPrefix(line, prefix)
		if fields := strings.Fields(rest); found && strings.ContainsAny(rest[:1], " {") {
			value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			require.NoError(h.t, err)
			sum += value
		}
	}
	return sum
}

// AwaitMetric waits until Metric gives a value.
func (h *Holdfast) AwaitMetric(prefix string, want float64) {
	h.t.Helper()
	h.Await(prefix, func() error {
		if got := h.Metric(prefix); got != want {
			return fmt.Errorf("it is %v, not %v", got, want)
		}
		return nil
	})
}

// Dialplan returns what "holdfast dialplan" prints for nodes at these addresses.
func Dialplan(t testing.TB, numbers string, nodes []string, flags ...string) string {
	t.Helper()
	args := append([]string{"dialplan", "--numbers", numbers, "--nodes", strings.Join(nodes, ",")}, flags...)
	output, err := exec.Command(Binary(t), args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}
