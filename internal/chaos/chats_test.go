//go:build real

package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/internal/chaos/check"
	"holdfast/internal/testcluster"
	"holdfast/routing"
)

// Chats share the first tenant's log with its calls. They have a queue and agents of their own, so that the phones alone can judge the calls.
const (
	chatQueue    = "chat"
	chatCapacity = 2
	// attemptLimit is how long a person waits for one node, before they try another.
	attemptLimit = 2 * time.Second
)

// A conversation is a chat's record, which the recorder's lock guards.
type conversation struct {
	*check.Chat
	id, key string
	// disowned means that the visitor had no answer, and has asked for another chat.
	disowned bool
}

// chatAgents have fewer places than there are visitors, so that some wait.
func (p plan) chatAgents() (ids []string) {
	for i := range (p.visitors + chatCapacity) / (chatCapacity + 1) {
		ids = append(ids, fmt.Sprint("writer-", i))
	}
	return ids
}

func (p plan) chatConfig() (queue, agents string) {
	for _, id := range p.chatAgents() {
		agents += fmt.Sprintf("  - {id: %s, skills: {%s: 1}, capacity: {call: 0, chat: %d}, max_misses: 0}\n", id, chatQueue, chatCapacity)
	}
	return fmt.Sprintf("  - {name: %s, skills: {%[1]s: 1}, ring_timeout: 3s, retry_delay: 200ms}\n", chatQueue), agents
}

func (tr *traffic) startChats() {
	for _, id := range tr.chatAgents() {
		w := writer{tr, tr.newRandom()}
		tr.people.Go(func() { w.sitAtDesk(id) })
	}
	for range tr.visitors {
		w := writer{tr, tr.newRandom()}
		tr.busy.Add(1)
		tr.people.Go(func() {
			defer tr.busy.Add(-1)
			for w.rest() && !tr.closing.Load() {
				w.visit()
			}
		})
	}
}

// A writer is a visitor or an agent, behind a balancer that knows nothing of which nodes are up.
type writer struct {
	*traffic
	random *rand.Rand
}

func (w writer) rest() bool {
	return w.pause(between(w.random, 100*time.Millisecond, 400*time.Millisecond), nil)
}

func (w writer) try(request func(context.Context, *client.Client) error) error {
	nodes := []*testcluster.Holdfast{w.hub}
	if w.cluster != nil {
		nodes = append(nodes, w.nodes...)
	}
	ctx, cancel := context.WithTimeout(w.ctx, attemptLimit)
	defer cancel()
	return request(ctx, nodes[w.random.IntN(len(nodes))].API)
}

// insist repeats a request, and reports whether it succeeded before the chat ended or the run gave up.
func (w writer) insist(request func(context.Context, *client.Client) error) bool {
	for {
		err := w.try(request)
		if refusal, refused := errors.AsType[*client.Error](err); err == nil || refused && refusal.Status == http.StatusConflict || !w.rest() {
			return err == nil
		}
	}
}

func (w writer) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// say sends one message in five twice, as someone does whose acknowledgement is lost. Its text has too few digits to be masked.
func (w writer) say(c *conversation, from routing.Speaker) (said bool) {
	m := &check.Message{Line: check.Line{From: string(from), Text: "<b>第" + strconv.FormatUint(uint64(w.random.Uint32()), 36) + "句</b>\n"}, Sent: w.now()}
	w.locked(func() { m.ID, c.Sent = fmt.Sprint(len(c.Sent)), append(c.Sent, m) })
	for range 1 + w.random.IntN(5)/4 {
		if said = w.insist(func(ctx context.Context, node *client.Client) error {
			_, err := node.Say(ctx, c.id, api.MessageRequest{ID: m.ID, From: from, Text: m.Text})
			return err
		}); said && m.Acknowledged == 0 {
			m.Acknowledged = w.now()
		}
	}
	return said
}

