package routing

import (
	"cmp"
	"time"
)

// staffCheck is how often a waiting chat looks whether anyone is at work, where a rule depends on that.
const staffCheck = 5 * time.Second

// send takes a chat through the queues' rules until one admits it. With no queue left to try
// it ends, since a chat cannot go into the dialplan. Its present visit, if it is in a queue, ends for a reason.
func (c *Change) send(ct *Contact, to Destination, why Outcome) {
	x, call, refusedBy, refusal := c.floor.index, ct.Call, "", Outcome("")
	for call.Heed(to); to.Queue != ""; call.Heed(to) {
		next, outcome := c.floor.admit(x.chatHall(to.Queue), call.Class, c.now, true)
		if outcome == "" {
			c.requeue(ct, call, to.Queue, why)
			return
		}
		refusedBy, refusal, to = to.Queue, outcome, next
	}
	if ct.Queue == "" { // The visit counts as that queue's.
		ct.Queue, ct.JoinedAt, ct.Rank = refusedBy, c.now, c.now
	}
	c.end(ct, cmp.Or(why, refusal), c.now)
}

// requeue puts a chat in a queue, whatever its rules. One that comes from a queue starts a new visit, and brings its wait with it.
func (c *Change) requeue(ct *Contact, call Call, queue string, why Outcome) {
	chat, revisit, tried := *ct.Chat, ct.Queue != "", without([]string{ct.ServedBy}, "") // Whoever has passed it on gets it last.
	if revisit {
		c.end(ct, why, c.now)
	}
	chat.UnstaffedSince, chat.Code = time.Time{}, ""
	*ct = Contact{Call: call.Joining(queue, c.now), Chat: &chat, Phase: InMenu, Tried: tried}
	if revisit {
		arrival := *ct
		arrival.Queue, arrival.JoinedAt = "", time.Time{}
		c.saveContact(&arrival, ContactArrived, c.now, nil, "")
	}
	c.join(ct)
}

// giveBack takes a chat from its agent, and has it wait for another with no loss of rank. The ring is that of an offer not yet accepted.
func (c *Change) giveBack(ct *Contact, ring Ring) {
	if ct.Phase == Ringing {
		c.miss(ct, 0, ring, c.now)
		return
	}
	call := ct.Call
	call.Priority = ct.ownPriority(c.queue(ct.Queue))
	c.requeue(ct, call, ct.Queue, Completed)
}

// transferChat is Transfer for a chat, which needs no switch and so happens at once.
func (c *Change) transferChat(ct *Contact, to Transfer) error {
	queue := cmp.Or(to.Queue, ct.Queue)
	switch {
	case ct.Phase != Talking:
		return ErrNotTalking
	case to.Extension != "":
		return ErrNotForChats
	case c.floor.index.halls[queue] == nil:
		return ErrNoQueue
	case to.Agent == "" && !c.floor.Open(queue, c.now):
		return ErrQueueClosed
	}
	if to.Agent != "" {
		if a, err := c.present(to.Agent); err != nil || !c.floor.index.atWork(&a, true) {
			return cmp.Or(err, ErrNobodyFree)
		}
	}
	call := ct.Call
	call.Skills, call.Priority, call.Agent, call.Visit, call.Queue = nil, to.Priority, to.Agent, call.Visit+1, ""
	call.ArrivedAt = c.now
	c.requeue(ct, call, queue, Completed)
	return nil
}

// chatTimer returns when the clock next has something to do for a chat, beyond widening its demand.
func (x *index) chatTimer(ct *Contact) time.Time {
	switch h := x.halls[ct.Queue]; {
	case ct.Phase == Ringing:
		return ct.Offers[0].At.Add(ct.Offers[0].RingTimeout)
	case ct.Phase != Waiting:
		return ct.Chat.QuietFrom.Add(x.chat.Idle)
	case h == nil:
		return ct.AsOf
	default:
		if _, cleared := x.clears(&ct.Call, ct.AsOf); cleared {
			return ct.AsOf
		}
		_, _, left := (&Stay{Admitted: true}).Due(h.queue, &ct.Call, true, ct.AsOf)
		if _, watching := find(h.queue.Overflow, func(o Overflow) bool { return o.On == OnNoAgents }); watching {
			left = min(left, staffCheck)
		}
		return ct.AsOf.Add(left)
	}
}

// wakeChat does what the clock has made due for a chat.
func (c *Change) wakeChat(ct *Contact) {
	ct.AsOf = c.now
	c.keep(ct)
	switch {
	case ct.Phase == Waiting:
		c.judgeWait(ct)
	case ct.Phase != Ringing:
		c.judgeQuiet(ct)
	case !c.now.Before(c.floor.index.chatTimer(ct)):
		c.miss(ct, 0, NoAnswer, c.now)
		c.judgeWait(ct)
	}
}

func (c *Change) judgeWait(ct *Contact) {
	h := c.floor.index.chatHall(ct.Queue)
	if h == nil {
		c.end(ct, QueueClosed, c.now)
		return
	}
	stay := Stay{Admitted: true, unstaffedSince: ct.Chat.UnstaffedSince}
	if to, cleared := c.floor.Clears(&ct.Call, c.now); cleared {
		c.send(ct, to, QueueClosed)
	} else if to, why, _ := stay.Due(h.queue, &ct.Call, h.rate > 0, c.now); why != "" {
		c.send(ct, to, why)
	} else {
		ct.amendChat(func(chat *Chat) { chat.UnstaffedSince = stay.unstaffedSince })
		c.keep(ct)
	}
}

// judgeQuiet closes a chat in which nothing has been said for too long. If it is the agent who owes an answer, another gets it.
func (c *Change) judgeQuiet(ct *Contact) {
	last := c.lastSaid(ct.Channel)
	switch {
	case last != nil && last.At.After(ct.Chat.QuietFrom) && c.now.Sub(last.At) < c.floor.index.chat.Idle:
		ct.amendChat(func(chat *Chat) { chat.QuietFrom = last.At })
		c.keep(ct)
	case last != nil && last.From == FromCustomer && ct.Phase == Talking:
		c.giveBack(ct, "")
	default:
		c.closeChat(ct)
	}
}
