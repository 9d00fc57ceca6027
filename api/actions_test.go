package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/routing"
)

// talking returns a site where agent a has the recorded contact "k", and b is free.
func talking(t *testing.T) (site, routing.Report) {
	s := newSite(t)
	must(s.Admin.SetState(t.Context(), "b", routing.Ready, ""))
	report := answered(s.call("k", "sales", time.Minute), "a", 0)
	report.Legs[0].Offer.Record, report.Legs[0].Offer.WrapUp = "/r/k.wav", time.Minute
	s.observe(report)
	return s, report
}

// asWorker waits for a new wish on "k", and then does what a worker might. The channel closes when it has.
func (s site) asWorker(do func(*routing.Change, routing.Contact)) <-chan struct{} {
	tenant, done := s.Options.Service.Tenant(acd.DefaultTenant), make(chan struct{})
	go func() {
		defer close(done)
		for ct := new(routing.Contact); s.t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			if tenant.Peek(func(f *routing.Floor) { ct = f.Contact("k") }); ct.Wish != (routing.Wish{Handling: ct.Done}) {
				s.change(func(c *routing.Change) { do(c, *ct) })
				return
			}
		}
	}()
	return done
}

func carryOut(c *routing.Change, ct routing.Contact) {
	c.Conduct(ct.Key, "worker")
	if conducted := c.Contacts[ct.Key]; conducted != nil {
		ct = *conducted
	}
	report := ct.Report()
	if report.Done = ct.Wish.Handling; ct.Wish.Transfer != (routing.Transfer{}) {
		report.Outcome = routing.Transferred
	}
	c.Observe(report)
}

func TestHoldRecordingAndTransferAnswerOnceTheyAreDone(t *testing.T) {
	s, _ := talking(t)
	do := func(route, body string) api.Contact {
		done := s.asWorker(carryOut)
		ct := decode[api.Contact](t, s.expect(200, admin, route, body))
		<-done
		require.False(t, ct.Pending)
		return ct
	}
	require.True(t, do("PUT /v1/contacts/k/hold", `{"held": true}`).Held)
	require.True(t, must(s.Admin.Hold(t.Context(), "k", true)).Held, "a repeat has nothing to wait for")
	require.True(t, do("PUT /v1/contacts/k/recording", `{"paused": true}`).RecordingPaused)
	require.False(t, do("PUT /v1/contacts/k/hold", `{"held": false}`).Held)
	require.Equal(t, routing.Ended, do("POST /v1/contacts/k/transfer", `{"extension": "9000 XML default"}`).State)
}

func TestAWishThatIsDroppedIsAConflict(t *testing.T) {
	s, report := talking(t)
	refuse := func(c *routing.Change, _ routing.Contact) { c.Refuse("k") }
	done := s.asWorker(refuse)
	_, err := s.Admin.PauseRecording(t.Context(), "k", true)
	require.ErrorContains(t, err, "no --switch for this call's switch, fs/1 (HTTP 409)")
	<-done

	done = s.asWorker(refuse)
	_, err = s.Admin.Transfer(t.Context(), "k", routing.Transfer{Queue: "billing"})
	require.ErrorContains(t, err, "--switch")
	<-done

	report.Outcome = routing.Completed
	done = s.asWorker(func(c *routing.Change, _ routing.Contact) { c.Observe(report) })
	require.Contains(t, s.expect(409, admin, "PUT /v1/contacts/k/hold", `{"held": true}`).body, "ended first")
	<-done
}

func TestAWishThatNoWorkerTakesStaysPending(t *testing.T) {
	t.Parallel()
	s, _ := talking(t)
	ct := decode[api.Contact](t, s.expect(202, admin, "PUT /v1/contacts/k/hold", `{"held": true}`))
	require.True(t, ct.Pending)
	require.False(t, ct.Held)
}

