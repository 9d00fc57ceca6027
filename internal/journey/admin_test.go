//go:build real

package journey

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testbrowser"
)

func TestAnAdminAddsLimitsAndRemovesAUser(t *testing.T) {
	s := newShop(t)
	b := s.as("admin")
	b.Link("Users").Click()
	b.Button("Add a user").Click()
	form := b.Dialog()
	form.Field("User name").Fill("Night-Desk")
	form.Field("Agent").Fill("agent-9999")
	form.Field("Password").Fill(password)
	b.Tolerate(`status of 4(12|22) .*/v1/users`)
	form.Button("Save").Click()
	form.Role("alert", "").Shows(`there is no agent "agent-9999"`)
	form.Field("Agent").Fill(s.refunder.id)
	b.Look("user")
	form.Button("Save").Click()
	b.Row("night-desk").Shows("Agent", "All", s.refunder.id)
	b.Look("users")

	theirs := s.browse(testbrowser.English)
	theirs.Field("User name").Fill("night-desk")
	theirs.Field("Password").Fill(password)
	theirs.Button("Sign in").Click()
	theirs.Shows("You are offline")

	b.Button("Edit night-desk").Click()
	form.Field("Role").Choose("Supervisor")
	form.Field("orders").Click()
	s.request("PUT", "/v1/users/night-desk", map[string]any{"role": "read_only", "queues": []string{"refunds"}}, nil)
	form.Button("Save").Click()
	form.Role("alert", "").Shows("Someone else has changed this")
	form.Button("Cancel").Click()
	b.Row("night-desk").Shows("Read-only refunds")

	b.Button("Edit night-desk").Click()
	form.Field("Role").Choose("Supervisor")
	form.Field("orders").Click()
	form.Button("Save").Click()
	form.Gone()
	var saved user
	s.request("GET", "/v1/users/night-desk", nil, &saved)
	require.Equal(t, "supervisor", saved.Role)
	require.ElementsMatch(t, []string{"orders", "refunds"}, saved.Queues)

	theirs.Tolerate(`status of 401`)
	b.Button("Remove night-desk").Click()
	form.Button("Remove").Click()
	b.Row("night-desk").Gone()
	theirs.Button("Sign in").Await()
}

func TestATokenIsShownOnceAndWorksUntilItIsRevoked(t *testing.T) {
	s := newShop(t)
	b := s.as("admin")
	b.Link("API tokens").Click()
	b.Shows("No tokens yet")
	b.Button("Create a token").Click()
	b.Field("Name").Fill("lobby screen")
	b.Field("orders").Click()
	b.Button("Create").Click()
	program := *s.hub.API
	program.Token = b.Field("Secret").Value()
	b.Button("Copy").Click()
	b.Button("Copied").Await()
	b.Look("token")
	b.Button("Close").Click()
	b.Row("lobby screen").Shows("Read-only orders")
	b.Field("Secret").Gone()
	b.Look("tokens")

	queues, err := program.Queues(t.Context())
	require.NoError(t, err)
	require.Len(t, queues, 1)
	b.Button("Revoke lobby screen").Click()
	b.Dialog().Button("Revoke").Click()
	b.Shows("No tokens yet")
	_, err = program.Queues(t.Context())
	require.ErrorContains(t, err, "HTTP 401")
}

func TestAWebhookShowsThatItFailsAndThenThatItDelivers(t *testing.T) {
	var mended atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !mended.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(receiver.Close)
	s := newShop(t, "--webhook-allow", "127.0.0.1/32")
	b := s.as("admin")
	b.Link("Webhooks").Click()
	b.Button("Add a webhook").Click()
	b.Field("Address").Fill(receiver.URL + "/calls")
	b.Field("Description").Fill("Ticket system")
	b.Field("contact.ended").Click()
	b.Look("webhook")
	b.Button("Save").Click()
	require.NotEmpty(t, b.Field("Secret").Value())
	b.Button("Close").Click()

	hook := b.Region("Ticket system")
	hook.Shows("Never", "contact.ended")
	s.abandon(customer(1), ordersNumber)
	hook.Shows("Failing since", "503")
	b.Look("webhooks")
	hook.Button("Retry now").Click() // It also shortens the wait, which has been doubling.
	mended.Store(true)
	hook.Button("Send a test").Click()
	b.Shows("The test arrived: HTTP 200")
	hook.Shows("Working")
	hook.Lacks("Never", "Failing")

	hook.Button("Edit the webhook").Click()
	b.Field("Send events").Click()
	b.Button("Save").Click()
	hook.Shows("Turned off", "contact.ended")
	hook.Button("Remove the webhook").Click()
	b.Dialog().Button("Remove").Click()
	b.Shows("No webhooks yet")
}

func TestTheAuditLogHasANameForEveryWrite(t *testing.T) {
	s := newShop(t)
	b := s.as("admin")
	b.Link("Audit log").Click()
	named := testbrowser.Eval[[]string](b.Field("Action"), "(select) => [...select.options].map((option) => option.value)")

	text, err := s.hub.Get("/openapi.json")
	require.NoError(t, err)
	var description struct {
		Paths map[string]map[string]struct{ OperationID string }
	}
	require.NoError(t, json.Unmarshal([]byte(text), &description))
	var writes []string
	readsByPost := []string{"check-rule", "try-rule"}
	for _, methods := range description.Paths {
		for method, operation := range methods {
			if method != "get" && !slices.Contains(readsByPost, operation.OperationID) {
				writes = append(writes, operation.OperationID)
			}
		}
	}
	require.NotEmpty(t, writes)
	require.Subset(t, named, writes)
}
