package scenario

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/finding"
	"holdfast/analytics/results"
	"holdfast/analytics/series"
	"holdfast/api"
	"holdfast/internal/testcluster"
	"holdfast/routing"
)

const (
	analyzedSite = "queues: [{name: sales}]\nanalytics: {unanswered: 5s}\n"
	angryMessage = "This is terrible, I am furious! Worst service ever. Refund my card 4111 1111 1111 1111"
)

func TestAChatComesOutAsAFindingAPointAndAnAlert(t *testing.T) {
	h := testcluster.New(t, "holdfast")
	h.WithConfig(analyzedSite)
	h.Start()
	followAChat(t, h, h)
}

// says opens a chat in which a customer says one thing, and returns its id.
func says(t *testing.T, h *testcluster.Holdfast, text string) string {
	chat, err := h.API.OpenChat(t.Context(), api.ChatRequest{Queue: "sales", Customer: "+5550100"})
	require.NoError(t, err)
	_, err = h.API.Say(t.Context(), chat.ID, api.MessageRequest{ID: "1", From: routing.FromCustomer, Text: text})
	require.NoError(t, err)
	return chat.ID
}

func alertOf(t *testing.T, h *testcluster.Holdfast, chat, rule string) (results.QualityAlert, error) {
	alerts, err := h.API.QualityAlerts(t.Context())
	if i := slices.IndexFunc(alerts, func(a results.QualityAlert) bool { return a.Contact == chat && a.Rule == rule }); i >= 0 {
		return alerts[i], nil
	}
	return results.QualityAlert{}, fmt.Errorf("no alert is %s among %d; the error is %q", rule, len(alerts), fmt.Sprint(err))
}

// followAChat takes a message through hub's API, and analyst's analytics role, across a kill of that and a replay.
func followAChat(t *testing.T, hub, analyst *testcluster.Holdfast) {
	awaitAlert := func(chat, rule string) (alert results.QualityAlert) {
		hub.Await("the alert", func() (err error) {
			alert, err = alertOf(t, hub, chat, rule)
			return err
		})
		return alert
	}
	count := func(metric string) (n int64) {
		text, err := ask(hub, "GET /v1/analytics/series?last=1h&step=1m&metric="+metric, "")
		require.NoError(t, err)
		var set series.SeriesSet
		require.NoError(t, json.Unmarshal(text, &set))
		for _, s := range set.Items {
			for _, p := range s.Points {
				n += p.Count
			}
		}
		return n
	}
	chat := says(t, hub, angryMessage)
	alert := awaitAlert(chat, finding.Angry)
	conversation, err := hub.API.Conversation(t.Context(), alert.Contact)
	require.NoError(t, err)
	said := conversation.Findings[slices.IndexFunc(conversation.Findings, func(f results.Found) bool { return f.ID == alert.Event })]
	require.Equal(t, []any{"This is terrible, I am furious! Worst service ever. Refund my card [card]", "sales", false}, []any{said.Text, said.Queue, said.Late})
	require.EqualValues(t, 1, count(finding.Angry))

	analyst.Kill()
	analyst.Start()
	awaitAlert(says(t, hub, angryMessage), finding.Angry)
	require.Equal(t, alert.Event, awaitAlert(chat, finding.Unanswered).Event)

	_, err = ask(hub, "PUT /v1/config/rules/cards", `{"on": "customer_message", "when": "text contains '[card]'"}`)
	require.NoError(t, err)
	for _, changed := range []string{"2 changed", "0 changed"} {
		out, err := exec.Command(testcluster.Binary(t), "replay", "--from", "1h", "--url", hub.API.URL, "--admin-token", testcluster.Token).CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Regexp(t, `read [1-9]\d* events and added 0 missing findings; judged 4 findings again, of which `+changed, string(out))
		require.Equal(t, []int64{2, 2, 2}, []int64{count(finding.Messages), count(finding.Angry), count("cards")})
	}
}
