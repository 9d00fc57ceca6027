package history

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
	"holdfast/analytics/history/historytest"
	"holdfast/routing"
)

// seen is what a day's phones would tell, counted without history.
type seen struct {
	calls, answered, abandoned, missed int
	ready, talking                     float64
}

// playDay has callers and agents do things at random, and erases a customer part of the way through.
func playDay(s *historytest.Site, random *rand.Rand, steps int) (want seen) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for step := range steps {
		pass := float64(random.IntN(4) * random.IntN(60))
		if step%50 == 49 { // Long enough for stretches to be kept whole. Any wrap-up ends within the first seconds.
			pass = 5 * 3600
		}
		for gone := 0.0; gone < pass; {
			tick := map[bool]float64{true: 1, false: pass - gone}[gone < 6]
			gone += tick
			for a := range s.Agents() {
				want.ready += map[bool]float64{true: tick}[a.State == routing.Ready]
				want.talking += map[bool]float64{true: tick}[a.Activity == routing.OnCall]
			}
			s.Wait(tick)
		}
		s.Offer()
		live := slices.SortedFunc(s.Contacts(), func(a, b *routing.Contact) int { return strings.Compare(a.Key, b.Key) })
		if step == steps/2 {
			s.Emit(routing.CustomerErased, routing.ErasureData{Customer: Customer(s.Tenant, "5550001")})
		}
		switch n := random.IntN(10); {
		case n == 0:
			s.Set(pick("agent-1", "agent-2", "agent-3"), routing.State(pick("ready", "ready", "ready", "paused", "offline")), pick("", "lunch"))
			continue
		case n < 3 || len(live) == 0:
			s.Emit("audit", map[string]string{"target": s.Call(pick("5550001", "+5550001", "5550002", "anonymous"), pick("", "sales", "support"))})
			want.calls++
			continue
		}
		switch ct, n := live[random.IntN(len(live))], random.IntN(5); {
		case ct.Phase == routing.InMenu && n > 0:
			s.Join(ct.Key, "sales")
		case ct.Phase == routing.Ringing && n > 1:
			s.Ring(ct.Key, "", routing.Answered)
			want.answered++
		case ct.Phase == routing.Ringing && n > 0:
			s.Ring(ct.Key, "", routing.Rejected)
			want.missed++
		case ct.Phase == routing.Talking && n == 0:
			s.Hold(ct.Key, !ct.Done.Held)
		case ct.Phase == routing.Talking && n == 1:
			s.Do(func(c *routing.Change) error { return c.Code(ct.ServedBy, pick("sale", "complaint")) })
		case ct.Phase != routing.InMenu && n == 2:
			s.Join(ct.Key, "support")
		default: // It is reported late, and for a conversation means that it is complete.
			late := map[bool]time.Duration{false: time.Second / 2}[ct.Phase == routing.Talking]
			s.Report(ct.Key, func(r *routing.Report) { r.Outcome, r.EndedAt = routing.Abandoned, s.Now.Add(-late) })
			want.abandoned += map[bool]int{true: 1}[ct.Phase == routing.Waiting || ct.Phase == routing.Ringing]
		}
	}
	return want
}

func TestOrderRepeatsAndRivalWritersChangeNothing(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		for seed := range uint64(6) {
			random := rand.New(rand.NewPCG(seed, 0))
			r.Site, r.db = historytest.NewSite(t, monday, r.Config), r.open(r.newURL())
			want := playDay(r.Site, random, 250)
			q := r.question("2026-01-05", "2026-01-07")
			queues, agents := r.queues(q).Total, r.agents(q).Total
			require.Equal(t, want, seen{queues.Calls, queues.Answered, queues.Abandoned, agents.MissedRings, agents.Time.ReadySeconds, agents.Time.TalkingSeconds}, "seed %d", seed)
			require.Positive(t, want.answered)

			events := slices.Concat(r.Events, r.Events[:len(r.Events)/2], r.Events[len(r.Events)/3:])
			if seed%2 == 0 {
				random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
			}
			url, batches := r.newURL(), slices.Collect(slices.Chunk(events, 10+random.IntN(50)))
			var writers errgroup.Group
			for first := range 3 { // They also make the tables at the same moment.
				db := r.open(url)
				writers.Go(func() (err error) {
					for i := first; i < len(batches) && err == nil; i += 3 {
						err = db.Record(t.Context(), batches[i])
					}
					return err
				})
			}
			require.NoError(t, writers.Wait())
			require.Equal(t, dump(t, r.db, tables...), dump(t, r.open(url), tables...), "seed %d", seed)
		}
	})
}

