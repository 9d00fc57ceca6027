package results

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/routing"
)

func TestAlertsOfOneRuleAndConversationAreOneUntilAcknowledged(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		key := r.chat("c-1", "sales")
		r.Say(key, 1, routing.FromCustomer, furious)
		r.Say(key, 1, routing.FromCustomer, furious+" Call 13800138000")
		r.Say(key, 1, routing.FromAgent, rude)
		alerts := r.alerts(everybody)
		require.Len(t, alerts, 2)
		require.Equal(t, []any{finding.Forbidden, 1, "agent-1"}, []any{alerts[0].Rule, alerts[0].Count, alerts[0].Agent})
		angry := alerts[1]
		require.Equal(t, []any{finding.Angry, 2, uuidOf(key), furious + " Call [phone]"}, []any{angry.Rule, angry.Count, angry.Contact, angry.Text})
		require.Equal(t, angry.ID, must(r.store.Trace(t.Context(), everybody, angry.Event)).Alerts[0].ID)

		support := Scope{Tenant: r.Tenant, Queues: []string{"support"}}
		require.Empty(t, r.alerts(support))
		require.Empty(t, r.alerts(Scope{Tenant: r.Tenant, Wordless: true})[0].Text)
		_, err := r.store.Acknowledge(t.Context(), support, angry.ID, "outsider")
		require.ErrorIs(t, err, ErrNotFound)

		r.Say(key, 1, routing.FromCustomer, furious) // The supervisor has yet to see this one.
		r.feed()
		for _, by := range []string{"first", "second"} {
			require.Equal(t, "first", must(r.store.Acknowledge(t.Context(), everybody, angry.ID, by)).AcknowledgedBy)
		}
		alerts = r.alerts(everybody)
		require.Equal(t, []any{2, r.Now, 1}, []any{len(alerts), alerts[0].At, alerts[0].Count})
		require.Len(t, listed(r.store.Alerts(t.Context(), AlertSearch{Scope: everybody, Page: firstPage, Rule: finding.Angry})), 3)
	})
}

func TestAWaitRaisesOneAlertWhenItsFirstMessageIsOverdue(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Converse("answered", "sales", "hello")
		left := r.chat("left", "sales")
		r.Say(left, 1, routing.FromCustomer, "hello")
		r.Wait(1)
		r.Close(left)
		key := r.Write("c-1", "sales", false)
		r.Say(key, 1, routing.FromCustomer, "hello")
		asked := r.Now
		r.Say(key, 10, routing.FromCustomer, "anyone?")
		r.Accept(key)
		r.Wait(109)
		require.Empty(t, r.alerts(everybody))
		r.Wait(1)
		require.Len(t, r.alerts(everybody), 1)
		r.Wait(60)
		a := r.alerts(everybody)[0]
		require.Equal(t, QualityAlert{
			ID: a.ID, Event: a.Event, Rule: finding.Unanswered, Since: asked, At: asked.Add(2 * time.Minute), Contact: uuidOf(key), Queue: "sales", Agent: "agent-1", Text: "hello", Count: 1,
		}, a)

		r.Say(key, 1, routing.FromAgent, "here")
		require.Equal(t, r.Now, r.alerts(everybody)[0].AnsweredAt)
	})
}

func TestAWaitGoesOnWhenItsChatIsGivenBack(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		key := r.chat("c-1", "sales")
		r.Say(key, 1, routing.FromCustomer, "hello")
		asked := r.Now
		r.Wait(30)
		r.Do(func(c *routing.Change) error { return c.DeclineChat(key, "agent-1") })
		r.Wait(90)
		alerts := r.alerts(everybody)
		require.Len(t, alerts, 1)
		require.Equal(t, []time.Time{asked, {}}, []time.Time{alerts[0].Since, alerts[0].AnsweredAt})
		c := must(r.store.Conversation(t.Context(), everybody, uuidOf(key)))
		require.Equal(t, []any{false, asked}, []any{c.Ended, c.WaitingSince})

		r.Wait(1)
		r.Close(key)
		require.Equal(t, r.Now, r.alerts(everybody)[0].AnsweredAt)
	})
}

