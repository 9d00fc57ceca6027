package results

import (
	"cmp"
	"context"
	"strings"
	"time"

	"holdfast/analytics/database"
)

// Found is a finding as people see it.
type Found struct {
	ID      string             `json:"id" doc:"The event's."`
	Kind    string             `json:"kind" enum:"message,step,order"`
	Type    string             `json:"type" doc:"chat.message, chat.rated, order, or a contact's event such as contact.queued."`
	At      time.Time          `json:"at"`
	Late    bool               `json:"late,omitempty" doc:"It came after the allowance, and counts only in the metric late."`
	Erased  bool               `json:"erased,omitempty"`
	Contact string             `json:"contact,omitempty"`
	Queue   string             `json:"queue,omitempty"`
	Agent   string             `json:"agent,omitempty"`
	Topic   string             `json:"topic,omitempty"`
	From    string             `json:"from,omitempty" enum:"customer,agent,bot"`
	Text    string             `json:"text,omitempty" doc:"Masked. Absent for read_only, as are terms and phrases."`
	Terms   []string           `json:"terms,omitempty" nullable:"false"`
	Phrases []string           `json:"phrases,omitempty" nullable:"false" doc:"The courteous and forbidden ones."`
	Rules   []string           `json:"rules,omitempty" nullable:"false" doc:"Those that it met."`
	Alerts  []string           `json:"alerts,omitempty" nullable:"false" doc:"Those of them that alert."`
	Values  map[string]float64 `json:"values,omitempty" doc:"Its sample of each metric, in the series of its queue, agent and topic."`
}

// present leaves out the customer's digest, against which numbers could be tried.
func (s Scope) present(items []*item) []Found {
	all := make([]Found, len(items))
	for i, it := range items {
		all[i] = Found{
			ID: it.ID, Kind: it.Kind, Type: it.Type, At: it.At, Late: it.Late, Erased: it.erased, Queue: it.Queue, Agent: it.Agent, Topic: it.Topic,
			From: it.From, Rules: it.Rules, Alerts: it.Alerts, Values: it.Values,
		}
		if !it.erased {
			all[i].Contact = it.Contact
		}
		if !s.Wordless {
			all[i].Text, all[i].Terms, all[i].Phrases = it.Text, it.Terms, it.Phrases
		}
	}
	return all
}

// A Search picks messages by whichever of its fields are set.
type Search struct {
	Scope
	database.Page
	Sender, Agent, Topic, Term, Rule string
}

var likeEscapes = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

func (s Search) matches(table string) (string, []any) {
	condition, args := s.of(table)
	condition += " AND " + table + ".kind = 'message' AND " + table + ".erased = 0"
	for _, filter := range [][2]string{{"sender", s.Sender}, {"agent", s.Agent}, {"topic", s.Topic}} {
		if filter[1] != "" {
			condition, args = condition+" AND "+table+"."+filter[0]+" = ?", append(args, database.Name(filter[1]))
		}
	}
	for _, filter := range [][2]string{{"terms", strings.ToLower(s.Term)}, {"rules", s.Rule}} {
		if filter[1] != "" {
			condition, args = condition+" AND "+table+"."+filter[0]+" LIKE ? ESCAPE '!'", append(args, "%"+likeEscapes.Replace(encode(filter[1], ""))+"%")
		}
	}
	return condition, args
}

// Examples lists the messages that match, newest first.
func (s *Store) Examples(ctx context.Context, search Search) (examples []Found, next string, err error) {
	w := new(database.Where)
	matches, args := search.matches("f")
	w.Add(matches, args...)
	rest, err := w.Page(search.Page, "f.at", "f.id")
	if err != nil {
		return nil, "", err
	}
	var items []*item
	err = s.db.Read(ctx, func(t *database.Tx) (err error) {
		items, err = load(t, rest, w.Args...)
		return err
	})
	var p database.Pager
	for _, it := range items {
		p.At, p.ID = database.Micro(it.At), it.ID
		p.Fits(search.Limit)
	}
	return search.present(items[:min(len(items), search.Limit)]), p.Next, err
}

// An EventTrace is all that one event produced.
type EventTrace struct {
	Finding    *Found         `json:"finding,omitempty"`
	Minute     time.Time      `json:"minute,omitzero" doc:"The start of the window in which the finding's values count."`
	Alerts     []QualityAlert `json:"alerts" nullable:"false"`
	DeadLetter *DeadLetter    `json:"dead_letter,omitempty" doc:"Set if the event was refused. It is not for those who are limited to some queues."`
}

// Trace returns ErrNotFound for an event that produced nothing.
func (s *Store) Trace(ctx context.Context, scope Scope, id string) (trace EventTrace, err error) {
	id, trace.Alerts = database.Name(id), []QualityAlert{}
	err = s.db.Read(ctx, func(t *database.Tx) error {
		seen, args := scope.of("f")
		items, err := load(t, "WHERE "+seen+" AND id = ?", append(args, id)...)
		switch {
		case err != nil:
			return err
		case len(items) > 0:
			trace.Finding, trace.Minute = &scope.present(items)[0], items[0].At.Truncate(time.Minute)
			trace.Alerts, err = few(t, scope, "a.contact = ? AND a.event = ?", items[0].Contact, id)
			return err
		case len(scope.Queues) > 0:
			return database.Refuse(ErrNotFound)
		}
		w := scope.where("d")
		w.Add("d.event = ?", id)
		letters, _, err := readLetters(t, w, database.Page{Limit: 1})
		if len(letters) == 0 {
			return cmp.Or(err, database.Refuse(ErrNotFound))
		}
		trace.DeadLetter = &letters[0]
		return err
	})
	return trace, err
}
