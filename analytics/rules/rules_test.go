package rules

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/analytics/finding"
	"holdfast/routing"
)

type values = map[string]float64

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

func said(from, text string, facts finding.Facts) *finding.Finding {
	return &finding.Finding{Kind: finding.Message, Type: routing.ChatMessage, From: from, Text: text, Facts: facts}
}

func order(past finding.Past) *finding.Finding {
	return &finding.Finding{Kind: finding.Order, Type: finding.Order, At: noon, Facts: finding.Facts{Amount: 50, Past: past}}
}

func judged(t *testing.T, f *finding.Finding, own ...routing.Rule) *finding.Finding {
	set, wrong := New(own)
	require.Empty(t, wrong)
	require.Empty(t, set.Judge(f))
	return f
}

func TestTheBuiltInRulesNeedNoSettings(t *testing.T) {
	polite, rude := []string{"please"}, []string{"shut up"}
	for name, c := range map[string]struct {
		f      *finding.Finding
		want   values
		alerts []string
	}{
		"a mild complaint":     {said("customer", "x", finding.Facts{Sentiment: -0.4}), values{"messages": 1, "sentiment": -0.4}, nil},
		"an angry customer":    {said("customer", "x", finding.Facts{Sentiment: -0.8, Forbidden: rude}), values{"messages": 1, "sentiment": -0.8, "angry": 1}, []string{"angry"}},
		"a plain reply":        {said("agent", "x", finding.Facts{Sentiment: -0.8}), values{"messages": 1, "quality": 80}, nil},
		"a courteous reply":    {said("agent", "x", finding.Facts{Courtesy: polite}), values{"messages": 1, "quality": 100, "courteous": 1}, nil},
		"courtesy is no cover": {said("agent", "x", finding.Facts{Courtesy: polite, Forbidden: rude}), values{"messages": 1, "quality": 0, "courteous": 1, "forbidden": 1}, []string{"forbidden"}},
		"the bot":              {said("bot", "x", finding.Facts{Courtesy: polite}), values{"messages": 1}, nil},
		"a stranger's order":   {order(finding.Past{}), values{"orders": 1, "order_amount": 50}, nil},
		"a day after a chat":   {order(finding.Past{ChatAt: noon.Add(-24 * time.Hour)}), values{"orders": 1, "order_amount": 50, "sales_after_chat": 50}, nil},
		"a second order":       {order(finding.Past{ChatAt: noon.Add(-25 * time.Hour), Orders: 1}), values{"orders": 1, "order_amount": 50, "repeat_purchases": 50}, nil},
	} {
		f := judged(t, c.f)
		require.Equal(t, c.want, f.Values, name)
		require.Equal(t, c.alerts, f.Alerts, name)
	}
}

func TestATenantsRulesAddToReplaceAndDisableTheBuiltInOnes(t *testing.T) {
	own := []routing.Rule{
		{Name: "forbidden", Disabled: true},
		{Name: "courteous", On: "agent_message", When: `"please" in courtesy`, Weight: 5},
		{Name: "terse", On: "message", When: `len(text) < 3 and any(["好", "ok"], lower(text) contains #) and text matches "^好"`, Value: "len(text) + 1", Weight: -30},
		{Name: "poor", On: "rating", When: "rating <= 2", Weight: -50, Alert: true},
	}
	f := judged(t, said("agent", "好的", finding.Facts{Courtesy: []string{"please"}, Forbidden: []string{"x"}}), own...)
	require.Equal(t, values{"messages": 1, "quality": 55, "courteous": 1, "terse": 3}, f.Values)
	require.Equal(t, []string{"courteous", "terse"}, f.Rules)
	f = judged(t, &finding.Finding{Kind: finding.Step, Type: routing.ChatRated, Facts: finding.Facts{Rating: 1}}, own...)
	require.Equal(t, values{"rating": 1, "poor": 1, "quality": 30}, f.Values)
	require.Equal(t, []string{"poor"}, f.Alerts)
}

func TestALateFindingIsOnlyTalliedButStillAlerts(t *testing.T) {
	f := said("customer", "x", finding.Facts{Sentiment: -1})
	f.Late = true
	require.Equal(t, values{"late": 1}, judged(t, f).Values)
	require.Equal(t, []string{"angry"}, f.Alerts)
}

