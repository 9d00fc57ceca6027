package results

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/pipeline"
	"holdfast/routing"
)

const (
	// maxAlerts bounds those that come with a conversation or a trace.
	maxAlerts = 1000
	// maxFindings bounds what is read of one conversation, since another system may give all its chats one id.
	maxFindings = 5000
)

// A ConversationSummary is what the findings of one chat or call come to.
type ConversationSummary struct {
	Contact      string    `json:"contact" doc:"Its UUID, which for one of Holdfast's chats is the chat's id."`
	Imported     bool      `json:"imported" doc:"It is from another system's log."`
	Queue        string    `json:"queue,omitempty" doc:"The last."`
	Agent        string    `json:"agent,omitempty" doc:"The last."`
	Topics       []string  `json:"topics" nullable:"false" doc:"Those that the customer brought up, in order."`
	StartedAt    time.Time `json:"started_at"`
	LatestAt     time.Time `json:"latest_at"`
	Ended        bool      `json:"ended"`
	WaitingSince time.Time `json:"waiting_since,omitzero" doc:"The time of the customer's first message that has no answer."`
	Messages     int       `json:"messages"`
	Sentiment    *float64  `json:"sentiment,omitempty" doc:"The mean of the customer's messages, from -1 to 1."`
	Quality      *float64  `json:"quality,omitempty" doc:"The mean score, from 0 to 100."`
	Flags        []string  `json:"flags" nullable:"false" doc:"The rules with alerts that it has met, however long ago."`
}

// A ConversationDetail is a conversation with its findings, oldest first, and its alerts, newest first.
type ConversationDetail struct {
	ConversationSummary
	Findings []Found        `json:"findings" nullable:"false"`
	Alerts   []QualityAlert `json:"alerts" nullable:"false"`
}

// loadConversations returns each contact's newest findings, oldest first. An erased one has none.
func loadConversations(t *database.Tx, scope Scope, contacts []string) (map[string][]*item, error) {
	seen, args := scope.of("f")
	all := map[string][]*item{}
	for _, contact := range contacts {
		items, err := load(t, "WHERE "+seen+" AND erased = 0 AND contact <> '' AND contact = ? ORDER BY at DESC LIMIT ?", append(slices.Clip(args), contact, maxFindings)...)
		if err != nil {
			return nil, err
		}
		if len(items) > 0 {
			all[contact] = slices.SortedFunc(slices.Values(items), byTime)
		}
	}
	return all, nil
}

// endsOf tells the end of a conversation from a move, which ends one visit and starts the next in one instant.
func endsOf(items []*item) func(*item) bool {
	var queued time.Time
	for _, it := range items {
		if it.Type == routing.ContactQueued {
			queued = it.At
		}
	}
	return func(it *item) bool { return it.Type == routing.ContactEnded && it.At.After(queued) }
}

// firstUnanswered agrees with the condition answers, and so takes a reply of the same instant for one.
func firstUnanswered(items []*item) (first *item) {
	var answered time.Time
	ends := endsOf(items)
	for _, it := range items {
		if it.From == string(routing.FromAgent) || it.From == string(routing.FromBot) || ends(it) {
			first, answered = nil, it.At
		} else if first == nil && it.From == string(routing.FromCustomer) && it.At.After(answered) {
			first = it
		}
	}
	return first
}

func summarize(items []*item) ConversationSummary {
	c := ConversationSummary{Contact: items[0].Contact, Imported: items[0].imported, StartedAt: items[0].At, LatestAt: items[len(items)-1].At, Topics: []string{}, Flags: []string{}}
	c.Ended = slices.ContainsFunc(items, endsOf(items))
	for _, it := range items {
		c.Queue, c.Agent = cmp.Or(it.Queue, c.Queue), cmp.Or(it.Agent, c.Agent)
		if it.Type == routing.ChatMessage {
			c.Messages++
		}
		if _, mentions := it.Values[finding.Mentions]; mentions && !slices.Contains(c.Topics, it.Topic) {
			c.Topics = append(c.Topics, it.Topic)
		}
		for _, rule := range it.Alerts {
			if !slices.Contains(c.Flags, rule) {
				c.Flags = append(c.Flags, rule)
			}
		}
	}
	if first := firstUnanswered(items); first != nil {
		c.WaitingSince = first.At
	}
	c.Sentiment, c.Quality = mean(items, finding.Sentiment), mean(items, finding.Quality)
	return c
}

func mean(items []*item, metric string) *float64 {
	var sum, count float64
	for _, it := range items {
		if value, has := it.Values[metric]; has {
			sum, count = sum+value, count+1
		}
	}
	if count == 0 {
		return nil
	}
	return new(sum / count)
}

// Conversations lists the chats that have a message that matches, by the latest such message, newest first.
func (s *Store) Conversations(ctx context.Context, search Search) (all []ConversationSummary, next string, err error) {
	w := new(database.Where)
	matches, args := search.matches("f")
	w.Add(matches, args...)
	matches, args = search.matches("n")
	w.Add("NOT EXISTS (SELECT 1 FROM findings n WHERE "+matches+" AND n.contact = f.contact AND n.at >= f.at AND (n.at > f.at OR n.id > f.id) AND n.at + 0 < ?)",
		append(args, cmp.Or(database.Micro(search.To), math.MaxInt64))...)
	rest, err := w.Page(search.Page, "f.at", "f.id")
	if err != nil {
		return nil, "", err
	}
	var p database.Pager
	all = []ConversationSummary{}
	err = s.db.Read(ctx, func(t *database.Tx) error {
		var contact string
		var contacts []string
		err := t.Each([]any{&p.At, &p.ID, &contact}, func() {
			if p.Fits(search.Limit) {
				contacts = append(contacts, contact)
			}
		}, "SELECT f.at, f.id, f.contact FROM findings f"+rest, w.Args...)
		if err != nil {
			return err
		}
		items, err := loadConversations(t, search.Scope, contacts)
		if err != nil {
			return err
		}
		for _, contact := range contacts {
			all = append(all, summarize(items[contact]))
		}
		return nil
	})
	return all, p.Next, err
}

// Conversation returns as much of one as is in the scope. It takes a UUID, or the id that another system gave.
func (s *Store) Conversation(ctx context.Context, scope Scope, contact string) (c ConversationDetail, err error) {
	contact = pipeline.ContactOf(scope.Tenant, contact)
	err = s.db.Read(ctx, func(t *database.Tx) error {
		items, err := loadConversations(t, scope, []string{contact})
		if err != nil {
			return err
		}
		if len(items) == 0 {
			return database.Refuse(ErrNotFound)
		}
		c.ConversationSummary, c.Findings = summarize(items[contact]), scope.present(items[contact])
		c.Alerts, err = few(t, scope, "a.contact = ?", contact)
		return err
	})
	return c, err
}
