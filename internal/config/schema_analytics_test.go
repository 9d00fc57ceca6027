package config

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

const everyAnalytic = `
analytics:
  dictionary: [花呗, Apple Pay]
  topics: {refund: [退款, money back]}
  menus: {5001/2/*: refund}
  courtesy: [my pleasure]
  forbidden: [不关我事]
  topic_model: topics.model
  sentiment_model: shop/reviews.model
  allowance: 30s
  unanswered: 1m
  max_series: 500
  retention: {findings: 7d, minutes: 2d, hours: 9d}
  rules:
    - {name: angry, disabled: true}
    - name: big_order
      on: order
      when: |
        amount > 100 and
        topic != "it's"
      value: amount
      weight: -5
      alert: true
`

func TestEverySettingOfAnalyticsIsReadAndWritten(t *testing.T) {
	file := mustParse(t, oneQueue+everyAnalytic)
	require.Equal(t, routing.Analytics{
		Dictionary: []string{"花呗", "Apple Pay"}, Topics: map[string][]string{"refund": {"退款", "money back"}}, Menus: map[string]string{"5001/2/*": "refund"},
		Courtesy: []string{"my pleasure"}, Forbidden: []string{"不关我事"}, TopicModel: "topics.model", SentimentModel: "shop/reviews.model",
		Allowance: 30 * time.Second, Unanswered: time.Minute, MaxSeries: 500, Retention: routing.AnalyticsRetention{Findings: 7 * day, Minutes: 2 * day, Hours: 9 * day},
		Rules: []routing.Rule{
			{Name: "angry", Disabled: true},
			{Name: "big_order", On: "order", When: "amount > 100 and\ntopic != \"it's\"\n", Value: "amount", Weight: -5, Alert: true},
		},
	}, file.Analytics)
	require.Equal(t, file, mustParse(t, string(Marshal(file))))
	require.NotContains(t, string(Marshal(mustParse(t, oneQueue+"analytics: {rules: []}"))), "analytics")
}

func TestAWrongRuleIsRefusedAtItsPlaceInTheFile(t *testing.T) {
	for _, when := range []string{
		`len(text) > 3 and wrong`,
		`text contains "退款 退货" and wrong`,
		`"text contains \"退款\" and wrong"`,
		`'text contains ''a'' and wrong'`,
		"len(text) > 3\n        and wrong",
		"| # a comment\n        len(text) > 3\n          and wrong",
		">-\n        len(text) > 3\n\n        and   wrong",
		`!!str wrong`,
	} {
		for _, end := range []string{"\n", "\r\n"} {
			text := "queues: [{name: q}]\nanalytics:\n  rules:\n    - name: r\n      on: message\n      when: " + when + "\n"
			before, _, _ := strings.Cut(text, "wrong")
			want := Position{strings.Count(before, "\n") + 1, len([]rune(before[strings.LastIndex(before, "\n"):]))}
			_, err := Parse("f", []byte(strings.ReplaceAll(text, "\n", end)))
			var report *Error
			require.ErrorAs(t, err, &report)
			require.Len(t, report.Faults, 1)
			require.Equal(t, want, report.Faults[0].Position, when)
			require.Contains(t, report.Faults[0].Cause, "unknown name wrong")
		}
	}
}

func TestWrongAnalyticsSayWhy(t *testing.T) {
	for section, want := range map[string]string{
		`{topics: {退款: [退款]}, rules: [{name: r, on: order, when: amont > 1}]}`: `f:2:68: rule "r": when, at 1:1: unknown name amont`,
		`{rules: [{name: r}]}`:                                               `a rule needs "on"`,
		`{rules: [{name: r, on: call}]}`:                                     `on "call": it must be one of message,`,
		`{rules: [{name: quality, on: order}]}`:                              "that is a built-in metric",
		`{rules: [{name: unanswered, on: order}]}`:                           "that is a built-in metric or alert",
		`{rules: [{name: r, on: order}, {name: r, on: message}]}`:            "already defined",
		`{rules: [{name: r, on: order, weight: 101}]}`:                       "from -100 to 100",
		`{topic_model: ../admin-token}`:                                      "--models",
		`{sentiment_model: /srv/a.model}`:                                    "--models",
		`{menus: {"5001": refund}}`:                                          "5001/2/1",
		`{retention: {findings: 30d, hours: 7d}}`:                            "at least as long",
		"{forbidden: [" + strings.Repeat("seventeen letters, ", 4000) + "]}": "forbidden has 68000 bytes",
		`{allowance: 15}`:                                                    "has no unit",
	} {
		_, err := Parse("f", []byte("queues: [{name: q}]\nanalytics: "+section))
		require.ErrorContains(t, err, want, section)
	}
}
