package routing

import (
	"cmp"
	"slices"
	"time"
)

const (
	// MaxChatCapacity bounds the chats of one agent.
	MaxChatCapacity = 50
	// yieldCheck is how often an agent who is being kept for a caller is looked at again.
	yieldCheck = 5 * time.Second
)

// ChatRules are the site's settings for chats.
type ChatRules struct {
	// Capacity is how many an agent holds at once, unless their profile says otherwise.
	Capacity int `json:"capacity"`
	// CallExcludes keeps chats from an agent who has a call, and calls from one who has chats.
	CallExcludes bool `json:"call_excludes"`
	// Idle is how long a chat lasts with nothing said.
	Idle time.Duration `json:"idle"`
	// Away is how long an agent's desk may be gone before their chats go to others.
	Away time.Duration `json:"away"`
}

// DefaultChatRules returns those of a site that sets none.
func DefaultChatRules() ChatRules {
	return ChatRules{Capacity: 3, CallExcludes: true, Idle: 15 * time.Minute, Away: time.Minute}
}

// ChatRules returns the site's settings for chats.
func (s Site) ChatRules() ChatRules { return *cmp.Or(s.Chat, new(DefaultChatRules())) }

// Capacity is how many contacts of each kind an agent holds at once. Nil is one call, and the site's number of chats.
type Capacity struct {
	Call *int `json:"call,omitempty"`
	Chat *int `json:"chat,omitempty"`
}

// TakesCalls reports whether the agent is ever offered a call.
func (p *Profile) TakesCalls() bool { return p.Capacity.Call == nil || *p.Capacity.Call > 0 }

// ChatCapacity returns how many chats the agent holds at once.
func (p *Profile) ChatCapacity(rules ChatRules) int {
	return *cmp.Or(p.Capacity.Chat, &rules.Capacity)
}

// A ChatLoad is an agent's chats, and what decides their next.
type ChatLoad struct {
	Held      []HeldChat `json:"held,omitempty"`
	OfferedAt time.Time  `json:"offered_at,omitzero"`
	// Until ends a rest from new chats: after a missed offer, or for a caller's sake.
	Until  time.Time `json:"until,omitzero"`
	Misses int       `json:"misses,omitempty"`
	// Off stops chats, but not calls, to an agent who has missed too many or whose desk has gone.
	Off bool `json:"off,omitempty"`
}

// A HeldChat is an offer of a chat, which counts against the agent's capacity from the start.
type HeldChat struct {
	Key      string `json:"key"`
	Offer    string `json:"offer"`
	Accepted bool   `json:"accepted,omitempty"`
}

func (l *ChatLoad) find(offerID string) int {
	return slices.IndexFunc(l.Held, func(h HeldChat) bool { return h.Offer == offerID })
}

// free reports whether an agent may be offered a chat, or else a call.
func (x *index) free(a *Agent, chat bool) bool {
	if !chat {
		return a.State == Ready && !a.onThePhone() && a.Until.IsZero() && a.TakesCalls() && (len(a.Chats.Held) == 0 || !x.chat.CallExcludes)
	}
	return x.atWork(a, true) && a.Chats.Until.IsZero() && len(a.Chats.Held) < a.ChatCapacity(x.chat) && (!a.onThePhone() || !x.chat.CallExcludes)
}

// atWork reports whether a chat, or else a caller, can expect the agent to become free.
func (x *index) atWork(a *Agent, chat bool) bool {
	if !chat {
		return a.TakesCalls() && (a.State == Ready || a.State == Paused && a.Reason == AwaitingDemand)
	}
	return a.State == Ready && !a.Chats.Off && a.ChatCapacity(x.chat) > 0
}

// load is the share of an agent's capacity that is in use, in millionths. A call counts as one more chat.
func (x *index) load(a *Agent) int64 {
	held := len(a.Chats.Held)
	if a.onThePhone() {
		held++
	}
	return int64(held * 1e6 / a.ChatCapacity(x.chat))
}

// holdChat books an offer of a chat, or marks it as accepted.
func (c *Change) holdChat(ct *Contact, offer *Offer) {
	a, known := c.agent(offer.Agent)
	if !known {
		return
	}
	held, was := HeldChat{Key: ct.Key, Offer: offer.ID, Accepted: !offer.AnsweredAt.IsZero()}, a.Doing()
	a.Chats.Held = slices.Clone(a.Chats.Held)
	if i := a.Chats.find(offer.ID); i >= 0 {
		a.Chats.Held[i] = held
	} else {
		a.Chats.Held, a.Chats.OfferedAt = append(a.Chats.Held, held), offer.At
	}
	if held.Accepted {
		a.Chats.Misses = 0
	}
	c.saveChats(a, was)
}

// dropChat frees the place that an offer took. The ring is empty unless it was missed.
func (c *Change) dropChat(offer *Offer, ring Ring) {
	a, _ := c.agent(offer.Agent)
	i, was := a.Chats.find(offer.ID), a.Doing()
	if i < 0 {
		return
	}
	if a.Chats.Held[i].Accepted {
		a.IdleSince = c.now
	}
	a.Chats.Held = slices.Concat(a.Chats.Held[:i], a.Chats.Held[i+1:])
	if ring.Blames() {
		a.Chats.Until, a.Chats.Misses = c.now.Add(cmp.Or(a.RetryDelays[ring], offer.RetryDelay)), a.Chats.Misses+1
		a.Chats.Off = a.Chats.Off || a.missedEnough(a.Chats.Misses)
	} else if a.Chats.Until.IsZero() {
		c.yield(&a)
	}
	c.saveChats(a, was)
}

// yield rests an agent from new chats while a caller whom they could take outranks them all.
// Otherwise an agent who always has a chat would never be free for a call.
func (c *Change) yield(a *Agent) {
	x := c.floor.index
	a.Chats.Until = time.Time{}
	if s := x.seats[a.ID]; s != nil && len(a.Chats.Held) > 0 && x.chat.CallExcludes && x.atWork(a, false) {
		if best := s.bestLine(); best != nil && !best.pool.hall.chat {
			a.Chats.Until = c.now.Add(yieldCheck)
		}
	}
}

// bestLine returns the line with the best-ranked contact that the agent could take if they were free, or nil.
func (s *seat) bestLine() (best *line) {
	var rank stamp
	for _, p := range s.pools {
		for _, l := range p.lines {
			head, _ := l.waiting.Min()
			if p.reaches(s.Agent) && s.TierIn(p.queue).Level <= l.limit() && (best == nil || head.before(rank)) {
				best, rank = l, head
			}
		}
	}
	return best
}

func (c *Change) saveChats(a Agent, was Activity) {
	if a.Doing() != was {
		a.ActivitySince = c.now
	}
	c.saveAgent(a, AgentChatsChanged, c.now)
}

// SetDesk says that an agent's desk has gone, which gives their chats to others and stops new ones, or that it is back.
func (c *Change) SetDesk(id string, there bool) error {
	a, err := c.present(id)
	if err != nil {
		return err
	}
	if a.Chats.Off == there {
		a.Chats.Off, a.Chats.Misses, a.EditedAt = !there, 0, c.now
		c.saveChats(a, a.Doing())
	}
	if !there {
		c.giveAllBack(id)
	}
	return nil
}

func (c *Change) giveAllBack(id string) {
	a, _ := c.agent(id)
	for _, held := range a.Chats.Held {
		if ct, err := c.offeredChat(held.Key, id); err == nil {
			c.giveBack(&ct, Cancelled)
		}
	}
}
