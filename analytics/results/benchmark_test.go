package results

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/history"
	"holdfast/analytics/pipeline"
)

// BenchmarkStore imports the last 50 minutes of a site, in chats of ten messages with an angry one in every tenth chat, and then reads them.
func BenchmarkStore(b *testing.B) {
	const messages, orders, perBatch = 50_000, 1000, 5000
	for kind, start := range databases {
		past := must(history.Open(history.Options{URL: start(b)()}))
		s, ctx, now := New(Options{History: past, Pipeline: pipeline.New(pipeline.Options{Settings: pipeline.Fixed(words)})}), b.Context(), time.Now()
		load := func(what string, n int, record func(i int) string) {
			began := time.Now()
			for first := 0; first < n; first += perBatch {
				var batch strings.Builder
				for i := first; i < min(n, first+perBatch); i++ {
					batch.WriteString(record(i) + "\n")
				}
				if report := must(s.Import(ctx, acd.DefaultTenant, []byte(batch.String()))); report.Refused > 0 {
					b.Fatal(report.Refusals[0])
				}
				if first == 0 && s.db.File == "" { // As PostgreSQL would by itself, within a minute.
					must(s.db.Writers.Exec("ANALYZE"))
				}
			}
			fmt.Printf("%s stores %.0f %s a second\n", kind, float64(n)/time.Since(began).Seconds(), what)
		}
		load("messages", messages, func(i int) string {
			chat, text := i/10, "Hello, where is the parcel that I ordered last week?"
			if i%100 == 0 {
				text = furious
			}
			return fmt.Sprintf(`{"type": "message", "id": %d, "time": %d, "conversation": %d, "customer": "c-%[3]d", "queue": "q-%d", "agent": "agent-%d", "from": %q, "text": %q}`,
				i, now.UnixMilli()-60*int64(messages-i), chat, chat%20, chat%300, []string{"customer", "agent"}[i%2], text)
		})
		load("orders", orders, func(i int) string {
			return fmt.Sprintf(`{"type": "order", "id": %d, "time": %d, "customer": "c-%[1]d", "amount": 1}`, i, now.Unix())
		})
		must(0, s.watch(ctx, now))
		page := database.Page{Limit: 100}
		for name, read := range map[string]func(){
			"alerts":        func() { listed(s.Alerts(ctx, AlertSearch{Scope: everybody, Page: page, Open: true})) },
			"conversations": func() { listed(s.Conversations(ctx, Search{Scope: everybody, Page: page})) },
			"absent-term":   func() { listed(s.Examples(ctx, Search{Scope: everybody, Page: page, Term: "absent"})) },
			"watch":         func() { must(0, s.watch(ctx, now)) },
		} {
			b.Run(kind+"/"+name, func(b *testing.B) {
				for b.Loop() {
					read()
				}
			})
		}
		must(0, past.Close())
	}
}
