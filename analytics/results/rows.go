package results

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
)

// columns are a finding's, in the order of row and of scanner.
const columns = "tenant, id, kind, type, at, due, late, erased, imported, queue, agent, topic, contact, customer, sender, vals, terms, phrases, rules, alerts, facts, text"

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

func encode(value any, none string) string {
	text, _ := json.Marshal(value) // The pipeline lets no number through that JSON lacks.
	if string(text) == "null" {
		return none
	}
	return string(text)
}

func (it *item) row() []any {
	return []any{
		it.Tenant, it.ID, it.Kind, it.Type, database.Micro(it.At), database.Micro(it.Due), flag(it.Late), flag(it.erased), flag(it.imported),
		database.Name(it.Queue), database.Name(it.Agent), database.Name(it.Topic), it.Contact, it.Customer, database.Name(it.From),
		encode(it.Values, "{}"), encode(it.Terms, "[]"), encode(it.Phrases, "[]"), encode(it.Rules, "[]"), encode(it.Alerts, "[]"), encode(it.Facts, "{}"), it.Text,
	}
}

// A scanner collects the rows of a query for columns.
type scanner struct {
	items []*item
	err   error

	next            item
	at, due, erased int64
	documents       [6]string
}

func (s *scanner) into() []any {
	it, d := &s.next, &s.documents
	return []any{
		&it.Tenant, &it.ID, &it.Kind, &it.Type, &s.at, &s.due, &it.Late, &s.erased, &it.imported,
		&it.Queue, &it.Agent, &it.Topic, &it.Contact, &it.Customer, &it.From, &d[0], &d[1], &d[2], &d[3], &d[4], &d[5], &it.Text,
	}
}

func (s *scanner) keep() {
	it := new(s.next)
	it.V, it.At, it.Due = finding.Version, database.Moment(s.at), database.Moment(s.due)
	it.erased = s.erased != 0
	for i, field := range []any{&it.Values, &it.Terms, &it.Phrases, &it.Rules, &it.Alerts, &it.Facts} {
		if len(s.documents[i]) > len("{}") {
			s.err = cmp.Or(s.err, json.Unmarshal([]byte(s.documents[i]), field))
		}
	}
	s.items = append(s.items, it)
}

// load returns the findings that the rest of a query picks from the table f.
func load(t *database.Tx, rest string, args ...any) ([]*item, error) {
	var s scanner
	err := t.Each(s.into(), s.keep, "SELECT "+columns+" FROM findings f "+rest, args...)
	return s.items, errors.Join(err, s.err)
}

// loadIn is load, for a query that ends in IN. It returns the findings in order of time.
func loadIn(t *database.Tx, rest string, list []string, args ...any) ([]*item, error) {
	var s scanner
	err := t.EachIn(s.into(), s.keep, "SELECT "+columns+" FROM findings f "+rest, list, args...)
	slices.SortFunc(s.items, byTime)
	return s.items, errors.Join(err, s.err)
}

func byTime(a, b *item) int { return cmp.Or(a.At.Compare(b.At), strings.Compare(a.ID, b.ID)) }

func plain(items []*item) []finding.Finding {
	all := make([]finding.Finding, len(items))
	for i, it := range items {
		all[i] = it.Finding
	}
	return all
}

// distinct returns what a field of some items holds, without repeats.
func distinct(items []*item, field func(*item) string) []string {
	all := make([]string, len(items))
	for i, it := range items {
		all[i] = field(it)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
