package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/internal/demo"
	"holdfast/internal/testserver"
	"holdfast/routing"
)

// startDemo returns a client, and each role's name and password, from what the demo prints.
func startDemo(t *testing.T) (admin *client.Client, users map[string][]string) {
	t.Setenv("HOLDFAST_REDIS", "the demo must not read this")
	ctx, stop := context.WithCancel(t.Context())
	output, screen := io.Pipe()
	root := rootCommand()
	root.SetOut(screen)
	root.SetArgs([]string{"demo", "--http-listen", "127.0.0.1:0"})
	go func() { screen.CloseWithError(root.ExecuteContext(ctx)) }()
	t.Cleanup(func() {
		stop()
		_, err := io.Copy(io.Discard, output)
		require.NoError(t, err)
	})
	admin, users = &client.Client{}, map[string][]string{}
	for lines := bufio.NewScanner(output); admin.Token == ""; {
		require.True(t, lines.Scan(), lines.Err())
		switch words := strings.Fields(lines.Text()); {
		case len(words) == 2 && words[0] == "Console:":
			admin.URL = strings.TrimSuffix(words[1], "/")
		case len(words) == 3:
			users[words[0]] = words[1:]
		case len(words) > 4 && words[0] == "curl":
			admin.Token = strings.TrimSuffix(words[4], `"`)
		}
	}
	return admin, users
}

func TestTheDemoHasAFloorThatEachRoleCanUse(t *testing.T) {
	admin, users := startDemo(t)
	ctx := t.Context()
	for _, role := range []string{"admin", "supervisor", "agent", "read_only"} {
		body := fmt.Sprintf(`{"name": %q, "password": %q}`, users[role][0], users[role][1])
		response, err := http.Post(admin.URL+"/v1/session", "application/json", strings.NewReader(body))
		require.NoError(t, err)
		session, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		require.Contains(t, string(session), `"role":"`+role+`"`)
	}

	get := func(path string) []byte {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, admin.URL+path, nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+admin.Token)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		require.Equal(t, http.StatusOK, response.StatusCode, "%s: %s", path, body)
		return body
	}
	var today struct {
		Total struct{ Answered, Abandoned float64 }
	}
	require.NoError(t, json.Unmarshal(get("/v1/reports/queues"), &today))
	require.Greater(t, today.Total.Answered, 1000.0)
	require.NotZero(t, today.Total.Abandoned)
	var chats struct {
		Total struct{ Answered, Rating float64 }
	}
	require.NoError(t, json.Unmarshal(get("/v1/reports/queues?medium=chat"), &chats))
	require.Greater(t, chats.Total.Answered, 500.0)
	require.Greater(t, chats.Total.Rating, 3.0)
	var past api.List[struct{ Key string }]
	require.NoError(t, json.Unmarshal(get("/v1/history/contacts?agent=agent-1002&outcome=completed"), &past))
	require.Equal(t, "RIFF", string(get("/v1/history/contacts/" + url.PathEscape(past.Items[0].Key) + "/recording")[:4]))

	// Analytics has the same past, and the shop's orders.
	require.Contains(t, string(get("/v1/analytics/topics?last=24h")), `"topic":"delivery"`)
	for _, rule := range []string{"angry", "forbidden", "sales_after_chat", "poor_rating"} {
		require.Contains(t, string(get("/v1/analytics/scorecards?last=24h")), `"`+rule+`":{"count":`)
	}
	require.Contains(t, string(get("/v1/analytics/dead-letters")), "time must have a zone")

	// What history exports, the simulator replays.
	replayed := figuresOf(t, "--config", saved(t, "site.yaml", string(get("/v1/config"))), "--calls", saved(t, "calls.csv", string(get("/v1/reports/calls"))))
	require.InEpsilon(t, today.Total.Answered, replayed["answered"], 0.1)

	await := func(what string, is func(api.Contact) bool) (found api.Contact) {
		testserver.Until(t, what, func() error {
			contacts, err := admin.Contacts(ctx, "")
			if i := slices.IndexFunc(contacts, is); i >= 0 {
				found = contacts[i]
				return nil
			}
			return fmt.Errorf("the contacts are %+v: %w", contacts, err)
		})
		return found
	}
	key := await("a call is answered", func(ct api.Contact) bool {
		return ct.State == routing.Talking && ct.Queue == "refunds" && ct.ChatID == ""
	}).Key
	await("a caller waits", func(ct api.Contact) bool { return ct.State == routing.Waiting })
	await("a chat is accepted", func(ct api.Contact) bool { return ct.State == routing.Talking && ct.ChatID != "" })
	require.Contains(t, string(get("/v1/contacts/"+url.PathEscape(key)+"/cards/orders")), `"title":"Order `)
	require.Contains(t, string(get("/v1/articles/search?limit=1&q=where+is+my+parcel")), "Tracking a parcel")
	require.Contains(t, string(get(demo.WidgetPath)), "<script")
	_, err := admin.Hold(ctx, key, true)
	require.NoError(t, err)
	await("the caller is held", func(ct api.Contact) bool { return ct.Key == key && ct.Held })
	_, err = admin.Monitor(ctx, key, "supervisor-1", routing.Listen)
	require.NoError(t, err)
	await("the supervisor listens", func(ct api.Contact) bool {
		return ct.Key == key && slices.Contains(ct.Offers, api.Offer{Agent: "supervisor-1", Role: routing.Listen, Answered: true})
	})
	_, err = admin.Transfer(ctx, key, routing.Transfer{Queue: "billing"})
	require.NoError(t, err)
	await("the caller is transferred", func(ct api.Contact) bool { return ct.Key == key && ct.Queue == "billing" })
	placed, err := admin.Call(ctx, api.OutboundCall{Agent: "agent-1025", Number: "+1 202 555 0142"})
	require.NoError(t, err)
	await("a customer answers", func(ct api.Contact) bool { return ct.Key == placed.Key && ct.State == routing.Talking })
}
