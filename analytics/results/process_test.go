package results

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/pipeline"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
	"holdfast/routing"
)

func raw(events []acd.Event) (inputs []Input) {
	for _, e := range events {
		inputs = append(inputs, Input{Raw: must(json.Marshal(e)), Source: FromEvents})
	}
	return inputs
}

func TestRivalNodesWithShuffledRepeatsStoreWhatOneFeedDoes(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		for i := range 10 {
			r.Converse(fmt.Sprint("c-", i), "sales", "Where is my refund? Card 4111 1111 1111 1111")
		}
		want := all(r.feed())
		require.Equal(t, 20.0, r.sum(finding.Messages))
		require.NotContains(t, fmt.Sprint(want), "4111 1111")

		url := r.newURL()
		var nodes errgroup.Group
		for seed := range uint64(3) {
			node, inputs := r.open(url), raw(slices.Concat(r.Events, r.Events))
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(inputs), func(i, j int) { inputs[i], inputs[j] = inputs[j], inputs[i] })
			nodes.Go(func() error {
				for part := range slices.Chunk(inputs, 40) {
					if _, err := node.Process(t.Context(), part); err != nil {
						return err
					}
				}
				return nil
			})
		}
		require.NoError(t, nodes.Wait())
		require.Equal(t, want, all(r.open(url)))
	})
}

func TestARepeatComesBackAsItWasFirstStored(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Say(r.chat("c-1", "sales"), 1, routing.FromCustomer, "refund")
		said := r.Events[len(r.Events)-1]
		toldAgain := said
		toldAgain.RecordedTime = said.Time.Add(time.Minute)
		first := must(r.store.Process(t.Context(), raw([]acd.Event{said, toldAgain})))
		require.False(t, first[1].Late)
		require.JSONEq(t, encode(first, ""), encode(must(r.store.Process(t.Context(), raw([]acd.Event{toldAgain, said}))), ""))
	})
}

func TestAFindingOfFormat2IsReadWhole(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		require.NoError(t, r.store.db.Write(t.Context(), func(tx *database.Tx) error {
			return tx.Exec("INSERT INTO findings (" + columns + `) VALUES ('default', 'e', 'message', 'chat.message', 1767603600000000, 1767603601000000, 1, 0, 1,
				'q', 'a', 't', 'u', 'd', 'agent', '{"late":1}', '["x"]', '["p"]', '["r"]', '["r"]', '{"sentiment":-0.5}', 'x p')`)
		}))
		require.Equal(t, []finding.Finding{{
			V: 1, ID: "e", Kind: "message", Type: "chat.message", At: monday, Due: monday.Add(time.Second), Late: true,
			Labels: finding.Labels{Tenant: "default", Queue: "q", Agent: "a", Topic: "t"}, Contact: "u", Customer: "d", From: "agent", Text: "x p",
			Values: map[string]float64{"late": 1}, Terms: []string{"x"}, Phrases: []string{"p"}, Rules: []string{"r"}, Alerts: []string{"r"}, Facts: finding.Facts{Sentiment: -0.5},
		}}, all(r.store))
	})
}

func TestBadEventsAreDeadLettersThatBlockNothingAndNameNobody(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Converse("c-1", "sales", "hello")
		bad := acd.Event{ID: "bad", Type: "holdfast.chat.message", Subject: "zhang:u", Time: monday, Tenant: r.Tenant,
			Data: []byte(`{"key": "zhang:u", "from": "zhang", "queue": "sales", "agent": "13800138000", "text": "I am zhang", "13800138000": 1}`)}
		stray := bad
		stray.Tenant = "nobody"
		batch := acd.Batch{Events: append(r.Events, bad, stray), Unreadable: [][]byte{[]byte("zhang \xff\x00")}, Marks: map[string]string{"a": "1"}}
		require.NoError(t, r.store.Take(t.Context(), batch))
		require.NoError(t, r.store.Take(t.Context(), batch))
		require.Equal(t, 2.0, r.sum(finding.Messages))
		require.Equal(t, batch.Marks, must(r.store.Marks(t.Context())))

		own, every := listed(r.store.DeadLetters(t.Context(), r.Tenant, false, firstPage)), listed(r.store.DeadLetters(t.Context(), r.Tenant, true, firstPage))
		require.Equal(t, []int{1, 3}, []int{len(own), len(every)})
		require.Equal(t, "from must be customer, agent or bot", own[0].Reason)
		require.Contains(t, own[0].Excerpt, `"queue":"sales"`)
		require.NotRegexp(t, "zhang|13800138000", fmt.Sprint(every))
		require.Equal(t, &own[0], must(r.store.Trace(t.Context(), everybody, "bad")).DeadLetter)
		_, err := r.store.Trace(t.Context(), Scope{Tenant: r.Tenant, Queues: []string{"sales"}}, "bad")
		require.ErrorIs(t, err, ErrNotFound)
	})
}

