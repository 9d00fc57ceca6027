package history

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestANumberIsFoundHoweverItIsTyped(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		abroad, dialled, national := r.Abandon("+442079460123", "sales", 1), r.Abandon("00442079460123", "sales", 1), r.Abandon("02079460123", "sales", 1)
		other, extension, user := r.Abandon("+442079460124", "sales", 1), r.Abandon("123", "sales", 1), r.Abandon("Reception", "sales", 1)
		for _, typed := range []string{
			"+442079460123", " 442079460123", "+44 20 7946 0123", "0044-20-7946-0123", "+44 (0)20 7946 0123", "(020) 7946.0123", "7946 0123",
			"tel:+44-20-7946-0123", "＋４４ ２０ ７９４６ ０１２３", "\u202a+44\u00a020\u20117946\u20110123\u202c",
		} {
			require.Equal(t, []string{national, dialled, abroad}, r.find(Search{Number: typed}), typed)
		}
		require.Equal(t, []string{other}, r.find(Search{Number: "0124"}))
		require.Equal(t, []string{extension}, r.find(Search{Number: "123"}))
		require.Equal(t, []string{user}, r.find(Search{Number: "reception"}))
		require.Equal(t, []string{dialled, abroad}, r.find(Search{Customer: Customer(r.Tenant, "44 2079460123")}))
		for _, typed := range []string{"%", "+", "000", "+33 1 7946 0123", "7946"} {
			require.Empty(t, r.find(Search{Number: typed}), typed)
		}
	})
}

func TestContactsAreFoundByAgentQueueOutcomeAndTime(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Set("agent-1", routing.Ready, "")
		sold, left := r.Talk("5550001", "sales", 60), r.Abandon("5550002", "support", 10)
		r.Set("agent-1", routing.Offline, "")
		r.Set("agent-2", routing.Ready, "")
		passed := r.Call("5550003", "sales")
		r.Answer(passed)
		r.Wait(30)
		r.Join(passed, "support")
		r.Wait(10)
		r.End(passed, routing.Abandoned)
		menu := r.Abandon("5550004", "", 1)

		in := func(queues ...string) Scope { return Scope{Tenant: r.Tenant, Queues: queues} }
		for i, c := range []struct {
			Search
			want []string
		}{
			{Search{}, []string{menu, passed, left, sold}},
			{Search{Agent: "agent-1"}, []string{sold}},
			{Search{Outcome: "abandoned"}, []string{menu, passed, left}},
			{Search{Scope: in("sales")}, []string{passed, sold}},
			{Search{Scope: in("sales", "support")}, []string{passed, left, sold}},
			{Search{Scope: in("support"), Agent: "agent-2", Outcome: "abandoned"}, []string{passed}},
			{Search{Scope: in("support"), Number: "5550001"}, nil},
			{Search{Number: "5550003", Agent: "agent-2"}, []string{passed}},
			{Search{Page: Page{From: monday.Add(65 * time.Second), To: monday.Add(115 * time.Second)}}, []string{passed, left}},
		} {
			require.Equal(t, c.want, r.find(c.Search), "search %d", i)
		}

		require.Len(t, must(r.db.Contact(t.Context(), everybody, passed)).Visits, 2)
		require.NotContains(t, fmt.Sprint(*must(r.db.Contact(t.Context(), in("support"), passed))), "sales")
		for _, scope := range []Scope{in("support"), {Tenant: "other"}} {
			_, err := r.db.Contact(t.Context(), scope, sold)
			require.ErrorIs(t, err, ErrNoContact)
		}
		_, _, err := r.db.Contacts(t.Context(), Search{Page: Page{Cursor: "nonsense"}})
		require.ErrorIs(t, err, ErrCursor)
	})
}

func TestPagesMissNoContactOfOneInstant(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		var keys []string
		for range 7 {
			keys = append(keys, r.Abandon("5550001", "sales", 0))
		}
		for _, s := range []Search{{}, {Number: "5550001"}, {Outcome: "abandoned"}} {
			require.ElementsMatch(t, keys, r.find(s))
		}
	})
}

func TestEachCallbackIsAContactOfItsOwn(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Set("agent-1", routing.Ready, "")
		for range 2 {
			key := r.callback("5550001", "sales")
			r.Answer(key)
			r.End(key, routing.Completed)
			r.Wait(3600)
		}
		keys := r.find(Search{Agent: "agent-1"})
		require.Len(t, keys, 2)
		require.Equal(t, "callback", must(r.db.Contact(t.Context(), everybody, keys[0])).Direction)
	})
}

func TestOnlyCustomersWhomNobodyHasTalkedToSinceAreUnreturned(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Set("agent-1", routing.Ready, "")
		place := func(number string, result routing.Ring) {
			var key string
			r.Do(func(c *routing.Change) (err error) {
				key, err = c.Place(routing.Outbound{Agent: "agent-1", Number: number, Queue: "sales"}, r.ID(), r.ID())
				return err
			})
			if r.Ring(key, "", result); result == routing.Answered {
				r.End(key, routing.Completed)
			}
			r.Wait(10)
		}
		r.Abandon("5550001", "sales", 10)
		r.Talk("5550001", "sales", 10)
		r.Abandon("5550001", "sales", 10)
		r.Abandon("+5550001", "support", 20)
		r.Abandon("5550002", "sales", 10)
		r.Abandon("5550003", "sales", 10)
		r.Abandon("5550004", "sales", 30)
		r.Abandon("5550005", "", 10)
		for _, withheld := range []string{"anonymous", "0000000000", "+266696687"} {
			r.Abandon(withheld, "sales", 10)
		}
		place("5550003", routing.Answered)
		place("5550004", routing.CustomerAway)
		q := r.today()
		r.Wait(24 * 3600)
		r.Talk("+5550002", "support", 10)
		r.Abandon("5550004", "sales", 10)

		unreturned := func(queues ...string) (found []string) {
			for page := (Page{From: q.From, To: q.To, Limit: 1}); ; {
				calls, next, err := r.record().Unreturned(t.Context(), Scope{Tenant: r.Tenant, Queues: queues}, page)
				require.NoError(t, err)
				found = append(found, fmt.Sprintf("%s %s %gs x%d", calls[0].Caller, calls[0].Queue, calls[0].WaitSeconds, calls[0].Abandons))
				if page.Cursor = next; next == "" {
					return found
				}
			}
		}
		require.Equal(t, []string{"5550004 sales 30s x1", "+5550001 support 20s x2"}, unreturned())
		require.Equal(t, []string{"5550004 sales 30s x1", "5550001 sales 10s x1"}, unreturned("sales"))
	})
}
