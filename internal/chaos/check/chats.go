package check

import (
	"fmt"
	"slices"
	"time"
)

// A Chat is one visitor's conversation.
type Chat struct {
	// Customer is unique.
	Customer, Tenant string
	Began, Ended     time.Duration
	// Opened is unset if the visitor had no answer to their request. The chat may exist all the same.
	Opened bool
	// Cut says that it had ended before the visitor closed it.
	Cut  bool
	Sent []*Message
	// Transcript is what REST lists at the end, and Past what history has.
	Transcript, Past []Line
	// Analysed has the messages that analytics has a finding of, in any order.
	Analysed []Line
}

// A Line is what a transcript has of a message.
type Line struct{ From, ID, Text string }

// A Message was first sent at one time, and acknowledged at another or never.
type Message struct {
	Line
	Sent, Acknowledged time.Duration
}

// Chatter counts the chats.
type Chatter struct {
	Chats, Messages int
	// ChatsInGap counts those with a loss or a disorder that a gap event marks.
	ChatsInGap int
}

func (t Chatter) rows() [][]any {
	return [][]any{{"chats", t.Chats}, {"  messages acknowledged", t.Messages}, {"  with steps lost or out of order in a marked gap", t.ChatsInGap}}
}

// A hold is the time for which a chat took one of an agent's places.
type hold struct {
	span
	customer string
}

// checkChats wants every acknowledged message in the transcript, whatever happened. Only a marked gap excuses anything else.
func (c *checker) checkChats() {
	holds := map[string][]hold{}
	for _, chat := range c.Chats {
		if !chat.Opened {
			continue
		}
		c.Chatter.Chats++
		events, excused := c.chatEvents[chat.Customer], false
		inFork := c.inFork(&story{Call: &Call{Tenant: chat.Tenant, Leg: Leg{Began: chat.Began, Ended: chat.Ended}}})
		judge := func(column Column, where, wrong string, excusable bool) {
			if wrong != "" && excusable {
				excused = true
			} else if wrong != "" {
				c.fail(column, chat.Ended, chat.Customer, "%s %s", where, wrong)
			}
		}
		var told []Line
		for _, e := range events {
			if e.Step == "message" {
				told = append(told, e.Line)
			}
		}
		if chat.Cut {
			judge(Dropped, "the chat", "ended before its visitor closed it", false)
		}
		judge(Dropped, "the transcript", chat.lacking(chat.Transcript), false)
		judge(Crossed, "the transcript", chat.surplus(chat.Transcript), false)
		judge(Reordered, "the transcript", chat.disorder(chat.Transcript), inFork)
		for _, kept := range []struct {
			column Column
			where  string
			lines  []Line
		}{{EventsMissing, "the stream", told}, {ReportsDiffer, "history", chat.Past}} {
			judge(kept.column, kept.where, chat.surplus(kept.lines), false)
			judge(kept.column, kept.where, chat.lacking(kept.lines), inFork)
			judge(kept.column, kept.where, chat.disorder(kept.lines), inFork)
		}
		judge(ReportsDiffer, "analytics", chat.surplus(chat.Analysed), false)
		judge(ReportsDiffer, "analytics", chat.lacking(chat.Analysed), inFork)
		judge(EventsMissing, "the stream", unended(events), inFork)
		if excused {
			c.ChatsInGap++
		}
		if !inFork {
			gatherHolds(holds, chat.Customer, events)
		}
		for _, m := range chat.Sent {
			if m.Acknowledged > 0 {
				c.Messages++
			}
		}
	}
	for agent, all := range holds {
		for _, h := range all {
			beside := slices.DeleteFunc(slices.Clone(all), func(o hold) bool { return o.from > h.from || o.to <= h.from+slack })
			if len(beside) > c.Agents[agent].Chats {
				c.fail(DoubleBooked, h.from, h.customer, "%s held %d chats", agent, len(beside))
			}
		}
	}
}

func (chat *Chat) lacking(lines []Line) string {
	for _, m := range chat.Sent {
		if m.Acknowledged > 0 && !slices.Contains(lines, m.Line) {
			return fmt.Sprint("lacks ", m.Line)
		}
	}
	return ""
}

func (chat *Chat) surplus(lines []Line) string {
	for i, line := range lines {
		if slices.Contains(lines[:i], line) || !slices.ContainsFunc(chat.Sent, func(m *Message) bool { return m.Line == line }) {
			return fmt.Sprint("has ", line, " more often than it was sent")
		}
	}
	return ""
}

// disorder finds a message that stands before one which was acknowledged before it was sent.
func (chat *Chat) disorder(lines []Line) string {
	for _, earlier := range chat.Sent {
		for _, later := range chat.Sent {
			if i := slices.Index(lines, later.Line); earlier.Acknowledged > 0 && earlier.Acknowledged < later.Sent && i >= 0 && i < slices.Index(lines, earlier.Line) {
				return fmt.Sprint("has ", later.Line, " before ", earlier.Line)
			}
		}
	}
	return ""
}

// unended wants each visit to arrive and then to end, before the next.
func unended(events []Event) string {
	var got, want []string
	for _, e := range events {
		if e.Step == "arrived" || e.Step == "ended" {
			got = append(got, fmt.Sprint(e.Step, e.Visit))
		}
	}
	for visit := 1; visit == 1 || len(want) < len(got); visit++ {
		want = append(want, fmt.Sprint("arrived", visit), fmt.Sprint("ended", visit))
	}
	if !slices.Equal(got, want) {
		return fmt.Sprint("has the visits ", got)
	}
	return ""
}

func gatherHolds(holds map[string][]hold, customer string, events []Event) {
	var offer *Event
	for i, e := range events {
		if e.Step == "offered" {
			offer = &events[i]
		} else if offer != nil && (e.Step == "missed" || e.Step == "ended") {
			holds[offer.Agent], offer = append(holds[offer.Agent], hold{span{offer.At, e.At}, customer}), nil
		}
	}
}