func TestARuleThatFailsStopsNoOtherAndQuotesNothing(t *testing.T) {
	set, wrong := New([]routing.Rule{
		{Name: "unreadable", On: "message", When: "1 +"},
		{Name: "parses", On: "message", When: "int(text) > 3"},
		{Name: "indexes", On: "message", When: `courtesy[0] == "a"`},
		{Name: "divides", On: "message", Value: "1 / sentiment"},
		{Name: "undefined", On: "message", Value: "sentiment / sentiment"},
		{Name: "sound", On: "message"},
	})
	require.Len(t, wrong, 1)
	f := said("bot", "private", finding.Facts{})
	failed := set.Judge(f)
	require.Len(t, failed, 4)
	for _, each := range failed {
		require.NotContains(t, each.Err.Error(), "private")
	}
	require.Equal(t, values{"messages": 1, "sound": 1}, f.Values)
}

func TestAWrongOrCostlyRuleIsRefusedWithItsPosition(t *testing.T) {
	for when, want := range map[string]string{
		`text contains "退款" and amount > 1`:        "1:24: unknown name amount; a rule on message has queue,",
		"len(text) > 3 and\n  sentiment <":         "2:13: unexpected token EOF",
		`sentiment < "low"`:                        "1:11: invalid operation",
		`sentiment`:                                "expected bool",
		`queue = "a"`:                              "1:7: unexpected token",
		`text matches "("`:                         "1:6: error parsing regexp",
		`text matches queue`:                       "1:6: matches needs its pattern in quotes",
		`text matches "(a|bc){999}"`:               "1:6: the rule takes more than 1000 steps",
		`len(1..1000000000) > 0`:                   "1:6: a range is not allowed",
		`repeat(text, 1000000) == ""`:              "1:1: repeat is not allowed",
		`now().Hour() > 9`:                         "1:1: now is not allowed",
		`let text = "a"; text == ""`:               "let is not allowed",
		`text + text == ""`:                        "1:6: in a rule, + adds only numbers",
		`any(courtesy, any(forbidden, # == text))`: "cannot hold another",
		`any(courtesy, text matches "a{60}")`:      "1:1: the rule takes more than",
		"any([" + strings.Repeat(`"a", `, 300) + "], lower(text) contains #)": "1:1: the rule takes more than",
		`any(true ? courtesy : forbidden, # == "")`:                           "any needs courtesy",
		`$env["amount"] > 1`:               "1:1: unknown name $env",
		strings.Repeat("!", 1000) + "true": "the rule takes more than",
		strings.Repeat("(", MaxLength+1):   "longer than 4000 characters",
	} {
		faults := Check(routing.Rule{Name: "r", On: "message", When: when})
		if assert.Len(t, faults, 1, when) {
			assert.Contains(t, faults[0].Error(), want, when)
		}
	}
	require.Equal(t, "value", Check(routing.Rule{Name: "r", On: "message", Value: "text"})[0].Key)
}

func TestEveryFactIsOfferedAndExists(t *testing.T) {
	var offered, existing []string
	for _, e := range Events() {
		offered = append(offered, e.Facts...)
	}
	for field := range reflect.TypeFor[facts]().Fields() {
		existing = append(existing, field.Tag.Get("expr"))
	}
	slices.Sort(offered)
	require.ElementsMatch(t, existing, slices.Compact(offered))
}

// BenchmarkCostliestRule judges the longest message by a rule of nearly every step allowed.
func BenchmarkCostliestRule(b *testing.B) {
	for name, when := range map[string]string{
		"pattern": `text matches "(?:.?){490}x"`,
		"loop":    "any([" + strings.Repeat(`"x", `, 20) + "], " + strings.Repeat("lower(upper(", 22) + "text" + strings.Repeat("))", 22) + " == #)",
	} {
		b.Run(name, func(b *testing.B) {
			set, wrong := New([]routing.Rule{{Name: "costly", On: "message", When: when}})
			require.Empty(b, wrong)
			for f := said("bot", strings.Repeat("好a", routing.MaxMessageLength/2), finding.Facts{}); b.Loop(); {
				set.Judge(f)
			}
		})
	}
}
