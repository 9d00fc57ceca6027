package routing

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Limits on a transcript.
const (
	MaxMessageLength = 10_000
	MaxMessages      = 5000
	// MaxVisitorBytes bounds the text that a stranger can make every process hold, in one chat.
	MaxVisitorBytes = 256 << 10
)

// Why a message is refused.
var (
	ErrMessageShape   = fmt.Errorf("a message needs an id, a speaker, and from 1 to %d characters of text", MaxMessageLength)
	ErrMessageDiffers = errors.New("the chat has another message with that id")
	ErrChatFull       = fmt.Errorf("the chat is full: it holds %d messages, and %d KiB from a gateway's visitor", MaxMessages, MaxVisitorBytes>>10)
)

// A Speaker is a side of a chat.
type Speaker string

// The speakers.
const (
	FromCustomer Speaker = "customer"
	FromAgent    Speaker = "agent"
	FromBot      Speaker = "bot"
)

// messageKey names a place in a transcript, from 1. Two writers who take the same place conflict, which orders them.
func messageKey(chat string, seq int) string { return chat + "/" + strconv.Itoa(seq) }

// A Message is one thing said in a chat. One with no speaker marks the end of a visit, so
// that an ending conflicts with a message that it has not seen. Those are never shown.
type Message struct {
	// ID is the sender's, and makes a repeat harmless.
	ID   string  `json:"id,omitempty"`
	From Speaker `json:"from,omitempty"`
	// Agent wrote it, if one did.
	Agent string    `json:"agent,omitempty"`
	Text  string    `json:"text,omitempty"`
	At    time.Time `json:"at"`
	// Seq rises along the transcript, and skips the end of each visit.
	Seq int `json:"seq"`
}

// ChatData says whose chat an event is about.
type ChatData struct {
	Key     string `json:"key"`
	Visit   int    `json:"visit"`
	Channel string `json:"channel"`
	Gateway string `json:"gateway,omitempty"`
	Visitor string `json:"visitor,omitempty"`
	Queue   string `json:"queue,omitempty"`
	Agent   string `json:"agent,omitempty"`
}

func (c *Contact) chatData() ChatData {
	return ChatData{Key: c.Key, Visit: c.Visit, Channel: c.Channel, Gateway: c.Chat.Gateway, Visitor: c.Chat.Visitor, Queue: c.Queue, Agent: c.ServedBy}
}

// MessageData is the data of a message's event.
type MessageData struct {
	ChatData
	ID   string  `json:"id"`
	Seq  int     `json:"seq"`
	From Speaker `json:"from"`
	Text string  `json:"text"`
}

// Transcript returns a chat's messages whose Seq is above after.
func (f *Floor) Transcript(chat string, after int) []*Message {
	all := f.transcripts[chat]
	return slices.DeleteFunc(slices.Clone(all[min(max(after, 0), len(all)):]), func(m *Message) bool { return m == nil || m.From == "" })
}

func (f *Floor) fileMessage(key string, m *Message) {
	chat, _, _ := strings.Cut(key, "/")
	if m == nil { // A transcript goes whole.
		delete(f.transcripts, chat)
		return
	}
	all := f.transcripts[chat]
	all = append(all, make([]*Message, max(0, m.Seq-len(all)))...)
	all[m.Seq-1], f.transcripts[chat] = m, all
}

func (c *Change) transcript(chat string) []*Message {
	all := slices.Clip(c.floor.transcripts[chat])
	for c.Messages[messageKey(chat, len(all)+1)] != nil {
		all = append(all, c.Messages[messageKey(chat, len(all)+1)])
	}
	return all
}

func (c *Change) lastSaid(chat string) *Message {
	for _, m := range slices.Backward(c.transcript(chat)) {
		if m != nil && m.From != "" {
			return m
		}
	}
	return nil
}

// Say adds a message to a chat, and returns it with its time and place. Saying it
// again returns the first, even once the chat has ended. An error changes nothing.
func (c *Change) Say(key string, m Message) (*Message, error) {
	ct, err := c.chat(key)
	if err != nil {
		return nil, err
	}
	if CheckName(m.ID) != nil || m.Text == "" || !utf8.ValidString(m.Text) || utf8.RuneCountInString(m.Text) > MaxMessageLength || !slices.Contains([]Speaker{FromCustomer, FromAgent, FromBot}, m.From) {
		return nil, ErrMessageShape
	}
	all := c.transcript(ct.Channel)
	switch first, said := find(all, m.repeats); {
	case said && first.Text == m.Text:
		return first, nil
	case said:
		return nil, ErrMessageDiffers
	case ct.Phase == Ended:
		return nil, ErrChatEnded
	case len(all) >= MaxMessages, m.From == FromCustomer && ct.Chat.Gateway != "" && customerBytes(all)+len(m.Text) > MaxVisitorBytes:
		return nil, ErrChatFull
	}
	// Times rise along a transcript, so that they give its order where a failover has changed its places.
	m.At = c.now
	if last := c.lastSaid(ct.Channel); last != nil && !m.At.After(last.At) {
		m.At = last.At.Add(time.Microsecond)
	}
	return c.say(&ct, m), nil
}

func customerBytes(all []*Message) (size int) {
	for _, m := range all {
		if m != nil && m.From == FromCustomer {
			size += len(m.Text)
		}
	}
	return size
}

// repeats keeps each side's ids apart, so that neither can use up the other's.
func (m *Message) repeats(other *Message) bool {
	return other != nil && other.ID == m.ID && other.From == m.From
}

func (c *Change) say(ct *Contact, m Message) *Message {
	m.Seq = len(c.transcript(ct.Channel)) + 1
	c.Messages[messageKey(ct.Channel, m.Seq)] = &m
	if m.From != "" {
		data := MessageData{ChatData: ct.chatData(), ID: m.ID, Seq: m.Seq, From: m.From, Text: m.Text}
		if m.Agent != "" {
			data.Agent = m.Agent
		}
		c.Events = append(c.Events, Event{Type: ChatMessage, Subject: ct.Key, Time: m.At, Identity: ct.Key + "/" + string(m.From) + "/" + m.ID, Data: data})
	}
	return &m
}

// forget deletes an ended contact, with its transcript if it has one.
func (c *Change) forget(ct *Contact) {
	if c.Contacts[ct.Key] = nil; ct.Chat != nil {
		for i := range c.transcript(ct.Channel) {
			c.Messages[messageKey(ct.Channel, i+1)] = nil
		}
	}
}
