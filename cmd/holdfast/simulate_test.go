package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/simulate/banktest"
)

func simulated(t testing.TB, args ...string) (stdout, stderr string, err error) {
	var out, notes bytes.Buffer
	root := rootCommand()
	root.SetOut(&out)
	root.SetErr(&notes)
	root.SetArgs(append([]string{"simulate"}, args...))
	err = root.ExecuteContext(t.Context())
	return out.String(), notes.String(), err
}

func saved(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func staffed(t testing.TB, queues string, agents int) string {
	text := "queues: [" + queues + "]\nagents:\n"
	for i := range agents {
		text += fmt.Sprintf("  - {id: agent-%d, endpoint: user/%[1]d}\n", 1001+i)
	}
	return saved(t, fmt.Sprint(agents, "-agents.yaml"), text)
}

func figuresOf(t testing.TB, args ...string) (figures map[string]any) {
	out, _, err := simulated(t, append(args, "--json")...)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(out), &figures))
	return figures
}

const threeCalls = "arrival,queue,talk_seconds,patience_seconds\n10,Refunds,60,\n0,refunds,60,\n20,refunds,60,15\n"

func TestSimulatePrintsOneConfigurationsFiguresAtTheTop(t *testing.T) {
	got := figuresOf(t, "--config", staffed(t, "{name: refunds}", 1), "--calls", saved(t, "calls.csv", threeCalls))
	require.Subset(t, got, map[string]any{"offered": 3.0, "answered": 2.0, "abandoned": 1.0, "mean_wait_seconds": 25.0, "occupancy": 1.0})
}

func TestSimulateComparesConfigurationsOnTheSameCalls(t *testing.T) {
	page := filepath.Join(t.TempDir(), "report.html")
	args := []string{
		"--config", staffed(t, `{name: refunds}, {name: "<b>x"}`, 1), "--config", staffed(t, "{name: refunds}", 2),
		"--calls", saved(t, "calls.csv", threeCalls), "--html", page,
	}
	out, _, err := simulated(t, args...)
	require.NoError(t, err)
	require.Regexp(t, `\nMean wait +25.0 s +0.0 s\n`, out)
	require.Regexp(t, `\nrefunds +\S+2-agents.yaml +3 +2 \(66.7%\) +1 \(33.3%\) +66.7%`, out)
	require.Len(t, figuresOf(t, args...)["runs"], 2)

	html, err := os.ReadFile(page)
	require.NoError(t, err)
	require.Contains(t, string(html), "<td>25.0 s</td><td>0.0 s</td>")
	require.Contains(t, string(html), "&lt;b&gt;x")
	require.NotRegexp(t, `NaN|Inf|<script|src=|href=|url\(`, string(html))
}

func TestSimulateGeneratesTheSameCallsFromTheSameSeed(t *testing.T) {
	config := staffed(t, "{name: a, strategy: random}, {name: b}", 3)
	run := func(seed string) map[string]any {
		return figuresOf(t, "--config", config, "--rate", "20", "--rate", "b=40", "--talk", "3m", "--patience", "b=1m", "--duration", "20h", "--seed", seed)
	}
	got := run("7")
	require.Equal(t, got, run("7"))
	require.NotEqual(t, got, run("8"))
	a, b := got["queues"].([]any)[0].(map[string]any), got["queues"].([]any)[1].(map[string]any)
	require.InDelta(t, 400, a["offered"], 60)
	require.InDelta(t, 800, b["offered"], 85)
	require.Zero(t, a["abandoned"])
	require.NotZero(t, b["abandoned"])
}

func TestSimulateFindsTheFewestAgents(t *testing.T) {
	got := figuresOf(t, "--config", saved(t, "site.yaml", "queues: [{name: refunds}]"), "--calls", saved(t, "calls.csv", threeCalls), "--fewest-agents", "100")
	require.Subset(t, got, map[string]any{"agents": 3.0, "service_level": 1.0})
	require.Subset(t, got["fewest_agents"], map[string]any{"agents": 3.0})
}

