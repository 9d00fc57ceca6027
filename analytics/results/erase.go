package results

import (
	"slices"

	"holdfast/analytics/database"
)

const blank = "UPDATE findings SET erased = ?, customer = '', text = '', terms = '[]', phrases = '[]', facts = '{}' WHERE tenant = ? AND "

// erase takes the words and the customer out of their orders and whole conversations, up to a time. Labels and values stay, and so do the series.
func (l *locked) erase(customer string, until int64) error {
	var contact, id string
	var contacts, orders []string
	err := l.Each([]any{&contact, &id}, func() {
		if contact == "" {
			orders = append(orders, id)
		} else if len(contacts) == 0 || contacts[len(contacts)-1] != contact {
			contacts = append(contacts, contact)
		}
	}, "SELECT contact, id FROM findings WHERE tenant = ? AND customer = ? AND at + 0 <= ?", l.tenant, customer, until)
	if err != nil {
		return err
	}
	if err := l.ExecIn(blank+"id IN", orders, until, l.tenant); err != nil {
		return err
	}
	if err := l.ExecIn("DELETE FROM alerts WHERE tenant = ? AND contact = '' AND event IN", orders, l.tenant); err != nil {
		return err
	}
	return l.eraseConversations(until, contacts...)
}

func (l *locked) eraseConversations(until int64, contacts ...string) error {
	if err := l.ExecIn(blank+"contact IN", contacts, until, l.tenant); err != nil {
		return err
	}
	return l.ExecIn("DELETE FROM alerts WHERE tenant = ? AND contact IN", contacts, l.tenant)
}

// eraseAgain applies erasures to findings that have come after them, and reports whether there were any.
// A log's line may name no customer, and is then known by its conversation.
func (l *locked) eraseAgain(fresh []*item) (erased bool, err error) {
	for _, by := range []struct {
		key   func(*item) string
		query string
		erase func(key string, until int64) error
	}{
		{func(it *item) string { return it.Customer }, "SELECT customer, at FROM erasures WHERE tenant = ? AND customer IN", l.erase},
		{importedContact, "SELECT contact, erased FROM findings WHERE tenant = ? AND erased > 0 AND contact IN", func(contact string, until int64) error {
			return l.eraseConversations(until, contact)
		}},
	} {
		var key string
		var at int64
		until := map[string]int64{}
		keys := slices.DeleteFunc(distinct(fresh, by.key), func(key string) bool { return key == "" })
		if err := l.EachIn([]any{&key, &at}, func() { until[key] = max(at, until[key]) }, by.query, keys, l.tenant); err != nil {
			return false, err
		}
		for _, it := range fresh {
			if key := by.key(it); database.Micro(it.At) <= until[key] {
				if err := by.erase(key, until[key]); err != nil {
					return false, err
				}
				erased, until[key] = true, 0
			}
		}
	}
	return erased, nil
}

func importedContact(it *item) string {
	if it.imported {
		return it.Contact
	}
	return ""
}