func TestOnlyTheNewestDeadLettersAreKept(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.load(`{"type": "oldest"}`)
		r.Wait(1)
		var lines []string
		for i := range maxLetters {
			lines = append(lines, fmt.Sprintf(`{"id": %d}`, i))
		}
		report := r.load(lines...)
		require.Equal(t, []int{maxLetters, maxListed}, []int{report.Refused, len(report.Refusals)})
		letters := listed(r.store.DeadLetters(t.Context(), r.Tenant, false, database.Page{Limit: 2 * maxLetters}))
		require.Len(t, letters, maxLetters)
		require.NotContains(t, fmt.Sprint(letters), "oldest")
	})
}

func TestAPanicOnOneRecordRefusesOnlyThatRecord(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		settings, calls := r.store.Pipeline.Settings, 0
		r.store.Pipeline = pipeline.New(pipeline.Options{Settings: func(ctx context.Context, tenant string) (*routing.Analytics, error) {
			if calls++; calls == 1 {
				panic("a bug")
			}
			return settings(ctx, tenant)
		}})
		report := r.load(r.message("1", 1, "a", "customer", "hi", ""), r.message("2", 1, "a", "customer", "hi", ""))
		require.Equal(t, []int{1, 1}, []int{report.Stored, report.Refused})
	})
}

func TestABatchIsTakenInEachShapeAndCountsOnce(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		one, two := r.message("1", 9, "a", "customer", "refund", ""), r.message("2", 8, "a", "agent", "done", "")
		require.Equal(t, ImportReport{Stored: 2, Repeated: 1, Refused: 2, Refusals: []RecordRefusal{
			{3, "it is not JSON, at byte 8"}, {5, "it names another tenant"},
		}}, r.load(one, "", `{"type":`, two, r.message("3", 7, "a", "bot", "hi", `, "tenant": "acme"`), one))
		for batch, records := range map[string]int{
			"\uFEFF" + one + "\r\n\r\n" + two + "\r\n": 2, "[" + one + ",\n" + two + "]": 2, `{"records": [` + one + "]}": 1, "{\n" + one[1:]: 1, "[]": 0, one + "\r" + two: 2,
		} {
			require.Equal(t, ImportReport{Repeated: records, Refusals: []RecordRefusal{}}, r.load(batch), batch)
		}
		require.Equal(t, 2.0, r.sum(finding.Messages))

		for batch, want := range map[string]string{
			"[" + one + ",\n" + two + ",]": "broken on line 2", "id,text\n1,hi": "JSON array", " ": "JSON array", `{"records": 1}`: "JSON array",
			strings.Repeat("{}\n", MaxBatchRecords+1): "at most 20000", "[" + strings.Repeat("1,", MaxBatchRecords) + "1]": "at most 20000",
		} {
			_, err := r.store.Import(t.Context(), r.Tenant, []byte(batch))
			require.ErrorContains(t, err, want)
		}
	})
}

