package history

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/history/historytest"
	"holdfast/routing"
)

var (
	benchContacts = flag.Int("contacts", 1_000_000, "how many contacts the benchmark's month has")
	benchURL      = flag.String("database", "", "a database for the benchmark to fill and keep (default: a temporary one of each kind)")
)

const benchDays, benchQueues, benchAgents = 30, 20, 300

var benchStart = time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)

// playBusyDay plays 12 hours in which the agents are only just enough, and hands on the events in batches.
func playBusyDay(s *historytest.Site, random *rand.Rand, calls int, take func()) {
	for i := range benchAgents {
		s.Set(fmt.Sprint("agent-", 1001+i), routing.Ready, "")
	}
	const length = 12 * 3600
	due, live := map[int][]func(){}, 0
	for now, made := 0, 0; made < calls || live > 0; now++ {
		later := func(seconds int, do func()) { due[now+1+seconds] = append(due[now+1+seconds], do) }
		for ; made < calls && made*length <= now*calls; made, live = made+1, live+1 {
			key := s.Call(fmt.Sprint("+44207", 1_000_000+random.IntN(300_000)), s.Config.Queues[random.IntN(benchQueues)].Name)
			later(int(random.ExpFloat64()*180), func() {
				if ct := s.Contact(key); ct != nil && (ct.Phase == routing.Waiting || ct.Phase == routing.Ringing) {
					s.End(key, routing.Abandoned)
					live--
				}
			})
		}
		for _, key := range s.Offer() {
			later(random.IntN(8), func() {
				switch {
				case s.Contact(key).Phase != routing.Ringing:
				case random.IntN(20) == 0:
					s.Ring(key, "", routing.Rejected)
				default:
					s.Ring(key, "", routing.Answered)
					end := now + 10 + int(random.ExpFloat64()*400)
					due[end] = append(due[end], func() { s.End(key, routing.Completed); live-- })
				}
			})
		}
		for _, do := range due[now] {
			do()
		}
		if s.Wait(0.9 + random.Float64()/5); len(s.Events) >= 4000 {
			take()
		}
	}
	s.Wait(5)
	for i := range benchAgents {
		s.Set(fmt.Sprint("agent-", 1001+i), routing.Offline, "")
	}
	take()
}

// fill records the first day, and copies its rows to each of the others, with nine sets of customers.
// It leaves out the agents' steps, which no question reads, and goes on from the last day that the database has.
func fill(b *testing.B, db *DB, config *routing.Config) {
	first, _ := strconv.Atoi(must(db.Marks(b.Context()))["days"])
	for day := first; day < benchDays; day++ {
		if day == 0 {
			record(b, db, config)
		}
		shift := strings.NewReplacer("LATER", fmt.Sprint("+ ", int64(day)*24*3600*second), "DAY", fmt.Sprint("'-", day, "'"), "SET", fmt.Sprint("'", day%9, "'"),
			"FIRST", fmt.Sprint("< ", micro(benchStart.AddDate(0, 0, 1))))
		for _, statement := range []string{
			`INSERT INTO contacts SELECT tenant, id || DAY, arrived LATER, latest LATER, customer || SET, backwards || SET,
				CASE talked WHEN 0 THEN 0 ELSE talked LATER END, CASE gave_up WHEN 0 THEN 0 ELSE gave_up LATER END, queue, journal
				FROM contacts WHERE tenant = 'default' AND arrived FIRST`,
			"INSERT INTO tags SELECT tenant, tag, at LATER, id || DAY FROM tags WHERE at FIRST",
			"INSERT INTO totals SELECT tenant, sheet, span, start LATER, name, counts FROM totals WHERE start FIRST",
		} {
			if day > 0 {
				must(db.Database.Writers.Exec(shift.Replace(statement) + " ON CONFLICT DO NOTHING"))
			}
		}
		require.NoError(b, db.Take(b.Context(), acd.Batch{Marks: map[string]string{"days": strconv.Itoa(day + 1)}}))
	}
	if first < benchDays && db.Database.File == "" { // As PostgreSQL would by itself, in time.
		must(db.Database.Writers.Exec("VACUUM ANALYZE"))
	}
}

