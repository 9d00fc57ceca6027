package results

import "holdfast/analytics/database"

// erase takes the words and the customer out of their orders and whole conversations, up to a time. Labels and values stay, and so do the series.
func (l *locked) erase(customer string, until int64) error {
	const (
		theirs = "tenant = ? AND customer = ? AND kind IN ('message', 'step', 'order') AND at <= ?"
		blank  = "UPDATE findings SET erased = 1, customer = '', text = '', terms = '[]', phrases = '[]', facts = '{}' WHERE "
	)
	var contact, id string
	var contacts, orders []string
	err := l.Each([]any{&contact, &id}, func() {
		if contact == "" {
			orders = append(orders, id)
		} else if len(contacts) == 0 || contacts[len(contacts)-1] != contact {
			contacts = append(contacts, contact)
		}
	}, "SELECT contact, id FROM findings WHERE "+theirs, l.tenant, customer, until)
	if err != nil {
		return err
	}
	for _, step := range []struct {
		query string
		list  []string
	}{
		{blank + "tenant = ? AND contact IN", contacts}, {"DELETE FROM alerts WHERE tenant = ? AND contact IN", contacts},
		{blank + "tenant = ? AND id IN", orders}, {"DELETE FROM alerts WHERE tenant = ? AND contact = '' AND event IN", orders},
	} {
		if err := l.ExecIn(step.query, step.list, l.tenant); err != nil {
			return err
		}
	}
	return nil
}

// eraseAgain applies history's erasures to findings that have come after them, and reports whether there were any.
func (l *locked) eraseAgain(fresh []*item) (bool, error) {
	var customer string
	var at int64
	until, due := map[string]int64{}, map[string]bool{}
	err := l.EachIn([]any{&customer, &at}, func() { until[customer] = at },
		"SELECT customer, at FROM erasures WHERE tenant = ? AND customer IN", distinct(fresh, func(it *item) string { return it.Customer }), l.tenant)
	for _, it := range fresh {
		if err == nil && !due[it.Customer] && database.Micro(it.At) <= until[it.Customer] {
			due[it.Customer], err = true, l.erase(it.Customer, until[it.Customer])
		}
	}
	return len(due) > 0, err
}