func TestAnActionThatCannotBeDoneSaysWhy(t *testing.T) {
	s, _ := talking(t)
	s.observe(s.call("waiting", "billing", 0))
	for _, c := range []struct {
		status      int
		route, body string
	}{
		{404, "PUT /v1/contacts/none/hold", `{"held": true}`},
		{409, "PUT /v1/contacts/waiting/hold", `{"held": true}`},
		{422, "PUT /v1/contacts/k/hold", `{}`},
		{409, "GET /v1/contacts/k/explain", ""},
		{409, "PUT /v1/contacts/k/priority", `{"seconds": 1}`},
		{422, "PUT /v1/contacts/waiting/priority", `{"seconds": 86401}`},
		{422, "POST /v1/contacts/k/transfer", `{}`},
		{422, "POST /v1/contacts/k/transfer", `{"queue": "sales", "extension": "1"}`},
		{422, "POST /v1/contacts/k/transfer", `{"extension": "hangup inline"}`},
		{404, "POST /v1/contacts/k/transfer", `{"queue": "none"}`},
		{404, "POST /v1/contacts/k/transfer", `{"agent": "none"}`},
		{422, "POST /v1/contacts/k/consult", `{}`},
		{409, "POST /v1/contacts/k/consult", `{"queue": "billing"}`},
		{409, "POST /v1/contacts/k/consult/cancel", ""},
		{422, "POST /v1/contacts/k/monitor", `{"agent": "b", "mode": "consult"}`},
		{409, "POST /v1/contacts/k/monitor", `{"agent": "a", "mode": "listen"}`},
		{409, "PUT /v1/agents/a/wrap-up", `{"seconds": 0}`},
		{409, "PUT /v1/agents/b/code", `{"code": "sale"}`},
		{422, "PUT /v1/agents/a/code", `{"code": "sale"}`},
	} {
		s.expect(c.status, admin, c.route, c.body)
	}
}

func TestAConsultantAndASupervisorShowAmongTheOffers(t *testing.T) {
	s, _ := talking(t)
	ctx := t.Context()
	must(s.Admin.PutAgent(ctx, routing.Profile{ID: "lead", Endpoint: "user/9"}))
	must(s.Admin.Consult(ctx, "k", "", "sales"))
	ct := must(s.Admin.Monitor(ctx, "k", "lead", routing.Whisper))
	require.Equal(t, "a", ct.Agent)
	require.Equal(t, []api.Offer{{Agent: "a", Answered: true}, {Agent: "b", Role: routing.Consult}, {Agent: "lead", Role: routing.Whisper}}, ct.Offers)
	s.expect(202, admin, "POST /v1/contacts/k/consult/cancel", "")

	var dismissed []bool
	s.Options.Service.Tenant(acd.DefaultTenant).Peek(func(f *routing.Floor) {
		for _, o := range f.Contact("k").Offers {
			dismissed = append(dismissed, o.Dismissed)
		}
	})
	require.Equal(t, []bool{false, true, false}, dismissed)
}

func TestPriorityMovesACallerAndExplainSaysWhyTheyWait(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	must(s.Admin.SetState(ctx, "b", routing.Paused, "lunch"))
	s.observe(s.call("early", "sales", time.Minute), s.call("late", "sales", 0))
	require.Equal(t, 2, must(s.Admin.Explain(ctx, "late")).Position)
	require.InDelta(t, 120, must(s.Admin.Prioritise(ctx, "late", 2*time.Minute)).PrioritySeconds, 0)
	require.Equal(t, []string{"late", "early"}, keysOf(must(s.Admin.Contacts(ctx, "sales"))))
	require.Equal(t, api.Explanation{
		Position: 1, Needs: routing.Skills{"sales": 1}, OpenTier: routing.MaxTier, Counts: map[string]int{"paused": 1, "offline": 1},
		Agents: []api.PassedOver{{Agent: "b", Why: "paused", Detail: "lunch"}},
	}, decode[api.Explanation](t, s.expect(200, admin, "GET /v1/contacts/late/explain?limit=1", "")))
}

func TestAWrapUpCanBeCodedExtendedAndEnded(t *testing.T) {
	s, report := talking(t)
	ctx := t.Context()
	s.expect(200, admin, "PUT /v1/config/queues/sales", "wrap_up_codes: [sale]")
	report.Outcome = routing.Completed
	s.observe(report)
	coded := must(s.Admin.Code(ctx, "a", "sale"))
	require.Equal(t, []string{"k", "sale"}, []string{coded.LastContact, coded.LastCode})
	require.WithinDuration(t, time.Now().Add(time.Hour), must(s.Admin.SetWrapUp(ctx, "a", time.Hour)).WrapUpUntil, time.Minute)
	require.Equal(t, routing.Idle, must(s.Admin.SetWrapUp(ctx, "a", 0)).Activity)
}
