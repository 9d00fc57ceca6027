// Package finding is what analytics makes of one event. The database and Flink
// both make their series from findings alone, which is why their numbers agree.
package finding

import "time"

// Version is the format of a Finding, in the database and on Kafka.
const Version = 1

// The kinds of finding.
const (
	// Message is something said in a chat.
	Message = "message"
	// Step is a contact's joining a queue, being answered, ending, being coded or being rated.
	Step = "step"
	// Order is a purchase that another system reports.
	Order = "order"
)

// Labels name a series. None of them is ever a customer.
type Labels struct {
	Tenant string `json:"tenant"`
	Queue  string `json:"queue"`
	Agent  string `json:"agent"`
	Topic  string `json:"topic"`
}

// A Finding holds no contact's key, customer's id, card number or phone number.
type Finding struct {
	V int `json:"v"`
	// ID is the event's, so a repeat makes the same finding.
	ID   string `json:"id"`
	Kind string `json:"kind"`
	// Type is the event's type, without its prefix.
	Type string    `json:"type"`
	At   time.Time `json:"at"`
	// Due decides which window's closing takes the finding in. It is At, but for what was recorded after its allowance.
	Due time.Time `json:"due"`
	// Late is set if the event came after its allowance. It is then only tallied.
	Late bool `json:"late,omitempty"`
	Labels
	// Contact is the UUID of the call or the chat.
	Contact string `json:"contact,omitempty"`
	// Customer is the digest that an erasure names.
	Customer string `json:"customer,omitempty"`
	// From is customer, agent or bot, and Text is masked.
	From string `json:"from,omitempty"`
	Text string `json:"text,omitempty"`
	// Terms are the words that could name a newly rising subject.
	Terms []string `json:"terms,omitempty"`
	// Phrases are the courteous and forbidden ones that it holds, and Rules the names of those that it met.
	Phrases []string `json:"phrases,omitempty"`
	Rules   []string `json:"rules,omitempty"`
	// Values has one sample for each metric that the event counts towards.
	Values map[string]float64 `json:"values,omitempty"`
	// Alerts names the rules that want a supervisor's eye on the conversation.
	Alerts []string `json:"alerts,omitempty"`
	Facts  Facts    `json:"facts,omitzero"`
}

// Facts are what rules see beyond the labels and the text. They are kept so that a new rule can be tried on the past.
type Facts struct {
	Sentiment float64  `json:"sentiment,omitempty"`
	Courtesy  []string `json:"courtesy,omitempty"`
	Forbidden []string `json:"forbidden,omitempty"`

	Chat          bool    `json:"chat,omitempty"`
	Class         string  `json:"class,omitempty"`
	Menu          string  `json:"menu,omitempty"`
	Cause         string  `json:"cause,omitempty"`
	Outcome       string  `json:"outcome,omitempty"`
	Code          string  `json:"code,omitempty"`
	WaitSeconds   float64 `json:"wait_seconds,omitempty"`
	HandleSeconds float64 `json:"handle_seconds,omitempty"`
	Rating        int     `json:"rating,omitempty"`

	Amount float64 `json:"amount,omitempty"`
	Past   Past    `json:"past,omitzero"`
}

// Past is what a customer had done by the time of an order.
type Past struct {
	// ChatAt is when an agent last wrote to them, and Chat has that chat's labels, which the order takes.
	ChatAt time.Time `json:"chat_at,omitzero"`
	Chat   Labels    `json:"chat,omitzero"`
	// Orders counts their earlier ones.
	Orders      int       `json:"orders,omitempty"`
	LastOrderAt time.Time `json:"last_order_at,omitzero"`
}
