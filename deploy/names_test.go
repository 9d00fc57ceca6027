package deploy

import (
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"holdfast/internal/telephony"
	"holdfast/internal/testcluster"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// The binary ignores a variable that it does not know, so a misspelt one would go unnoticed.
func TestEveryFlagAndVariableExists(t *testing.T) {
	flag, variable := regexp.MustCompile(`--[a-z][a-z-]*`), regexp.MustCompile(`HOLDFAST_[A-Z][A-Z_]*`)
	command := regexp.MustCompile("holdfast (serve|doctor|dialplan|apply|export)\\b([^\n`|]*)")
	flags, variables := map[string][]string{}, []string{}
	for _, name := range []string{"serve", "doctor", "dialplan", "apply", "export"} {
		help, err := exec.Command(testcluster.Binary(t), name, "--help").Output()
		require.NoError(t, err)
		for _, line := range regexp.MustCompile(`(?m)^ +--[a-z-]+`).FindAllString(string(help), -1) {
			found := strings.TrimSpace(line)
			flags[name] = append(flags[name], found)
			variables = append(variables, "HOLDFAST_"+strings.ToUpper(strings.ReplaceAll(found[2:], "-", "_")))
		}
	}
	files := []string{"../Dockerfile", "../docker-compose.yml", "../docs/deployment.md"}
	for _, folder := range []string{"compose", "kubernetes", "prometheus", "systemd"} {
		require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files = append(files, path)
			}
			return err
		}))
	}
	for _, path := range files {
		text := readFile(t, path)
		require.Subset(t, variables, variable.FindAllString(text, -1), path)
		for _, use := range command.FindAllStringSubmatch(text, -1) {
			require.Subset(t, flags[use[1]], flag.FindAllString(use[2], -1), "%s: %s", path, use[0])
		}
	}
}

func TestTheManualListsEveryAlert(t *testing.T) {
	alerts := regexp.MustCompile(`alert: Holdfast(\w+)`).FindAllStringSubmatch(readFile(t, "prometheus/alerts.yml"), -1)
	require.NotEmpty(t, alerts)
	for _, alert := range alerts {
		require.Contains(t, readFile(t, "../docs/deployment.md"), "`"+alert[1]+"`")
	}
}

func TestEveryMetricInTheAlertsExists(t *testing.T) {
	kafka, err := kfake.NewCluster(kfake.NumBrokers(1))
	require.NoError(t, err)
	t.Cleanup(kafka.Close)
	series := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(series.Close)
	h := testcluster.New(t, "holdfast", "--kafka", kafka.ListenAddrs()[0], "--max-calls", "1", "--series-url", series.URL, "--opentsdb-url", series.URL)
	h.WithConfig("queues: [{name: q}]\nnumbers: [{number: '5000', queue: q}]\nagents: [{id: a, endpoint: sofia/gateway/none/1}]")
	sw := testswitch.Simulated(t).Start(testswitch.Options{Dialplan: testcluster.Dialplan(t, "^5000$", []string{h.ESL})})
	h.WithSwitches(sw).Start()

	// These two counters appear only once they have counted.
	_, err = h.API.SetState(t.Context(), "a", routing.Ready, "")
	require.NoError(t, err)
	_, err = sw.Dial(telephony.Party{Number: "100"}, "5000")
	require.NoError(t, err)
	h.AwaitMetric(`holdfast_rings_total{result="fault"}`, 1)
	excess, err := net.Dial("tcp", h.ESL)
	require.NoError(t, err)
	require.NoError(t, excess.Close())
	h.AwaitMetric(`holdfast_calls_refused_total{reason="limit"}`, 1)

	uses := regexp.MustCompile(`(?:by \((tenant)\) \()?(holdfast_\w+)(?:\{(\w+))?`).FindAllStringSubmatch(readFile(t, "prometheus/alerts.yml"), -1)
	require.NotEmpty(t, uses)
	for _, use := range uses {
		var sample string
		h.Await(use[2], func() error {
			exposed, err := h.Get("/metrics")
			if sample = regexp.MustCompile(`(?m)^` + use[2] + `[ {].*`).FindString(exposed); sample == "" {
				return errors.Join(err, errors.New("there is no such metric"))
			}
			return nil
		})
		require.Contains(t, sample, use[1])
		require.Contains(t, sample, use[3])
	}
}