func TestSimulateReadsALogsTimesInTheZoneOfTheHours(t *testing.T) {
	config := saved(t, "site.yaml", "queues: [{name: q, hours: day}]\nagents: [{id: a, endpoint: user/1}]\n"+
		"hours: [{name: day, time_zone: Asia/Tokyo, open: [\"daily 09:00-10:00\"]}]")
	calls := saved(t, "calls.csv", "arrival,talk_seconds\n2026-01-05 09:30,60")
	require.Equal(t, 1.0, figuresOf(t, "--config", config, "--calls", calls)["answered"])
	require.Equal(t, 1.0, figuresOf(t, "--config", config, "--calls", calls, "--zone", "UTC")["queue_closed"])
}

func TestSimulateNamesTheLoggedQueuesThatItSentToAnother(t *testing.T) {
	calls := saved(t, "calls.csv", "arrival,queue,talk_seconds\n0,A,5\n9,b.,5\n20,old,5\n30,b,5\n")
	out, notes, err := simulated(t, "--config", staffed(t, "{name: a}, {name: b}", 1), "--calls", calls, "--queue", "a", "--queue", "old=b")
	require.NoError(t, err)
	require.Equal(t, calls+`: queue "a" takes the calls of ["b."]`+"\n", notes)
	require.Regexp(t, `\na +2 .*\nb +2 `, out)
}

func TestSimulateSaysWhatIsWrong(t *testing.T) {
	config, calls := staffed(t, "{name: a}, {name: b}", 1), saved(t, "calls.csv", threeCalls)
	for args, want := range map[string]string{
		"":                                          "give either --calls",
		"--calls CALLS --rate 5":                    "give either --calls",
		"--calls CALLS":                             `lacks these queues of the calls: ["Refunds" "refunds"]`,
		"--calls CALLS --queue c":                   `--queue: there is no queue "c"`,
		"--calls CALLS --queue a --duration 1h":     "--duration goes only with --rate",
		"--calls CALLS --queue a --html CALLS":      "--html would overwrite",
		"--calls CALLS --queue a --column x=y":      `--column: "x" is not one of`,
		"--rate 5":                                  "have no talk time",
		"--rate 5 --talk 180":                       `--talk: "180" is not a time`,
		"--rate c=5 --talk 3m":                      `--rate: there is no queue "c"`,
		"--rate 0 --talk 3m":                        "there are no calls",
		"--rate 1e9 --talk 3m":                      "the limits are 5000000 calls",
		"--rate 5 --talk 3m --fewest-agents 0.8":    "in percent",
		"--rate 5 --talk 3m --answer-after 20s":     "nobody would answer after 20s",
		"--rate 5 --talk 3m --start 01/02/2026":     "--start",
		"--rate 5 --talk 3m --zone Europe/Atlantis": "--zone",
	} {
		_, _, err := simulated(t, append(strings.Fields(strings.ReplaceAll(args, "CALLS", calls)), "--config", config)...)
		require.ErrorContains(t, err, want, args)
	}
}

func bankArguments(t testing.TB) []string {
	return []string{"--config", staffed(t, "{name: bank}", 8), "--calls", saved(t, "bank.csv", banktest.Log(t, false)), "--queue", "bank"}
}

func TestTheBanksJanuaryReplaysTheSameEachTime(t *testing.T) {
	args := bankArguments(t)
	got := figuresOf(t, args...)
	require.Equal(t, got, figuresOf(t, args...))
	require.Equal(t, 31_359.0, got["offered"])
	require.Equal(t, got["offered"], got["answered"].(float64)+got["abandoned"].(float64)+got["timed_out"].(float64))
}

// BenchmarkBankReplay is the whole command: reading the month, routing it and printing the figures.
func BenchmarkBankReplay(b *testing.B) {
	args := bankArguments(b)
	for b.Loop() {
		figuresOf(b, args...)
	}
}
