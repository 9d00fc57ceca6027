package config

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"holdfast/analytics/rules"
	"holdfast/routing"
)

const (
	// maxListSize bounds the bytes of each list of phrases, which takes about a thousand times that in memory.
	maxListSize = 64 << 10
	maxTopics   = 500
	maxPhrases  = 5000
	maxSeries   = 1_000_000
	// maxEscape is the most characters that a file spends on one of a text's.
	maxEscape = 2
)

var menuShape = regexp.MustCompile(`^[!-~]{1,128}(/[0-9*#-]){1,8}$`)

var analytics = record("the analytics", routing.Analytics{}, func(a *routing.Analytics) []field {
	return []field{
		optional("dictionary", &a.Dictionary, listOf(name, 0, maxPhrases)),
		optional("topics", &a.Topics, mapOf[string]("topic", checkName, listOf(name, 1, maxPhrases), maxTopics)),
		optional("menus", &a.Menus, mapOf[string]("menu", checkMenuChoice, name, MaxNumbers)),
		optional("courtesy", &a.Courtesy, listOf(name, 0, maxPhrases)),
		optional("forbidden", &a.Forbidden, listOf(name, 0, maxPhrases)),
		optional("topic_model", &a.TopicModel, checked(checkModel)),
		optional("sentiment_model", &a.SentimentModel, checked(checkModel)),
		optional("rules", &a.Rules, listOf(analyticsRule, 0, rules.MaxRules)),
		optional("allowance", &a.Allowance, wholeSeconds(time.Second, 10*time.Minute)),
		optional("unanswered", &a.Unanswered, wholeSeconds(time.Second, time.Hour)),
		optional("max_series", &a.MaxSeries, integer(10, maxSeries)),
		optional("retention", &a.Retention, analyticsRetention),
	}
}, func(o object, a *routing.Analytics) {
	keywords := slices.Concat(slices.Collect(maps.Values(a.Topics))...)
	for key, phrases := range map[string][]string{"dictionary": a.Dictionary, "topics": keywords, "courtesy": a.Courtesy, "forbidden": a.Forbidden} {
		if size := len(strings.Join(phrases, "")); size > maxListSize {
			o.fault(o.fields[key].Position, "%s has %d bytes of words, and the limit is %d", key, size, maxListSize)
		}
	}
})

var analyticsRetention = record("the retention", routing.AnalyticsRetention{}, func(r *routing.AnalyticsRetention) []field {
	return []field{
		optional("findings", &r.Findings, days(maxRetentionDays)),
		optional("minutes", &r.Minutes, days(maxRetentionDays)),
		optional("hours", &r.Hours, days(maxRetentionDays)),
	}
}, func(o object, r *routing.AnalyticsRetention) {
	if all := (routing.Analytics{Retention: *r}).WithDefaults().Retention; max(all.Findings, all.Minutes) > all.Hours {
		o.fault(o.Position, "hours must be kept at least as long as minutes and findings")
	}
})

// anyText is for the keys of a rule, which package rules judges together.
var anyText = checked(func(string) string { return "" })

var analyticsRule = record("a rule", routing.Rule{}, func(r *routing.Rule) []field {
	return []field{
		identity("rule", "name", &r.Name, anyText),
		optional("on", &r.On, anyText),
		optional("when", &r.When, anyText),
		optional("value", &r.Value, anyText),
		optional("weight", &r.Weight, integer(-rules.MaxWeight, rules.MaxWeight)),
		optional("alert", &r.Alert, boolean),
		optional("disabled", &r.Disabled, boolean),
	}
}, compiles, unique)

func compiles(o object, rule *routing.Rule) {
	for _, f := range rules.Check(*rule) {
		switch n := o.fields[f.Key]; {
		case n == nil:
			o.require(f.Key)
		case n.kind != scalar, f.Key == "weight": // Its form has said so.
		case f.Line == 0:
			o.fault(n.Position, "%s %s: %s", f.Key, show(n.text), f.Cause)
		default:
			o.fault(o.within(n, f.Offset), "rule %s: %v", show(rule.Name), &f)
		}
	}
}

// within returns where in the file a text's character is. YAML folds spaces and adds quotes and
// backslashes, so it follows the other characters, and gives the text's start if it loses them.
func (r *reader) within(n *node, offset int) Position {
	text := []rune(n.text)
	wanted := []rune(strings.Join(strings.Fields(string(text[:min(offset+1, len(text))])), ""))
	line, skipped := 0, 0
	for source := range strings.Lines(r.text) {
		if line++; line < n.Line || line == n.Line && n.block {
			continue
		}
		for i, c := range []rune(source) {
			switch {
			case line == n.Line && i+1 < n.Column, unicode.IsSpace(c):
			case len(wanted) == 0, skipped > maxEscape:
				return n.Position
			case c != wanted[0]:
				skipped++
			case len(wanted) == 1:
				return Position{line, i + 1}
			default:
				wanted, skipped = wanted[1:], 0
			}
		}
	}
	return n.Position
}

func checkMenuChoice(choice string) string {
	if !menuShape.MatchString(choice) {
		return "write the number and then each key, as in 5001/2/1"
	}
	return ""
}

// checkModel keeps a tenant's admin from the rest of the machine's files.
func checkModel(path string) string {
	if !filepath.IsLocal(path) {
		return "give a file's name within the folder of serve's --models, such as topics.model"
	}
	return checkName(path)
}
