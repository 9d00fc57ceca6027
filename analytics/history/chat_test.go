package history

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

const awkward = "<b>你好</b>\x00\r\n"

// longChat goes from the bot to agent-1 in sales, and on to agent-2 in support.
func (r *rig) longChat(customer string) string {
	key := r.Write(customer, "sales", true)
	r.Say(key, 1, routing.FromCustomer, awkward)
	r.Say(key, 0, routing.FromBot, "one moment")
	r.Do(func(c *routing.Change) error { return c.HandOver(key) })
	r.Say(key, 5, routing.FromCustomer, "anyone?")
	r.Wait(25)
	r.Set("agent-1", routing.Ready, "")
	r.Accept(key)
	r.Say(key, 4, routing.FromAgent, "hello") // 34 s after joining, and 4 s after accepting.
	r.Say(key, 1, routing.FromAgent, "how can I help?")
	r.Say(key, 10, routing.FromCustomer, "my order")
	r.Say(key, 3, routing.FromCustomer, "is late")
	r.Say(key, 5, routing.FromAgent, "I will pass you on") // 8 s after the first of those.
	r.Say(key, 1, routing.FromCustomer, "thanks")
	r.Do(func(c *routing.Change) error { return c.Transfer(key, routing.Transfer{Queue: "support"}) })
	r.Wait(60)
	r.Set("agent-2", routing.Ready, "")
	r.Accept(key)
	r.Say(key, 3, routing.FromAgent, "it comes today")
	r.Close(key)
	r.Wait(1)
	r.Do(func(c *routing.Change) error { return c.CodeChat(key, "complaint") })
	r.Do(func(c *routing.Change) error { return c.RateChat(key, 4, "quick enough") })
	return key
}

func texts(c *PastContact) (all []string) {
	for _, m := range c.Messages {
		all = append(all, m.Text)
	}
	return all
}

func TestAChatIsKeptWithItsTranscript(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		key := r.longChat("shopper:7")
		c := must(r.record().Contact(t.Context(), everybody, key))
		require.Equal(t, []string{awkward, "one moment", "anyone?", "hello", "how can I help?", "my order", "is late", "I will pass you on", "thanks", "it comes today"}, texts(c))
		require.Equal(t, []any{OfChats, "shopper:7", "web", 4, "quick enough", "complaint"}, []any{c.Medium, c.Caller, c.Gateway, c.Rating, c.Comment, c.Visits[1].Rounds[0].Code})
		require.Equal(t, Message{ID: c.Messages[9].ID, From: routing.FromAgent, Agent: "agent-2", Text: "it comes today", At: c.EndedAt, Visit: 2}, c.Messages[9])
		require.Empty(t, c.Messages[5].Agent, "the customer wrote it")
		require.Equal(t, c, must(r.db.Chat(t.Context(), everybody, r.Contact(key).Channel)))

		require.Equal(t, []string{"it comes today"}, texts(must(r.db.Contact(t.Context(), Scope{Tenant: r.Tenant, Queues: []string{"support"}}, key))))
		wordless := must(r.db.Contact(t.Context(), Scope{Tenant: r.Tenant, Wordless: true}, key))
		require.Equal(t, []any{4, "", 0}, []any{wordless.Rating, wordless.Comment, len(wordless.Messages)})
		for scope, id := range map[string]string{r.Tenant: "", "other": c.ChatID} {
			_, err := r.db.Chat(t.Context(), Scope{Tenant: scope}, id)
			require.ErrorIs(t, err, ErrNoContact)
		}
	})
}

