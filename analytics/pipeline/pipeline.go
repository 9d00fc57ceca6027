// Package pipeline makes a finding of one event or record, in four steps: parse and filter
// (event.go, record.go), mask and segment, solve (both in this file), and apply the rules.
//
// It stores nothing, and a finding depends only on its record and its tenant's settings.
// So any process may take any record, in any order and more than once.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/finding"
	"holdfast/analytics/mask"
	"holdfast/routing"
)

// ErrNoTenant is what Settings returns for a tenant that does not exist.
var ErrNoTenant = errors.New("there is no such tenant")

// Settings returns a tenant's settings, which are never altered. It is called for each record.
type Settings func(ctx context.Context, tenant string) (*routing.Analytics, error)

// SettingsOf follows the configuration in force.
func SettingsOf(service *acd.Service) Settings {
	none := new(routing.Analytics)
	return func(ctx context.Context, name string) (*routing.Analytics, error) {
		t, err := service.Find(ctx, name)
		if t == nil {
			return nil, cmp.Or(err, ErrNoTenant)
		}
		if c := t.Config(); c != nil {
			return &c.Analytics, nil
		}
		return none, nil
	}
}

// Fixed gives every tenant the same settings.
func Fixed(a routing.Analytics) Settings {
	return func(context.Context, string) (*routing.Analytics, error) { return &a, nil }
}

// Options says where a pipeline gets its settings.
type Options struct {
	Settings Settings
	// Models is the folder of the model files that settings name.
	Models string
	Log    *zap.Logger
}

// A Pipeline is safe for concurrent use. Its methods return no finding and no error for a record
// of no interest, and a [*Refusal] for a bad one. After any other error, try again.
type Pipeline struct {
	Options
	// tenants holds a *tenant for each name.
	tenants sync.Map
}

// New returns a pipeline, which loads nothing until it is used.
func New(o Options) *Pipeline {
	o.Log = cmp.Or(o.Log, zap.NewNop())
	return &Pipeline{Options: o}
}

// A Refusal says why a record belongs in the dead letters. Tenant and ID are set if they could be read.
type Refusal struct {
	Tenant, ID string
	// Reason quotes nothing from the record.
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(f *finding.Finding, format string, args ...any) error {
	r := &Refusal{Reason: fmt.Sprintf(format, args...)}
	if routing.CheckTenant(f.Tenant) == nil {
		r.Tenant = f.Tenant
	}
	if routing.CheckName(f.ID) == nil {
		r.ID = f.ID
	}
	return r
}

// admit checks what every finding has, and returns its tenant's tools.
func (p *Pipeline) admit(ctx context.Context, f *finding.Finding) (*tools, error) {
	if routing.CheckTenant(f.Tenant) != nil {
		return nil, refuse(f, "tenant is missing, or is not a tenant's name")
	}
	if year := f.At.Year(); year < 2000 || year >= 2200 {
		return nil, refuse(f, "time is missing, or is not from the years 2000 to 2199")
	}
	for _, label := range [...][2]string{{"queue", f.Queue}, {"agent", f.Agent}, {"code", f.Facts.Code}, {"menu", f.Facts.Menu}} {
		if err := routing.CheckName(label[1]); label[1] != "" && err != nil {
			return nil, refuse(f, "%s: %v", label[0], err)
		}
	}
	f.Text = strings.ReplaceAll(f.Text, "\x00", "") // PostgreSQL cannot store a NUL.
	if f.Kind == finding.Message {
		switch from := routing.Speaker(f.From); {
		case from != routing.FromCustomer && from != routing.FromAgent && from != routing.FromBot:
			return nil, refuse(f, "from must be customer, agent or bot")
		case f.Text == "":
			return nil, refuse(f, "text is missing")
		}
	}
	if len(f.Text) > routing.MaxMessageLength && len([]rune(f.Text)) > routing.MaxMessageLength {
		return nil, refuse(f, "text is longer than %d characters", routing.MaxMessageLength)
	}
	t, err := p.toolsOf(ctx, f.Tenant)
	if errors.Is(err, ErrNoTenant) {
		return nil, refuse(f, "%v", err)
	}
	return t, err
}

// date judges a finding's lateness, once and for every engine. With no time of recording it is on time.
func (t *tools) date(f *finding.Finding, recorded time.Time) {
	f.V, f.At = finding.Version, f.At.UTC().Truncate(time.Microsecond) // What the database keeps.
	f.Due = f.At
	if cutOff := recorded.UTC().Truncate(time.Microsecond).Add(-t.settings.Allowance); cutOff.After(f.At) {
		f.Due, f.Late = cutOff, true
	}
}

// solve masks a finding's text, and finds its topic and whatever else rules may ask of it.
func (t *tools) solve(f *finding.Finding) {
	if f.Text != "" {
		f.Text = mask.Text(f.Text)
		r := t.analyzer.Solve(f.Text)
		f.Topic, f.Terms, f.Phrases = r.Topic, r.Terms, slices.Concat(r.Courtesy, r.Forbidden)
		f.Facts.Sentiment, f.Facts.Courtesy, f.Facts.Forbidden = r.Sentiment, r.Courtesy, r.Forbidden
	}
	if f.Facts.Menu != "" {
		f.Topic = t.menuTopic(f.Facts.Menu)
	}
	f.Topic = cmp.Or(f.Facts.Code, f.Topic)
}

// menuTopic is that of the longest start of the choice that has one.
func (t *tools) menuTopic(choice string) string {
	for start := choice; strings.Contains(start, "/"); start = start[:strings.LastIndexByte(start, '/')] {
		if topic, named := t.settings.Menus[start]; named {
			return topic
		}
	}
	return "menu " + choice
}

// Settle finishes an order, whose rules need its customer's past. The order takes the labels of their last chat.
func (p *Pipeline) Settle(ctx context.Context, order *finding.Finding, past finding.Past) error {
	t, err := p.toolsOf(ctx, order.Tenant)
	if err != nil {
		return err
	}
	order.Facts.Past, order.Queue, order.Agent, order.Topic = past, past.Chat.Queue, past.Chat.Agent, past.Chat.Topic
	t.judge(order)
	return nil
}