func TestALogsReplyTimesDoNotDependOnTheOrderOfItsBatches(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.load(r.message("2", 28, "a", "agent", "here", ""), r.message("4", 15, "a", "agent", "done", ""))
		r.Wait(60)
		r.load(r.message("1", 31, "a", "customer", "hello", ""), r.message("3", 21, "a", "customer", "and?", ""))
		q := seriestest.Minutes(r.Tenant, monday.Add(-time.Hour), monday)
		q.Metrics, q.Step = []string{finding.ReplySeconds}, 0
		got := must(series.New(series.Options{DB: r.store.db}).Query(t.Context(), q)).Items
		require.Len(t, got, 1)
		require.Equal(t, []float64{120, 300}, []float64{got[0].Points[0].Min, got[0].Points[0].Max})
	})
}

func TestAnOrderFindsItsChatAndEarlierOrdersAnywhereInItsBatch(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		lines := []string{r.order("o-3", 10, "c-1", 30), r.order("o-4", 10, "c-2", 400), r.order("o-5", 10, "", 5000)}
		for i := range atOnce {
			lines = append(lines, r.message(fmt.Sprint(i), 100, "filler", "bot", "hi", ""))
		}
		r.load(append(lines, r.order("o-2", 20, "c-1", 2), r.order("o-1", 60, "c-1", 0.5),
			r.message("1", 40, "a", "customer", "my parcel", `, "customer": "c-1"`), r.message("2", 39, "a", "agent", "on its way", `, "queue": "shop", "agent": "agent-7"`))...)
		require.Equal(t, []float64{5, 32, 32}, []float64{r.sum(finding.Orders), r.sum(finding.SalesAfterChat), r.sum(finding.RepeatPurchases)})
		last := slices.DeleteFunc(all(r.store), func(f finding.Finding) bool { return f.Facts.Amount != 30 })[0]
		labels := finding.Labels{Tenant: r.Tenant, Queue: "shop", Agent: "agent-7", Topic: "delivery"}
		require.Equal(t, finding.Past{ChatAt: r.Now.Add(-39 * time.Minute), Chat: labels, Orders: 2, LastOrderAt: r.Now.Add(-20 * time.Minute)}, last.Facts.Past)
		require.Equal(t, labels, last.Labels)
		require.True(t, must(r.store.Conversation(t.Context(), everybody, "a")).Imported)
	})
}

func TestAnOrderReadsOnlyTheEndOfAHugeConversation(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		lines := []string{r.message("reply", 50, "all", "agent", "here", ""), r.order("near", 45, "guest", 1), r.order("far", 10, "guest", 20)}
		for i := range lookBack {
			lines = append(lines, r.message(fmt.Sprint(i), 48-8*min(i, 1), "all", "customer", "hi", `, "customer": "guest"`))
		}
		r.load(lines...)
		require.Equal(t, []float64{21, 1}, []float64{r.sum(finding.OrderAmount), r.sum(finding.SalesAfterChat)})
	})
}

func TestLabelsPastTheCapAreFoldedAndNoImportCrowdsOutTheSitesOwn(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.configure(func(a *routing.Analytics) { a.MaxSeries = 2 })
		for i, agent := range []string{"x", "y", "z", "x"} {
			r.load(r.message(fmt.Sprint(i), 10-i, "a", "agent", "hi", `, "queue": "shop", "agent": "`+agent+`"`))
		}
		r.Say(r.chat("c-1", "sales"), 1, routing.FromCustomer, "refund")
		var got []string
		for _, f := range all(r.feed()) {
			got = append(got, f.Queue+"/"+f.Agent+"/"+f.Topic)
		}
		require.ElementsMatch(t, []string{"shop/x/", "shop/y/", "(other)/(other)/", "shop/x/", "sales//", "sales/agent-1/", "sales/(other)/(other)"}, got)

		r.Wait((labelLife + time.Hour).Seconds())
		require.NoError(t, r.store.tidy(t.Context(), r.Tenant, r.Config, r.Now, new(series.Horizons)))
		r.load(r.message("new", 0, "a", "agent", "hi", `, "agent": "z"`))
		require.Equal(t, "z", all(r.store)[len(got)].Agent)
	})
}
