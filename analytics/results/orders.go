package results

import (
	"cmp"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/routing"
)

// lookBack bounds the orders and the messages, and chatsBack the chats, that one order looks at, since a shop may give all its guests one id, and one conversation.
const lookBack, chatsBack = 1000, 10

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
	var ordered int64
	err = w.Row("SELECT count(*), coalesce(max(at), 0) FROM (SELECT at"+theirs+" AND (at < ? OR id < ?) ORDER BY at DESC LIMIT ?) earlier",
		w.tenant, order.Customer, finding.Order, at, at, order.ID, lookBack).Scan(&past.Orders, &ordered)
	if err != nil {
		return past, err
	}
	past.LastOrderAt = database.Moment(ordered)
	// A log may name the customer on their own lines only, so the agent's are found by the conversation.
	var contact string
	var chats []string
	err = w.Each([]any{&contact}, func() { chats = append(chats, contact) },
		"SELECT contact FROM (SELECT contact, at"+theirs+" ORDER BY at DESC LIMIT ?) lines GROUP BY contact ORDER BY max(at) DESC, contact LIMIT ?",
		w.tenant, order.Customer, finding.Message, at, lookBack, chatsBack)
	for i := 0; i < len(chats) && err == nil && past.ChatAt.IsZero(); i++ {
		err = w.lastReply(chats[i], at, &past)
	}
	return past, err
}

// lastReply notes an agent's last message in a chat up to a time, if there is one, under the customer's last topic.
func (w *writer) lastReply(contact string, until int64, past *finding.Past) error {
	var at int64
	var sender routing.Speaker
	var labels finding.Labels
	var topic string
	err := w.Each([]any{&at, &sender, &labels.Queue, &labels.Agent, &labels.Topic}, func() {
		switch sender {
		case routing.FromCustomer:
			topic = cmp.Or(labels.Topic, topic)
		case routing.FromAgent:
			past.ChatAt, past.Chat = database.Moment(at), labels
		}
	}, `SELECT at, sender, queue, agent, topic FROM (
		SELECT at, id, sender, queue, agent, topic FROM findings WHERE tenant = ? AND contact = ? AND at <= ? ORDER BY at DESC LIMIT ?
	) lines ORDER BY at, id`, w.tenant, contact, until, lookBack)
	if !past.ChatAt.IsZero() {
		past.Chat.Tenant, past.Chat.Topic = w.tenant, topic
	}
	return err
}
