package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"holdfast/api"
	"holdfast/routing"
)

// The two streams that each message must reach.
const (
	inChat = iota
	atDesk
)

// A post is what became of each message of a run. A message's id is its index.
type post struct {
	mu    sync.Mutex
	items []item
	// last has the latest seq of each chat, on either side.
	last  [2]map[string]int
	wrong error
}

type item struct {
	chat              string
	due, acknowledged time.Time
	arrived           [2]time.Time
}

func newPost(messages int) *post {
	return &post{items: make([]item, messages), last: [2]map[string]int{{}, {}}}
}

func messageOf(i int) api.MessageRequest {
	id := strconv.Itoa(i)
	return api.MessageRequest{
		ID: id, From: []routing.Speaker{routing.FromCustomer, routing.FromAgent}[i%2], Text: "Is there any news of order " + id + "? It was due on Tuesday. 请帮我查一下订单。",
	}
}

func (p *post) send(i int, chat string, due time.Time) api.MessageRequest {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.items[i].chat, p.items[i].due = chat, due
	return messageOf(i)
}

func (p *post) acknowledge(i int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.items[i].acknowledged = time.Now()
}

func (p *post) fault(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wrong = cmp.Or(p.wrong, err)
}

func (p *post) deliver(side int, frame api.ChatStreamMessage) {
	for _, chat := range frame.Chats {
		for _, m := range chat.Messages {
			p.fault(p.take(side, chat.ID, m))
		}
	}
}

func (p *post) take(side int, chat string, m api.ChatMessage) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch i, err := strconv.Atoi(m.ID); {
	case err != nil || i < 0 || i >= len(p.items) || p.items[i].chat != chat || messageOf(i) != api.MessageRequest{ID: m.ID, From: m.From, Text: m.Text}:
		return fmt.Errorf("chat %s has a message that was not sent to it: %+v", chat, m)
	case !p.items[i].arrived[side].IsZero():
		return fmt.Errorf("message %d came twice", i)
	case m.Seq <= p.last[side][chat]:
		return fmt.Errorf("message %d came out of order", i)
	default:
		p.items[i].arrived[side], p.last[side][chat] = time.Now(), m.Seq
		return nil
	}
}

// check fails unless the first so many messages have reached both their streams, and nothing has gone wrong.
func (p *post) check(count int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.items[:count], func(m item) bool { return slices.ContainsFunc(m.arrived[:], time.Time.IsZero) }); i >= 0 && p.wrong == nil {
		return fmt.Errorf("message %d has not arrived", i)
	}
	return p.wrong
}

// times returns, in order, how long after they were due the messages from first on were acknowledged, and delivered.
func (p *post) times(first int) (acknowledged, delivered durations) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.items[first:] {
		acknowledged = append(acknowledged, m.acknowledged.Sub(m.due))
		delivered = append(delivered, max(m.arrived[inChat].Sub(m.due), m.arrived[atDesk].Sub(m.due)))
	}
	slices.Sort(acknowledged)
	slices.Sort(delivered)
	return acknowledged, delivered
}
