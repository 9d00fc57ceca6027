package api_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/database"
	"holdfast/analytics/history"
	"holdfast/analytics/results"
	"holdfast/api"
	"holdfast/internal/testserver"
	"holdfast/routing"
)

var _ = allow(
	rule{route: "POST /v1/analytics/records", who: forSupervisors &^ byScoped, body: "[]"},
	rule{route: "GET /v1/analytics/dead-letters", who: forSupervisors &^ byScoped},
	rule{route: "GET /v1/analytics/alerts", who: forWatchers},
	rule{route: "GET /v1/analytics/alerts", who: forWatchers &^ byScoped, path: "/v1/analytics/alerts?queue=billing"},
	rule{route: "POST /v1/analytics/alerts/{id}/acknowledge", who: forSupervisors},
	rule{route: "GET /v1/analytics/conversations", who: forWatchers},
	rule{route: "GET /v1/analytics/conversations/{id}", who: forWatchers},
	rule{route: "GET /v1/analytics/examples", who: forSupervisors},
	rule{route: "GET /v1/analytics/events/{id}", who: forWatchers},
	rule{route: "POST /v1/analytics/replay", who: forAdmins, body: `{"from": "2020-01-01"}`},
)

const furious = "This is terrible, I am furious! Worst service ever, useless idiots!"

// angryChat returns the alert of a new chat in sales.
func (s site) angryChat() (alert results.QualityAlert) {
	chat := must(s.Admin.OpenChat(s.t.Context(), api.ChatRequest{Queue: "sales", Customer: salesCaller}))
	must(s.Admin.Say(s.t.Context(), chat.ID, api.MessageRequest{ID: "1", From: routing.FromCustomer, Text: furious}))
	testserver.Until(s.t, "the alert is raised", func() error {
		for _, alert = range must(s.Admin.QualityAlerts(s.t.Context())) {
			return nil
		}
		return errors.New("there is none")
	})
	require.Equal(s.t, chat.ID, alert.Contact)
	return alert
}

func TestWordsInAnalyticsAreForThoseWhoMayReadTheTranscriptAndAreAudited(t *testing.T) {
	s := newSite(t)
	alert := s.angryChat()
	watcher, outsider, acme := s.token(api.RoleReadOnly, ""), s.token(api.RoleSupervisor, "", "billing"), s.tokenFor("acme")
	paths := []string{"alerts", "examples", "conversations/" + alert.Contact, "events/" + alert.Event}
	for _, path := range paths {
		route := "GET /v1/analytics/" + path
		body := s.expect(200, s.token(api.RoleSupervisor, "", "sales"), route, "").body
		require.Contains(t, body, furious)
		require.NotContains(t, body, salesCaller[1:])
		require.NotContains(t, body, history.CustomerOf("default", salesCaller))
		_, body = s.status(watcher, route, "")
		require.NotContains(t, body, "furious")
		for _, token := range []string{outsider, acme} {
			_, body = s.status(token, route, "")
			require.NotContains(t, body, alert.Contact)
		}
	}
	s.expect(404, outsider, "POST /v1/analytics/alerts/"+alert.ID+"/acknowledge", "")
	s.expect(200, admin, "POST /v1/analytics/alerts/"+alert.ID+"/acknowledge", "")
	require.Empty(t, must(s.Admin.QualityAlerts(t.Context())))

	audited := func(query string) []history.AuditEntry {
		_, body := s.status(admin, "GET /v1/audit?"+query, "")
		return decode[api.List[history.AuditEntry]](t, answer{body: body}).Items
	}
	require.Eventually(t, func() bool { return len(audited("action=acknowledge-alert&target="+alert.ID)) == 1 }, time.Minute, 20*time.Millisecond)
	require.Len(t, audited("action=read-transcript&target="+alert.Contact), 1+len(paths), "the admin, and each supervisor")
}

func TestOpenAlertsAreThoseOfAWeekUnlessAPeriodIsGiven(t *testing.T) {
	s := newSite(t)
	alert := s.angryChat()
	require.NoError(t, s.Options.History.Database.Write(t.Context(), func(tx *database.Tx) error {
		return tx.Exec("UPDATE alerts SET at = ? WHERE id = ?", time.Now().AddDate(0, 0, -8).UnixMicro(), alert.ID)
	}))
	require.NotContains(t, s.expect(200, admin, "GET /v1/analytics/alerts", "").body, alert.ID)
	for _, query := range []string{"from=2020-01-01", "state=all"} {
		require.Contains(t, s.expect(200, admin, "GET /v1/analytics/alerts?"+query, "").body, alert.ID)
	}
}

func TestErasingACustomerReachesAnalyticsAndAReplayOfTheLog(t *testing.T) {
	s := newSite(t)
	alert := s.angryChat()
	must(s.Admin.CloseChat(t.Context(), alert.Contact))
	s.expect(200, admin, "POST /v1/history/erasures", `{"number": "`+salesCaller+`"}`)
	events := 0
	for step, more := (api.ReplayRequest{From: "2020-01-01"}), true; more; more = step.Cursor != "" {
		done := must(s.Admin.Replay(t.Context(), step))
		events, step.Cursor = events+done.Events, done.NextCursor
	}
	require.Greater(t, events, 3)
	for _, path := range []string{"alerts?state=all", "examples", "conversations", "events/" + alert.Event} {
		require.NotRegexp(t, "furious|"+alert.Contact, s.expect(200, admin, "GET /v1/analytics/"+path, "").body)
	}
	for _, body := range []string{`{"from": "soon"}`, `{"from": " "}`, `{"from": "2190-01-01"}`, `{"from": "2020-01-01", "cursor": "x"}`} {
		s.expect(422, admin, "POST /v1/analytics/replay", body)
	}
}

func TestABatchIsAuditedAndTakenWhole(t *testing.T) {
	s := newSite(t)
	var batch strings.Builder
	for i := range 12 {
		fmt.Fprintf(&batch, `{"type": "order", "id": %d, "time": %d, "amount": 1, "note": %q}`+"\n", i, time.Now().Unix(), strings.Repeat("x", 100<<10))
	}
	require.Equal(t, 12, must(s.Admin.ImportRecords(t.Context(), []byte(batch.String()))).Stored)
	require.Eventually(t, func() bool {
		_, body := s.status(admin, "GET /v1/audit?action=import-records", "")
		return strings.Contains(body, `"stored":12`)
	}, time.Minute, 20*time.Millisecond)

	keyed := must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/v1/analytics/records", strings.NewReader(batch.String())))
	keyed.Header = http.Header{"Authorization": {"Bearer " + admin}, "Idempotency-Key": {"k"}}
	response, err := http.DefaultClient.Do(keyed)
	require.NoError(t, err)
	defer func() { require.NoError(t, response.Body.Close()) }()
	require.Equal(t, 12, decode[results.ImportReport](t, answer{body: string(must(io.ReadAll(response.Body)))}).Repeated)

	s.expect(422, admin, "POST /v1/analytics/records", "id,text\n1,hi")
	s.expect(413, admin, "POST /v1/analytics/records", strings.Repeat("{}\n", results.MaxBatchRecords+1))
}