func TestChatsHaveFiguresOfTheirOwn(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Abandon("5550001", "sales", 10)
		calls := r.queues(r.today()).Total
		r.longChat("5550001")
		r.Close(r.Write("5550002", "sales", false))
		r.Close(r.Write("", "sales", true))

		calls.Chats, calls.SelfServed = 3, 1
		calls.FirstReplySeconds, calls.Replies, calls.ReplySeconds, calls.Ratings, calls.Rating = new(34.0), 3, new(5.0), 1, new(4.0)
		require.Equal(t, calls, r.queues(r.today()).Total, "no other figure has changed")
		require.Len(t, slices.Collect(func(yield func(Call) bool) {
			for c, err := range r.db.Calls(t.Context(), r.today()) {
				yield(must(c, err))
			}
		}), 1)
		unreturned, _, err := r.db.Unreturned(t.Context(), everybody, Page{From: monday, To: r.Now.Add(time.Hour), Limit: 10})
		require.NoError(t, err)
		require.Len(t, unreturned, 1)
		require.Equal(t, "5550001", unreturned[0].Caller)

		q := r.today()
		q.Medium = OfChats
		sales, agents := r.queues(q).Items[0], r.agents(q).Items
		require.Equal(t, []any{2, 2, 1, 1, 30.0, 1, 6.0}, []any{sales.Chats, sales.Offered, sales.Answered, sales.Abandoned, *sales.AnswerSeconds, sales.Handled, *sales.ReplySeconds})
		require.Equal(t, sales.Work, agents[0].Work)
		require.Equal(t, Work{
			Rings: 1, Handled: 1, TalkSeconds: 3, HandleSeconds: new(3.0), Codes: map[string]int{"complaint": 1}, Replies: 1, ReplySeconds: new(3.0), Ratings: 1, Rating: new(4.0),
		}, agents[1].Work)
		require.Equal(t, r.queues(q).Total.Figures, r.intervals(q, time.Hour).Total.Figures)
	})
}

func TestACustomersCallsAndChatsAreFoundByTheirID(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Set("agent-1", routing.Ready, "")
		call, sip := r.Talk("+442079460123", "sales", 1), r.Talk("oAbC", "sales", 1)
		chats := map[string]string{}
		for _, id := range []string{"+44 20 7946 0123", "oAbC", "oabc", "42", ""} {
			chats[id] = r.Converse(id, "sales", "hello")
		}
		for id, want := range map[string][]string{"00442079460123": {chats["+44 20 7946 0123"], call}, "oAbC": {chats["oAbC"]}, "42": {chats["42"]}, chats[""]: {chats[""]}} {
			require.Equal(t, want, r.find(Search{Customer: CustomerOf(r.Tenant, id)}), id)
		}
		require.Empty(t, CustomerOf(r.Tenant, routing.Anonymous))
		require.Equal(t, []string{sip, call}, r.find(Search{Medium: OfCalls, Agent: "agent-1"}))
		require.Len(t, r.find(Search{Medium: OfChats}), len(chats))
	})
}

func TestAnErasedChatStaysSoInAnyOrder(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		key := r.longChat("Shopper:7")
		anonymous := r.Converse("", "sales", "my card")
		r.Converse("shopper:7", "sales", "another's words")
		r.Emit("audit", AuditEntry{Action: "run-action", Target: key + "/orders", Detail: map[string]any{"customer": "Shopper:7"}})
		before, id := r.queues(r.today()), r.Contact(key).Channel
		for _, customer := range []string{"Shopper:7", anonymous} {
			require.Equal(t, 1, r.erase(customer).Contacts)
		}
		require.Equal(t, before, r.queues(r.today()), "the totals stay")
		_, err := r.db.Chat(t.Context(), everybody, id)
		require.ErrorIs(t, err, ErrNoContact)
		r.Wait(1)
		r.Converse("Shopper:7", "support", "later words")
		want := dump(t, r.record(), tables...)
		for seed := range uint64(3) {
			db, events, random := r.open(r.newURL()), slices.Concat(r.Events, r.Events), rand.New(rand.NewPCG(seed, 0))
			random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
			for batch := range slices.Chunk(events, 7) {
				require.NoError(t, db.Record(t.Context(), batch))
			}
			require.Equal(t, want, dump(t, db, tables...))
		}
		all := strings.Join(want, "\n")
		require.Contains(t, all, "another's words")
		require.Contains(t, all, "later words")
		require.NoError(t, r.db.Database.Flush(t.Context()))
		for _, path := range must(filepath.Glob(r.db.Database.File + "*")) {
			if r.db.Database.File != "" {
				all += string(must(os.ReadFile(path)))
			}
		}
		for _, trace := range []string{id, "is late", "quick enough", "my card", `"customer":"Shopper`} {
			require.False(t, strings.Contains(all, trace), trace)
		}
	})
}

func TestRetentionTakesTranscriptsForGood(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.longChat("old")
		r.Wait(48 * 3600)
		kept := r.Converse("new", "sales", "hello")
		require.NoError(t, r.record().Expire(t.Context(), r.Tenant, r.Now.Add(-24*time.Hour)))
		require.Equal(t, []string{kept}, r.find(Search{Medium: OfChats}))
		require.Len(t, dump(t, r.record(), "messages"), 2)
	})
}