func TestOddTextAndBadEventsBlockNothing(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		odd := "a\x00b\xff'\"; --" + strings.Repeat("长", 2000)
		r.Set(odd, routing.Paused, odd)
		r.Set(odd, routing.Ready, "")
		key := r.Talk(odd, "sales", 60)
		r.Abandon("5550002", odd, 1)
		r.Emit("audit", map[string]any{"actor": odd, "target": odd, "detail": map[string]string{odd: odd}})
		r.Emit("something.new", 1)
		require.Empty(t, r.queues(r.today()).Gaps)
		good := r.Events[slices.IndexFunc(r.Events, func(e acd.Event) bool { return strings.HasSuffix(e.Type, routing.ContactQueued) })]
		for i, data := range []string{`[`, `7`, `null`, `{"key": 7}`, `{"key": "1:a", "visit": 1, "joined_at": "0001-01-01T00:00:01Z"}`} {
			for _, kind := range []string{"contact.queued", "agent.state_changed"} {
				r.Events = append(r.Events, acd.Event{ID: fmt.Sprint(i, kind), Tenant: r.Tenant, Type: acd.EventPrefix + kind, Time: r.Now, Data: json.RawMessage(data)})
			}
		}
		good.ID, good.Time = "timeless", time.Time{}
		r.Events = append(r.Events, good, acd.Event{Tenant: odd})
		r.Talk("5550003", "sales", 60)

		report := r.queues(r.today())
		require.Equal(t, []int{3, 2, 1}, []int{report.Total.Offered, report.Total.Handled, report.Total.Abandoned})
		require.Equal(t, "unreadable", report.Gaps[0].Cause)
		stored := strings.ToValidUTF8(key, "\uFFFD") // As the event's JSON has it.
		require.Equal(t, []string{stored}, r.find(Search{Number: odd}))
		require.Equal(t, stored, must(r.db.Contact(t.Context(), everybody, stored)).Key)
		require.Empty(t, r.find(Search{Agent: "\x00", Outcome: "\xff", Page: Page{Cursor: "1.\x00"}}))
	})
}

func TestAVisitWithOnlyItsEndIsStillCounted(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Set("agent-1", routing.Ready, "")
		r.Talk("5550001", "sales", 60)
		r.Events = slices.DeleteFunc(r.Events, func(e acd.Event) bool { return e.Type != acd.EventPrefix+routing.ContactEnded })
		total := r.queues(r.today()).Total
		require.Equal(t, []any{1, 1, 1, 60.0}, []any{total.Calls, total.Answered, total.Handled, total.TalkSeconds})
	})
}

func TestMarksAreStoredWithTheirEvents(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		_, err := r.db.Queues(t.Context(), r.today())
		require.ErrorIs(t, err, ErrUnwritten)
		require.NoError(t, r.db.Take(t.Context(), acd.Batch{Events: r.Drain(), Marks: map[string]string{"a": "1", "b": "1"}}))
		require.NoError(t, r.db.Take(t.Context(), acd.Batch{Marks: map[string]string{"b": "2"}}))

		must(r.db.Database.Writers.Exec("DROP TABLE totals"))
		r.Abandon("5550001", "sales", 1)
		require.ErrorIs(t, r.db.Take(t.Context(), acd.Batch{Events: r.Events, Marks: map[string]string{"a": "2"}}), ErrUnavailable)
		require.Equal(t, map[string]string{"a": "1", "b": "2"}, must(r.db.Marks(t.Context())))
		require.Empty(t, dump(t, r.db, "contacts"))
	})
}

func TestANewerFormatIsRefused(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		must(r.record().Database.Writers.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (1000, TRUE)"))
		for _, db := range []*DB{r.db, r.open(r.db.URL)} {
			require.ErrorIs(t, db.Record(t.Context(), r.Events), ErrNewerFormat)
			_, err := db.Queues(t.Context(), r.today())
			require.ErrorIs(t, err, ErrNewerFormat)
		}
	})
}

func TestAURLIsCheckedWithoutShowingIt(t *testing.T) {
	for _, url := range []string{"", "history.db", "sqlite:", "mysql://u:secret@127.0.0.1/x", "postgres://u@127.0.0.1:port/x?password=secret"} {
		_, err := Open(Options{URL: url})
		require.Error(t, err, url)
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestOnlyItsOwnerCanReadTheFile(t *testing.T) {
	db := must(Open(Options{URL: databases["sqlite"](t)()}))
	defer func() { require.NoError(t, db.Close()) }()
	require.NoError(t, db.Record(t.Context(), nil))
	for _, suffix := range []string{"", "-wal"} {
		require.Equal(t, os.FileMode(0o600), must(os.Stat(db.Database.File+suffix)).Mode())
	}
}
