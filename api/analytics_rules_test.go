package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/results"
	"holdfast/api"
)

const longRule = `{"name": "long", "on": "agent_message", "when": "len(text) > 5", "value": "len(text)", "weight": -30, "alert": true}`

var _ = allow(
	rule{route: "GET /v1/analytics/rules", who: forWatchers},
	rule{route: "POST /v1/analytics/rules/check", who: forSupervisors, body: longRule},
	rule{route: "POST /v1/analytics/rules/try", who: forSupervisors, body: longRule},
	rule{route: "POST /v1/analytics/rules/try", who: forSupervisors &^ byScoped, body: longRule, path: "/v1/analytics/rules/try?queue=billing"},
)

// importLines stores messages, each as "queue from text", a second apart.
func (s site) importLines(conversation string, lines ...string) {
	var batch strings.Builder
	for i, line := range lines {
		part := strings.SplitN(line, " ", 3)
		fmt.Fprintf(&batch, `{"type": "message", "id": %d, "time": %d, "conversation": %q, "queue": %q, "from": %q, "text": %q}`+"\n",
			i, time.Now().Unix()-3600+int64(i), conversation, part[0], part[1], part[2])
	}
	s.expect(200, admin, "POST /v1/analytics/records", batch.String())
}

func TestARuleIsTriedOnThePastAndAppliesOnceSaved(t *testing.T) {
	s := newSite(t)
	s.importLines("before", "sales agent abcdef", "sales customer abcdefgh", "billing agent abcdefg", "sales agent abc")
	try := func(token, query string) results.RuleTrial {
		return decode[results.RuleTrial](t, s.expect(200, token, "POST /v1/analytics/rules/try"+query, longRule))
	}
	counts := func(r results.RuleTrial) []any { return []any{r.Tried, r.Met, r.MetBefore, r.Sum, r.Complete} }
	trial := try(admin, "")
	require.Equal(t, []any{3, 2, 0, 13.0, true}, counts(trial))
	require.Equal(t, map[string]float64{"messages": 1, "long": 7, "quality": 50}, trial.Examples[0].Values)
	require.Equal(t, []any{2, 1, 0, 7.0, false}, counts(try(admin, "?limit=2")))
	require.Equal(t, []any{2, 1, 0, 6.0, true}, counts(try(s.token(api.RoleSupervisor, "", "sales"), "")))
	require.Zero(t, try(admin, "?to=2020-01-01").Tried)
	require.Zero(t, try(s.tokenFor("acme"), "").Tried)

	s.expect(200, admin, "PUT /v1/config/rules/long", longRule)
	s.importLines("after", "sales agent abcdef")
	require.Equal(t, []any{4, 3, 1, 19.0, true}, counts(try(admin, "")))
}

func TestAWrongRuleIsRefusedWithItsPositionOnEveryRoute(t *testing.T) {
	s := newSite(t)
	const wrong = `{"name": "r", "on": "order", "when": "amount > 1 and amont < 9"}`
	fault := decode[api.RuleCheck](t, s.expect(200, admin, "POST /v1/analytics/rules/check", wrong)).Faults[0]
	require.Equal(t, []any{"when", 1, 16}, []any{fault.Key, fault.Line, fault.Column})
	require.JSONEq(t, `{"faults": []}`, s.expect(200, admin, "POST /v1/analytics/rules/check", longRule).body)
	require.Equal(t, "body.when:1:16", decode[api.Problem](t, s.expect(422, admin, "POST /v1/analytics/rules/try", wrong)).Errors[0].Location)
	require.Equal(t, fmt.Sprint("body:1:", strings.Index(wrong, "amont")+1), decode[api.Problem](t, s.expect(422, admin, "PUT /v1/config/rules/r", wrong)).Errors[0].Location)
}

func TestTheRulebookShowsAMissingModelAndAFailingRule(t *testing.T) {
	s := newSite(t)
	s.expect(200, admin, "PUT /v1/config/analytics", `{topic_model: absent.model, rules: [{name: angry, disabled: true}, {name: broken, on: message, when: int(text) > 0}]}`)
	s.importLines("c", "sales agent words")
	book := decode[api.Rulebook](t, s.expect(200, admin, "GET /v1/analytics/rules", ""))
	require.Contains(t, book.Models[0].Problem, "absent.model does not exist")
	var got []string
	for _, r := range book.Rules {
		got = append(got, fmt.Sprintln(r.Name, r.BuiltIn, r.Own, r.Disabled, r.Failures.Count))
	}
	require.Subset(t, got, []string{"angry true true true 0\n", "courteous true false false 0\n", "broken false true false 1\n"})
}
