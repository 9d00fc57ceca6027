package results

import (
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
)

// lookBack bounds the orders and the messages that one order looks at, since a shop may give all its guests one id.
const lookBack = 1000

// settle gives an order its customer's past, and has the rules judge it.
func (w *writer) settle(order *item) error {
	past, err := w.past(order)
	if err != nil {
		return err
	}
	if err := w.store.Pipeline.Settle(w.ctx, &order.Finding, past); err != nil {
		return database.Refuse(err)
	}
	return nil
}

func (w *writer) past(order *item) (past finding.Past, err error) {
	if order.Customer == "" {
		return past, nil
	}
	const theirs = " FROM findings WHERE tenant = ? AND customer = ? AND kind = ? AND at <= ?"
	at := database.Micro(order.At)
	var ordered, written int64
	err = w.Row("SELECT count(*), coalesce(max(at), 0) FROM (SELECT at"+theirs+" AND (at < ? OR id < ?) ORDER BY at DESC LIMIT ?) earlier",
		w.tenant, order.Customer, finding.Order, at, at, order.ID, lookBack).Scan(&past.Orders, &ordered)
	if err != nil {
		return past, err
	}
	// A log may name the customer on their own lines only, so the agent's are found by the conversation. The topic is the customer's last.
	// Adding 0 keeps the planner from walking every finding, for the sake of their order.
	err = w.Each([]any{&written, &past.Chat.Queue, &past.Chat.Agent, &past.Chat.Topic}, func() { past.Chat.Tenant = w.tenant },
		`SELECT r.at, r.queue, r.agent, coalesce((
			SELECT topic FROM findings m WHERE m.tenant = r.tenant AND m.contact = r.contact AND m.at + 0 <= ? AND m.sender = 'customer' AND m.topic <> '' ORDER BY m.at + 0 DESC, m.id DESC LIMIT 1
		), '') FROM (
			SELECT a.tenant, a.contact, a.at, a.queue, a.agent FROM (SELECT DISTINCT contact FROM (SELECT contact`+theirs+` ORDER BY at DESC LIMIT ?) lines) c
			CROSS JOIN findings a WHERE a.tenant = ? AND a.contact = c.contact AND a.at + 0 <= ? AND a.sender = 'agent' ORDER BY a.at + 0 DESC, a.id DESC LIMIT 1
		) r`, at, w.tenant, order.Customer, finding.Message, at, lookBack, w.tenant, at)
	past.LastOrderAt, past.ChatAt = database.Moment(ordered), database.Moment(written)
	return past, err
}