// visit writes a few messages, waits for an agent's, and closes the chat.
func (w writer) visit() {
	c := &conversation{Chat: &check.Chat{Customer: fmt.Sprint("visitor-", w.numbers.Add(1)), Tenant: w.tenants[0].name, Began: w.now()}}
	w.locked(func() { w.chats[c.Customer] = c })
	var opened api.Chat
	err := w.try(func(ctx context.Context, node *client.Client) (err error) {
		opened, err = node.OpenChat(ctx, api.ChatRequest{Queue: chatQueue, Customer: c.Customer})
		return err
	})
	if w.locked(func() { c.id, c.key, c.Opened, c.disowned = opened.ID, opened.Key, err == nil, err != nil }); err != nil {
		return
	}
	defer func() { c.Ended = w.now() }()
	for left, answered := 2+w.random.IntN(4), false; (left > 0 || !answered) && w.rest(); left-- {
		if left > 0 && !w.say(c, routing.FromCustomer) {
			c.Cut = w.ctx.Err() == nil
			return
		}
		_ = w.try(func(ctx context.Context, node *client.Client) error { // They look again in a moment.
			messages, err := node.Messages(ctx, c.id)
			answered = slices.ContainsFunc(messages, func(m api.ChatMessage) bool { return m.From == routing.FromAgent })
			return err
		})
	}
	w.insist(func(ctx context.Context, node *client.Client) error {
		_, err := node.CloseChat(ctx, c.id)
		return err
	})
}

func (w writer) sitAtDesk(id string) {
	for w.rest() {
		var a api.Agent
		_ = w.try(func(ctx context.Context, node *client.Client) (err error) { // They look again in a moment.
			a, err = node.Agent(ctx, id)
			return err
		})
		for _, held := range a.Chats {
			w.attendChat(held)
		}
	}
}

// attendChat takes one step. The agent's next look shows whether it was made.
func (w writer) attendChat(held api.HeldChat) {
	customer, _, _ := strings.Cut(held.Key, ":")
	var c *conversation
	var opened, disowned bool
	w.locked(func() { c = w.chats[customer]; opened, disowned = c.Opened, c.disowned })
	step := (*client.Client).AcceptChat
	switch {
	case disowned:
		step = (*client.Client).CloseChat
	case w.random.IntN(20) == 0:
		step = (*client.Client).DeclineChat
	case held.Accepted && opened:
		w.say(c, routing.FromAgent)
		return
	}
	_ = w.try(func(ctx context.Context, node *client.Client) error {
		_, err := step(node, ctx, held.ID)
		return err
	})
}

// transcripts reads each chat as REST lists it, and as history and analytics have it.
func (s *site) transcripts() (chats []*check.Chat) {
	for _, c := range s.chats {
		if chats = append(chats, c.Chat); c.Opened {
			var listed struct{ Items []check.Line }
			var past struct{ Messages []check.Line }
			s.ask(s.tenants[0], "GET", "/v1/chats/"+c.id+"/messages", url.Values{}, "", &listed)
			s.ask(s.tenants[0], "GET", "/v1/history/contacts/"+url.PathEscape(c.key), url.Values{}, "", &past)
			c.Transcript, c.Past, c.Analysed = listed.Items, past.Messages, s.analysed(c)
		}
	}
	return chats
}

// analysed knows each finding's message by its text, since it keeps no message's id.
func (s *site) analysed(c *conversation) (lines []check.Line) {
	var found struct {
		Findings []struct{ Kind, From, Text string }
	}
	s.ask(s.tenants[0], "GET", "/v1/analytics/conversations/"+c.id, url.Values{}, "", &found)
	for _, f := range found.Findings {
		if f.Kind != "message" {
			continue
		}
		line := check.Line{From: f.From, Text: f.Text}
		if i := slices.IndexFunc(c.Sent, func(m *check.Message) bool { return m.Text == f.Text }); i >= 0 {
			line.ID = c.Sent[i].ID
		}
		lines = append(lines, line)
	}
	return lines
}
