package results

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/analytics/series"
	"holdfast/routing"
)

func TestAReplayAddsWhatIsMissingAndAppliesTodaysRulesOnce(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Converse("c-0", "sales", "my voucher")
		from := r.Now
		r.Converse("c-1", "sales", "my voucher")
		r.Wait(60)
		var lines []string
		for i := range atOnce {
			lines = append(lines, r.message(fmt.Sprint(i), 0, "a", "customer", "voucher", ""))
		}
		r.feed()
		r.load(append(lines, r.order("o", 0, "c-1", 7))...)
		r.Converse("c-2", "sales", "my voucher") // The feed never had this one.
		r.seriesAgree()
		r.configure(func(a *routing.Analytics) {
			a.Topics = map[string][]string{"vouchers": {"voucher"}}
			a.Rules = []routing.Rule{{Name: "vouchers", On: "customer_message", When: `topic == "vouchers"`}, {Name: "voucher_sales", On: "order", When: `topic == "vouchers"`, Value: "amount"}}
		})

		const findingsOfAChat = 5
		require.Equal(t, ReplayProgress{Added: findingsOfAChat, Judged: 2*findingsOfAChat + atOnce + 1, Changed: 1 + atOnce + 1}, r.replay(from))
		require.Equal(t, []float64{atOnce + 6, atOnce + 2, 7}, []float64{r.sum(finding.Messages), r.sum("vouchers"), r.sum("voucher_sales")})
		require.Equal(t, ReplayProgress{Judged: 2*findingsOfAChat + atOnce + 1}, r.replay(from))
		r.seriesAgree()

		_, err := r.store.Replay(t.Context(), r, from, "nonsense")
		require.ErrorIs(t, err, database.ErrCursor)
	})
}

func TestAnErasedCustomerLeavesOnlyFiguresAndNothingBringsThemBack(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		key := r.Converse("c-1", "sales", "Zanzibar refund. "+furious)
		r.Converse("c-2", "sales", "Timbuktu")
		log := []string{r.message("1", 2, "a", "customer", "Zanzibar", `, "customer": "c-1"`), r.message("2", 1, "a", "agent", "Zanzibar?", ""), r.order("o", 1, "c-1", 5)}
		r.load(log...)
		require.Len(t, r.alerts(everybody), 1)
		digest := all(r.store)[0].Customer
		erase := func() {
			must(r.store.History.Erase(t.Context(), r.Tenant, "c-1", func() (time.Time, error) { return r.Now, nil }))
		}
		gone := func() {
			t.Helper()
			require.NotRegexp(t, "(?i)zanzibar", fmt.Sprint(all(r.store)))
			require.NotContains(t, fmt.Sprint(all(r.store)), digest)
			require.Contains(t, fmt.Sprint(all(r.store)), "Timbuktu")
			require.Equal(t, []float64{6, 1, 5}, []float64{r.sum(finding.Messages), r.sum(finding.Angry), r.sum(finding.OrderAmount)})
			r.seriesAgree()
			require.Empty(t, r.alerts(everybody))
			_, err := r.store.Conversation(t.Context(), everybody, uuidOf(key))
			require.ErrorIs(t, err, ErrNotFound)
			require.NoError(t, r.store.db.Flush(t.Context()))
			if file := r.store.db.File; file != "" {
				for _, path := range must(filepath.Glob(file + "*")) {
					require.NotRegexp(t, "(?i)zanzibar", string(must(os.ReadFile(path))), path)
				}
			}
		}
		erase()
		gone()
		r.replay(monday.Add(-time.Hour))
		r.load(log...)
		gone()

		r.store = r.open(r.newURL()) // A rebuild meets the erasure first.
		erase()
		require.NotRegexp(t, "(?i)zanzibar", fmt.Sprint(must(r.store.Process(t.Context(), raw(r.Events)))))
		for _, line := range log { // The agent's names no customer.
			r.load(line)
		}
		gone()

		r.Wait(1)
		r.Converse("c-1", "sales", "Zanzibar again")
		require.Contains(t, fmt.Sprint(all(r.feed())), "Zanzibar again")
	})
}

func TestRetentionDeletesForGoodByTheShorterSetting(t *testing.T) {
	for name, shorten := range map[string]func(*routing.Config){
		"the site's": func(c *routing.Config) { c.Site.Retention = 24 * time.Hour },
		"its own":    func(c *routing.Config) { c.Analytics.Retention.Findings = 24 * time.Hour },
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, r *rig) {
				r.Converse("c-1", "sales", "Zanzibar. "+furious)
				r.load("{}")
				require.Len(t, r.alerts(everybody), 1)
				r.Wait((50 * time.Hour).Seconds())
				r.Converse("c-2", "sales", "Timbuktu")
				require.True(t, must(r.feed().Stopped(t.Context(), r.Tenant)))

				var done series.Horizons
				short := *r.Config
				shorten(&short)
				for _, config := range []*routing.Config{&short, r.Config} {
					require.NoError(t, r.store.tidy(t.Context(), r.Tenant, config, r.Now, &done))
					r.replay(monday)
					require.NoError(t, r.store.Take(t.Context(), acd.Batch{Events: r.Events}))
					require.Equal(t, 2.0, r.sum(finding.Messages))
					require.NotContains(t, fmt.Sprint(all(r.store)), "Zanzibar")
				}
				require.Empty(t, r.alerts(everybody))
				require.Empty(t, listed(r.store.DeadLetters(t.Context(), r.Tenant, true, firstPage)))
				require.Contains(t, r.load(r.message("1", 26*60, "a", "bot", "hi", "")).Refusals[0].Reason, "retention")
				kept := must(series.New(series.Options{DB: r.store.db}).Query(t.Context(), series.Query{
					Selection: series.Selection{Tenant: r.Tenant, Metrics: []string{finding.Angry}}, Period: history.Period{From: monday, To: monday.Add(time.Hour)},
				}))
				require.Equal(t, name == "its own", len(kept.Items) == 1, "only the site's retention takes the series too")
				require.False(t, must(r.store.Stopped(t.Context(), r.Tenant)))
			})
		})
	}
}
