package pipeline

import (
	"context"
	"maps"
	"reflect"
	"sync"
	"time"

	"go.uber.org/zap"

	"holdfast/analytics/finding"
	"holdfast/analytics/rules"
	"holdfast/analytics/text"
	"holdfast/routing"
)

// modelInterval is how often a tenant that is in use looks at its model files.
const modelInterval = time.Second

// A tenant remakes its tools when its settings or its model files change.
type tenant struct {
	log *zap.Logger

	mu sync.Mutex
	// source is what the tools were made from.
	source            *routing.Analytics
	topics, sentiment model
	looked            time.Time
	tools             *tools
}

// tools are what a tenant's settings come to. Only their failures ever change.
type tools struct {
	settings routing.Analytics
	analyzer *text.Analyzer
	rules    *rules.Set
	log      *zap.Logger

	mu       sync.Mutex
	failures map[string]RuleFailures
}

// RuleFailures tells of a rule that could not be applied.
type RuleFailures struct {
	Count int    `json:"count"`
	Last  string `json:"last"`
}

// A Status is how a tenant's settings fare in this process, since they last changed.
type Status struct {
	Models []ModelFile
	// Failures is by rule.
	Failures map[string]RuleFailures
}

// Status loads a tenant's models if need be.
func (p *Pipeline) Status(ctx context.Context, name string) (s Status, err error) {
	current, err := p.toolsOf(ctx, name)
	if err != nil {
		return s, err
	}
	t := p.tenant(name)
	t.mu.Lock()
	for _, m := range []ModelFile{t.topics.ModelFile, t.sentiment.ModelFile} {
		if m.File != "" {
			s.Models = append(s.Models, m)
		}
	}
	t.mu.Unlock()
	current.mu.Lock()
	defer current.mu.Unlock()
	s.Failures = maps.Clone(current.failures)
	return s, nil
}

func (p *Pipeline) tenant(name string) *tenant {
	t, known := p.tenants.Load(name)
	if !known {
		t, _ = p.tenants.LoadOrStore(name, &tenant{
			log:    p.Log.With(zap.String("tenant", name)),
			topics: model{ModelFile: ModelFile{Key: "topic_model"}, kind: text.Topics}, sentiment: model{ModelFile: ModelFile{Key: "sentiment_model"}, kind: text.Sentiment},
		})
	}
	return t.(*tenant)
}

func (p *Pipeline) toolsOf(ctx context.Context, name string) (*tools, error) {
	settings, err := p.Settings(ctx, name)
	if err != nil {
		return nil, err
	}
	t := p.tenant(name)
	t.mu.Lock()
	defer t.mu.Unlock()
	// Any change to the configuration moves the settings, and most leave them the same.
	changed := settings != t.source && !reflect.DeepEqual(settings, t.source)
	if t.source = settings; changed || time.Since(t.looked) >= modelInterval {
		topics, sentiment := t.topics.refresh(p.Models, settings.TopicModel, t.log), t.sentiment.refresh(p.Models, settings.SentimentModel, t.log)
		changed, t.looked = changed || topics || sentiment, time.Now()
	}
	if changed {
		t.tools = t.build(settings)
	}
	return t.tools, nil
}

func (t *tenant) build(a *routing.Analytics) *tools {
	set, wrong := rules.New(a.Rules)
	made := &tools{settings: a.WithDefaults(), rules: set, log: t.log, failures: map[string]RuleFailures{}, analyzer: text.New(text.Options{
		Dictionary: a.Dictionary, Topics: a.Topics, Courtesy: a.Courtesy, Forbidden: a.Forbidden,
		TopicModel: t.topics.loaded, SentimentModel: t.sentiment.loaded,
	})}
	made.tally(wrong, "")
	return made
}

func (t *tools) judge(f *finding.Finding) { t.tally(t.rules.Judge(f), f.ID) }

// tally logs each rule's first failure, and counts the rest.
func (t *tools) tally(failed []rules.Failure, event string) {
	for _, f := range failed {
		t.mu.Lock()
		count := t.failures[f.Rule].Count + 1
		t.failures[f.Rule] = RuleFailures{count, f.Err.Error()}
		t.mu.Unlock()
		if count == 1 {
			t.log.Warn("a rule failed, and counts as not met wherever it does", zap.String("rule", f.Rule), zap.String("event", event), zap.Error(f.Err))
		}
	}
}
