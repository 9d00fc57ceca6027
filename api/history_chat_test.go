package api_test

import (
	"errors"
	"net/url"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/api"
	"holdfast/routing"
)

// wrote has agent a accept a customer's chat and answer it, and returns its key.
func (s site) wrote(customer string, closed bool) (key string) {
	tenant := s.Options.Service.Tenant(acd.DefaultTenant)
	for _, step := range []func(*routing.Change) error{
		func(c *routing.Change) (err error) {
			key, err = c.OpenChat(routing.Opening{ID: uuid.NewString(), Customer: customer, To: routing.Destination{Queue: "sales"}})
			return errors.Join(err, c.SetState("a", routing.Ready, ""))
		},
		func(c *routing.Change) error {
			offered := c.Floor().Dispatch(tenant.Now(), 1, uuid.NewString)
			c.Records, c.Events = offered.Records, offered.Events
			return nil
		},
		func(c *routing.Change) error {
			err := c.AcceptChat(key, "a")
			must(c.Say(key, routing.Message{ID: "1", From: routing.FromCustomer, Text: "my address"}))
			must(c.Say(key, routing.Message{ID: "1", From: routing.FromAgent, Text: "noted"}))
			if closed {
				return errors.Join(err, c.CloseChat(key), c.RateChat(key, 5, "kind"))
			}
			return err
		},
	} {
		require.NoError(s.t, tenant.Update(s.t.Context(), step))
	}
	return key
}

func TestAnAgentSeesTheHistoryOfThoseWhoseChatsTheyHold(t *testing.T) {
	s := newSite(t)
	agent := s.token(api.RoleAgent, "a")
	call, sip := s.talked("+5550100", "1", 0), s.talked("Shopper", "2", 0)
	earlier, other, anonymous := s.wrote("Shopper", true), s.wrote("shopper", true), s.wrote("", true)
	named, numbered, unnamed := s.wrote("Shopper", false), s.wrote("555 0100", false), s.wrote("", false)
	s.recorded("")
	require.Equal(t, []string{named, earlier}, s.found(agent, "customer=Shopper"))
	require.Equal(t, []string{numbered, call}, s.found(agent, "number="+url.QueryEscape("555 0100")))
	require.Equal(t, []string{unnamed}, s.found(agent, "customer=anonymous"))
	require.Empty(t, s.found(admin, "customer=anonymous"))
	require.Equal(t, []string{call}, s.found(admin, "customer=5550100&medium=call"))
	require.Len(t, decode[history.PastContact](t, s.expect(200, agent, pastPath(earlier), "")).Messages, 2)
	for _, route := range []string{"GET /v1/history/contacts?customer=shopper", pastPath(other), pastPath(anonymous), pastPath(sip)} {
		s.expect(403, agent, route, "")
	}
}

func TestAPastTranscriptIsGuardedAndCanBeErased(t *testing.T) {
	s := newSite(t)
	key := s.wrote("Shopper", true)
	s.recorded("")
	require.NotRegexp(t, "my address|kind", s.expect(200, s.token(api.RoleReadOnly, ""), pastPath(key), "").body)
	past := decode[history.PastContact](t, s.expect(200, admin, pastPath(key), ""))
	require.Equal(t, []string{"my address", "kind"}, []string{past.Messages[0].Text, past.Comment})
	require.Equal(t, past.ChatID, s.recorded("action=read-transcript")[0].Target)

	days := "&from=" + past.ArrivedAt.Format(time.DateOnly)
	for query, offered := range map[string]string{"": "0", "&medium=chat": "1"} {
		require.Subset(t, s.table("GET /v1/reports/queues.csv?queue=sales" + days + query)[0], map[string]string{"chats": "1", "offered": offered, "replies": "1", "rating": "5"})
	}

	for _, body := range []string{`{}`, `{"number": "Shopper"}`, `{"customer": "anonymous"}`, `{"customer": "Shopper", "number": "5550100"}`} {
		s.expect(422, admin, "POST /v1/history/erasures", body)
	}
	require.Equal(t, 1, decode[history.Erasure](t, s.expect(200, admin, "POST /v1/history/erasures", `{"customer": "Shopper"}`)).Contacts)
	s.expect(404, admin, pastPath(key), "")
	s.expect(404, admin, "GET /v1/chats/"+past.ChatID+"/messages", "")
}
