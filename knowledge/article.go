// Package knowledge keeps a tenant's articles and canned replies, searches the articles, and answers from them.
//
// Both are rows of the shared store. Each process builds its own index from its
// replica, when it is first searched after an edit, and never under the tenant's lock.
package knowledge

import (
	"time"

	"holdfast/acd"
)

// The tables.
var (
	Articles = acd.Table[Article]{Name: "article", Limit: 10_000, MiB: 16}
	Replies  = acd.Table[CannedReply]{Name: "canned response", Limit: 5000, MiB: 4}
)

// An Article answers one question.
type Article struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	Questions []string  `json:"questions" nullable:"false" doc:"Other ways in which customers ask it."`
	Public    bool      `json:"public" doc:"The bot may send it to customers."`
	Version   string    `json:"version" doc:"For If-Match."`
	UpdatedAt time.Time `json:"updated_at"`
}

// A CannedReply is a text that agents send often.
type CannedReply struct {
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Text    string   `json:"text"`
	Queues  []string `json:"queues" nullable:"false" doc:"Those that it is for. None means all."`
	Version string   `json:"version" doc:"For If-Match."`
}