func TestAReplyThatWasInTimeButIsHeardLateTakesItsAlertBack(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.load(r.message("1", 10, "a", "customer", "hello", ""))
		require.Len(t, r.alerts(everybody), 1)
		r.load(r.message("2", 9, "a", "agent", "here", ""))
		require.Empty(t, r.alerts(everybody))
	})
}

func TestAnOldLogIsFlaggedAndRaisesNoAlert(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.load(r.message("1", 70, "a", "customer", furious, ""))
		require.Empty(t, r.alerts(everybody))
		require.Equal(t, []string{finding.Angry}, listed(r.store.Conversations(t.Context(), Search{Scope: everybody, Page: firstPage}))[0].Flags)
	})
}

func TestConversationsAndExamplesAreFoundByTheirMessages(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		first := r.Converse("c-1", "sales", "my parcel from the warehouse")
		second := r.Converse("c-2", "support", "a refund")
		third := r.chat("c-3", "sales")
		r.Say(third, 1, routing.FromCustomer, "another parcel")
		find := func(s Search) (contacts []string) {
			for s.Tenant, s.Limit = r.Tenant, 1; ; {
				page, next, err := r.feed().Conversations(t.Context(), s)
				require.NoError(t, err)
				for _, c := range page {
					contacts = append(contacts, c.Contact)
				}
				if s.Cursor = next; next == "" {
					return contacts
				}
			}
		}
		require.Equal(t, []string{uuidOf(third), uuidOf(second), uuidOf(first)}, find(Search{}))
		require.Equal(t, []string{uuidOf(third), uuidOf(first)}, find(Search{Topic: "delivery"}))
		require.Equal(t, []string{uuidOf(second)}, find(Search{Scope: Scope{Queues: []string{"support"}}}))
		require.Equal(t, []string{uuidOf(first)}, find(Search{Page: database.Page{To: monday.Add(1500 * time.Millisecond)}}))

		done, live := must(r.store.Conversation(t.Context(), everybody, uuidOf(first))), must(r.store.Conversation(t.Context(), everybody, uuidOf(third)))
		require.Equal(t, []any{true, 2, []string{"delivery"}, time.Time{}}, []any{done.Ended, done.Messages, done.Topics, done.WaitingSince})
		require.Equal(t, []any{false, r.Now}, []any{live.Ended, live.WaitingSince})
		_, err := r.store.Conversation(t.Context(), Scope{Tenant: r.Tenant, Queues: []string{"support"}}, uuidOf(first))
		require.ErrorIs(t, err, ErrNotFound)

		for term, want := range map[string]int{"Warehouse": 1, "parcel": 2, "ware": 0, "%": 0, "parce_": 0, "\x00": 0} {
			require.Len(t, listed(r.store.Examples(t.Context(), Search{Scope: everybody, Page: firstPage, Term: term})), want, term)
		}
		newest, next, err := r.store.Examples(t.Context(), Search{Scope: everybody, Page: database.Page{Limit: 1}, Topic: "delivery"})
		require.NoError(t, err)
		older := listed(r.store.Examples(t.Context(), Search{Scope: everybody, Page: database.Page{Limit: 1, Cursor: next}, Topic: "delivery"}))
		require.Equal(t, []string{"another parcel", "my parcel from the warehouse"}, []string{newest[0].Text, older[0].Text})
	})
}

func TestOnlyTheNewestOfAnEndlessConversationIsRead(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		lines := []string{r.message("oldest", 10, "endless", "customer", "left out", "")}
		for i := range maxFindings {
			lines = append(lines, r.message(strconv.Itoa(i), 5, "endless", "bot", "hello", ""))
		}
		require.Equal(t, maxFindings+1, r.load(lines...).Stored)
		c := must(r.store.Conversation(t.Context(), everybody, "endless"))
		require.Len(t, c.Findings, maxFindings)
		require.Equal(t, "hello", c.Findings[0].Text)
	})
}
