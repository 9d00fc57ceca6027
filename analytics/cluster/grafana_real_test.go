//go:build real

package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/finding"
	"holdfast/internal/testserver"
)

func TestEveryPanelOfTheDashboardShowsItsFigure(t *testing.T) {
	victoria, r := testserver.StartVictoria(t, "-search.latencyOffset=1ms"), newRig(t)
	r.Series = must(NewOpenTSDB(victoria.OpenTSDB))
	start := time.Now().Add(-time.Hour).Truncate(2 * time.Minute)
	at, ours := start.Unix()/60, finding.Labels{Tenant: "acme", Queue: "sales", Agent: "agent-1001", Topic: "退款"}
	var points []point
	for _, metric := range append(finding.Metrics(), finding.Angry, finding.Forbidden, finding.SalesAfterChat) {
		points = append(points,
			point{version, at, at, ours, metric, 4, 40, 0, 0, 20},
			point{version, at + 5, at + 1, ours, metric, 2, 2, 0, 0, 1},
			// These are of another interval, tenant and queue.
			point{version, at + 2, at + 2, ours, metric, 100, 1, 0, 0, 99},
			point{version, at, at, finding.Labels{Tenant: "other", Queue: "sales"}, metric, 100, 1, 0, 0, 99},
			point{version, at, at, finding.Labels{Tenant: "acme", Queue: "refunds"}, metric, 100, 1, 0, 0, 99},
		)
	}
	require.NoError(t, r.WritePoints(t.Context(), deliveries(append(points, point{V: version, DueMinute: at + 5})...)))
	soon := time.Now().Add(time.Second).Truncate(time.Second)

	want := map[string]float64{
		"Messages a minute: sales": 3, "Hot topics: mentions a minute: 退款": 3,
		"Contacts a minute: queued": 3, "Contacts a minute: answered": 3, "Contacts a minute: abandoned": 3,
		"Mean wait: sales": 7, "Time to reply: sales, mean": 7, "Time to reply: sales, longest": 20,
		"Customers' mean sentiment: sales": 7, "Quality: the ten lowest agents: agent-1001": 7, "Sales after a chat: sales": 42,
		"Angry, forbidden and late, a minute: angry": 3, "Angry, forbidden and late, a minute: forbidden": 3, "Angry, forbidden and late, a minute: late": 3,
		"Age of the newest whole minute: age": soon.Sub(start.Add(6 * time.Minute)).Seconds(),
	}
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	require.NoError(t, json.Unmarshal(must(os.ReadFile(filepath.Join(testserver.Root, "deploy", "grafana", "analytics.json"))), &dashboard))
	variables := strings.NewReplacer("$tenant", "acme", "$queue", "sales", "$__interval_ms", "120000", "$__interval", "2m")
	label := regexp.MustCompile(`{{\w+}}`)
	testserver.Until(t, "the panels show their figures", func() error {
		victoria.Flush()
		got := map[string]float64{}
		for _, panel := range dashboard.Panels {
			require.NotEmpty(t, panel.Targets, panel.Title)
			for _, target := range panel.Targets {
				when := start.Add(2 * time.Minute)
				if strings.Contains(target.Expr, "holdfast_closed") {
					when = soon
				}
				lines := queryRange(t, victoria.URL, variables.Replace(target.Expr), when)
				if len(lines) == 0 {
					return fmt.Errorf("%s is empty", panel.Title)
				}
				for _, line := range lines {
					legend := label.ReplaceAllStringFunc(target.LegendFormat, func(name string) string { return line.Metric[strings.Trim(name, "{}")] })
					got[panel.Title+": "+legend] = must(line.Values[0][1].Float64())
				}
			}
		}
		if !maps.Equal(want, got) {
			return fmt.Errorf("they show %v", got)
		}
		return nil
	})
}

type line struct {
	Metric map[string]string
	Values [][2]json.Number
}

// queryRange asks as Grafana does, for one step of two minutes.
func queryRange(t *testing.T, base, query string, when time.Time) []line {
	at := strconv.FormatInt(when.Unix(), 10)
	response, err := http.PostForm(base+"/api/v1/query_range", url.Values{"query": {query}, "start": {at}, "end": {at}, "step": {"120"}})
	require.NoError(t, err)
	defer func() { require.NoError(t, response.Body.Close()) }()
	require.Equal(t, http.StatusOK, response.StatusCode, query)
	var answer struct{ Data struct{ Result []line } }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
	return answer.Data.Result
}
