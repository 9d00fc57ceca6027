package routing

import (
	"cmp"
	"time"
)

// Analytics holds a tenant's settings for live analytics. Routing only stores them. A zero stands for the default.
type Analytics struct {
	// Dictionary has the site's own words, which are never split.
	Dictionary []string `json:"dictionary,omitempty"`
	// Topics gives each topic its words, and Menus gives a topic to a Call's Menu.
	Topics    map[string][]string `json:"topics,omitempty"`
	Menus     map[string]string   `json:"menus,omitempty"`
	Courtesy  []string            `json:"courtesy,omitempty"`
	Forbidden []string            `json:"forbidden,omitempty"`
	// TopicModel and SentimentModel name files in each process's folder of models.
	TopicModel     string `json:"topic_model,omitempty"`
	SentimentModel string `json:"sentiment_model,omitempty"`
	// Rules are added to the built-in ones, or replace those of the same names.
	Rules []Rule `json:"rules,omitempty"`
	// Allowance is how long after its time an event may be recorded, and still count.
	Allowance time.Duration `json:"allowance,omitempty"`
	// Unanswered is how long a customer waits for a reply before that raises an alert.
	Unanswered time.Duration `json:"unanswered,omitempty"`
	// MaxSeries caps the tenant's combinations of queue, agent and topic.
	MaxSeries int                `json:"max_series,omitempty"`
	Retention AnalyticsRetention `json:"retention,omitzero"`
}

// AnalyticsRetention is how long findings are kept, and the series at each resolution.
type AnalyticsRetention struct {
	Findings time.Duration `json:"findings,omitempty"`
	Minutes  time.Duration `json:"minutes,omitempty"`
	Hours    time.Duration `json:"hours,omitempty"`
}

// A Rule is a measure of the events that meet a condition. Its name is its metric's.
type Rule struct {
	Name string `json:"name"`
	// On is the kind of event that it looks at.
	On string `json:"on,omitempty"`
	// When and Value are in the language expr. If empty they are true, and 1.
	When  string `json:"when,omitempty"`
	Value string `json:"value,omitempty"`
	// Weight is added to the event's quality score.
	Weight   int  `json:"weight,omitempty"`
	Alert    bool `json:"alert,omitempty"`
	Disabled bool `json:"disabled,omitempty"`
}

// WithDefaults returns the settings with no time or limit left at zero.
func (a Analytics) WithDefaults() Analytics {
	const day = 24 * time.Hour
	a.Allowance, a.Unanswered, a.MaxSeries = cmp.Or(a.Allowance, 15*time.Second), cmp.Or(a.Unanswered, 2*time.Minute), cmp.Or(a.MaxSeries, 100_000)
	r := &a.Retention // A default yields to what is set, so that nothing outlasts the hours.
	r.Hours = cmp.Or(r.Hours, max(r.Findings, r.Minutes, 400*day))
	r.Findings, r.Minutes = cmp.Or(r.Findings, min(r.Hours, 90*day)), cmp.Or(r.Minutes, min(r.Hours, 35*day))
	return a
}

// mergeAnalytics takes each rule as an item of its own, so that one made through the API does not conflict with a file's new word.
func mergeAnalytics(m *merger, last, live, file Analytics) Analytics {
	rules := merge(m, "rule", last.Rules, live.Rules, file.Rules, func(r Rule) string { return r.Name })
	last.Rules, live.Rules, file.Rules = nil, nil, nil
	next := merge(m, "analytics", []Analytics{last}, []Analytics{live}, []Analytics{file}, func(Analytics) string { return "analytics" })[0]
	next.Rules = rules
	return next
}
