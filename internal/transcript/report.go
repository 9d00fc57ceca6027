package transcript

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"holdfast/analytics/finding"
	"holdfast/routing"
)

// A Report is what a file's findings come to.
type Report struct {
	File     string
	Findings []*finding.Finding
	// Notes say what was assumed, and Refused which records were not used and why.
	Notes, Refused []string
	// Timed is false if the file has no times.
	Timed bool

	All Tally
	// Each of these has the largest first, and Conversations those with the most alerts.
	Topics, Terms, Agents, Queues, Rules []*Tally
	Conversations                        []*Conversation

	// names gives each contact the id that it has in the file.
	names map[string]string
}

// Messages counts what was said.
func (r *Report) Messages() int { return r.All.Sums[finding.Messages].Count }

// A Tally adds up the findings that share a name.
type Tally struct {
	Name          string
	Count, Alerts int
	Sums          map[string]Sum
	// Example is the first text among them.
	Example string
}

// A Sum is of one metric's samples.
type Sum struct {
	Count int
	Total float64
}

// A Conversation has its messages in order.
type Conversation struct {
	Tally
	Messages []*finding.Finding
}

func (t *Tally) add(f *finding.Finding, values map[string]float64) {
	if t.Sums == nil {
		t.Sums = map[string]Sum{}
	}
	t.Count, t.Alerts, t.Example = t.Count+1, t.Alerts+len(f.Alerts), cmp.Or(t.Example, f.Text)
	for metric, value := range values {
		t.Sums[metric] = Sum{t.Sums[metric].Count + 1, t.Sums[metric].Total + value}
	}
}

type tallies map[string]*Tally

func (all tallies) add(name string, f *finding.Finding, values map[string]float64) {
	if name == "" {
		return
	}
	if all[name] == nil {
		all[name] = &Tally{Name: name}
	}
	all[name].add(f, values)
}

func (all tallies) ranked() []*Tally {
	return slices.SortedFunc(maps.Values(all), func(a, b *Tally) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
}

func (r *Report) sum(patience time.Duration) {
	if r.Timed {
		addReplies(r.Findings, patience)
	}
	topics, terms, agents, queues, rules, conversations := tallies{}, tallies{}, tallies{}, tallies{}, tallies{}, map[string]*Conversation{}
	for _, f := range r.Findings {
		r.All.add(f, f.Values)
		agents.add(f.Agent, f, f.Values)
		queues.add(f.Queue, f, f.Values)
		if f.Values[finding.Mentions] > 0 {
			topics.add(f.Topic, f, f.Values)
		}
		for _, rule := range f.Rules {
			rules.add(rule, f, f.Values)
		}
		if f.From == string(routing.FromCustomer) {
			for _, term := range f.Terms {
				terms.add(term, f, nil)
			}
		}
		if f.Kind != finding.Message {
			continue
		}
		c := conversations[f.Contact]
		if c == nil {
			c = &Conversation{Tally: Tally{Name: cmp.Or(r.names[f.Contact], f.Contact)}}
			conversations[f.Contact], r.Conversations = c, append(r.Conversations, c)
		}
		c.add(f, f.Values)
		c.Messages = append(c.Messages, f)
	}
	r.Topics, r.Terms, r.Agents, r.Queues, r.Rules = topics.ranked(), terms.ranked(), agents.ranked(), queues.ranked(), rules.ranked()
	slices.SortStableFunc(r.Conversations, func(a, b *Conversation) int { return b.Alerts - a.Alerts })
}

// addReplies does the reply window, which the database does for live findings. It gives each agent's reply its time,
// and an alert to each message that waited too long for a reply, for its chat's end or for the end of the file.
func addReplies(findings []*finding.Finding, patience time.Duration) {
	waiting := map[string]*finding.Finding{}
	stop := func(asked *finding.Finding, at time.Time) {
		if delete(waiting, asked.Contact); at.Sub(asked.At) > patience {
			asked.Alerts = append(asked.Alerts, finding.Unanswered)
		}
	}
	for _, f := range findings {
		switch asked, from := waiting[f.Contact], routing.Speaker(f.From); {
		case f.Late:
		case from == routing.FromCustomer:
			waiting[f.Contact] = cmp.Or(asked, f)
		case asked != nil && (from != "" || f.Type == routing.ContactEnded):
			if stop(asked, f.At); from == routing.FromAgent {
				f.Values[finding.ReplySeconds] = f.At.Sub(asked.At).Seconds()
			}
		}
	}
	for _, asked := range waiting {
		stop(asked, findings[len(findings)-1].At)
	}
}