func record(b *testing.B, db *DB, config *routing.Config) {
	var events int
	var spent time.Duration
	s := historytest.NewSite(b, benchStart.Add(2*time.Hour), config)
	playBusyDay(s, rand.New(rand.NewPCG(1, 0)), *benchContacts/benchDays+1, func() {
		began := time.Now()
		events += len(s.Events)
		require.NoError(b, db.Record(b.Context(), s.Drain()))
		spent += time.Since(began)
	})
	fmt.Printf("recorded %d events, %.0f a second\n", events, float64(events)/spent.Seconds())
}

// BenchmarkReports has every contact in the one month, in a zone whose days begin at none of the totals' blocks.
func BenchmarkReports(b *testing.B) {
	var queues []string
	for i := range benchQueues {
		queues = append(queues, fmt.Sprint("queue-", i))
	}
	config := historytest.Config(queues...)
	config.Site.TimeZone = "Asia/Kathmandu"
	kinds := databases
	if *benchURL != "" {
		kinds = map[string]func(testing.TB) func() string{"kept": func(testing.TB) func() string { return func() string { return *benchURL } }}
	}
	for kind, start := range kinds {
		b.Run(kind, func(b *testing.B) {
			db := must(Open(Options{URL: start(b)(), Now: func() time.Time { return benchStart.AddDate(0, 0, benchDays-1).Add(16 * time.Hour) }}))
			defer func() { require.NoError(b, db.Close()) }()
			fill(b, db, config)
			benchmarkQuestions(b, db, config)
		})
	}
}

func benchmarkQuestions(b *testing.B, db *DB, config *routing.Config) {
	run := func(name string, ask func(context.Context) (rows int)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.Positive(b, ask(b.Context()))
			}
		})
	}
	for _, p := range [][3]string{{"day", "2026-04-15", "2026-04-15"}, {"month", "2026-04-01", "2026-04-30"}} {
		q := Question{Scope: everybody, Period: must(ParsePeriod(p[1], p[2], config.Site.Location(), benchStart)), Config: config}
		if p[0] == "month" {
			require.InDelta(b, *benchContacts, must(db.Queues(b.Context(), q)).Total.Calls, benchDays)
		}
		run(p[0]+"/queues", func(ctx context.Context) int { return must(db.Queues(ctx, q)).Total.Answered })
		run(p[0]+"/agents", func(ctx context.Context) int { return must(db.Agents(ctx, q, nil)).Total.Handled })
		run(p[0]+"/intervals", func(ctx context.Context) int { return must(db.Intervals(ctx, q, quarterHour, false)).Total.Answered })
		run(p[0]+"/intervals-by-queue", func(ctx context.Context) int { return len(must(db.Intervals(ctx, q, quarterHour, true)).Items) })
		run(p[0]+"/unreturned", func(ctx context.Context) int {
			calls, _, err := db.Unreturned(ctx, q.Scope, Page{From: q.From, To: q.To, Limit: 100})
			return len(must(calls, err))
		})
	}
	run("today", func(ctx context.Context) int {
		return must(db.Today(ctx, acd.DefaultTenant, config, OfCalls))["queue-0"].Offered
	})
	for name, s := range map[string]Search{
		"newest": {}, "ending": {Number: "0002"}, "queues": {Scope: Scope{Queues: []string{"queue-1", "queue-2"}}},
		"agent-outcome-queue": {Agent: "agent-1001", Outcome: "completed", Scope: Scope{Queues: []string{"queue-1"}}},
	} {
		s.Tenant, s.Limit = acd.DefaultTenant, 100
		run("search/"+name, func(ctx context.Context) int {
			contacts, _, err := db.Contacts(ctx, s)
			return len(must(contacts, err))
		})
	}
}
