package routing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// MaxOpenChats bounds a tenant's chats, whose transcripts every process holds.
	MaxOpenChats = 100_000
	// Anonymous stands for the customer in a chat whom nobody has vouched for.
	Anonymous = "anonymous"
	// chatAfterlife is how long an ended chat can still be read, coded and rated.
	chatAfterlife = 10 * time.Minute
)

// Why a chat cannot do what is asked of it.
var (
	ErrTooManyChats = fmt.Errorf("there are %d chats open already", MaxOpenChats)
	ErrChatID       = errors.New("a chat needs an id of its own, with no colon or slash")
	ErrNoChat       = errors.New("no such chat")
	ErrChatEnded    = errors.New("the chat has ended")
	ErrNotOffered   = errors.New("the chat is not offered to that agent")
	ErrNotForChats  = errors.New("that can be done only to a call")
	ErrNotARating   = errors.New("a rating is from 1 to 5")
)

// A Chat is what a contact has when the customer writes. Its id is the contact's Channel. No node
// owns it: the store is the whole truth, so any process may act on it, and timers may end its offers.
type Chat struct {
	// Gateway names the way by which the customer came, and Visitor is who they are to that gateway.
	Gateway string `json:"gateway,omitempty"`
	Visitor string `json:"visitor,omitempty"`
	// Pages are those that they came through, oldest first.
	Pages []Page `json:"pages,omitempty"`
	// BotFor is the queue behind the bot that answers first, if one does. The contact is in the menu meanwhile.
	BotFor string `json:"bot_for,omitempty"`
	// QuietFrom is where the idle timer starts. Later messages move it on only when the timer is due.
	QuietFrom time.Time `json:"quiet_from,omitzero"`
	// UnstaffedSince is when its queue was first seen with nobody at work, or zero.
	UnstaffedSince time.Time `json:"unstaffed_since,omitzero"`
	Code           string    `json:"code,omitempty"`
	Rating         int       `json:"rating,omitempty"`
}

// A Page is one that a visitor has looked at.
type Page struct {
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
}

// amendChat edits a copy, and leaves the earlier record's alone.
func (c *Contact) amendChat(edit func(*Chat)) {
	c.Chat = new(*c.Chat)
	edit(c.Chat)
}

// Chat returns a chat by its id, or nil. It may have ended.
func (f *Floor) Chat(id string) *Contact { return f.records.Contacts[f.index.chats[id]] }

// chat returns a chat by its contact's key.
func (c *Change) chat(key string) (Contact, error) {
	if ct, known := c.contact(key); known && ct.Chat != nil {
		return ct, nil
	}
	return Contact{}, ErrNoChat
}

func (c *Change) openChat(key string) (Contact, error) {
	ct, err := c.chat(key)
	if err == nil && ct.Phase == Ended {
		err = ErrChatEnded
	}
	return ct, err
}

// An Opening asks for a chat.
type Opening struct {
	// ID is a UUID.
	ID string
	// Customer is whom the site has vouched for, or empty. Name is only what they call themselves.
	Customer, Name string
	// Class, if set, is what the site's lookup said.
	Class string
	// To names the queue, and may add skills and priority.
	To   Destination
	Chat Chat
	// Bot keeps the chat out of the queue until HandOver.
	Bot bool
}

// OpenChat starts a chat and returns its contact's key. A queue's rules may end it at once. Opening it again changes nothing.
func (c *Change) OpenChat(o Opening) (key string, err error) {
	customer := cmp.Or(o.Customer, Anonymous)
	key = customer + ":" + o.ID
	switch ct, known := c.contact(key); {
	case ct.Chat != nil:
		return key, nil
	case known || o.ID == "" || strings.ContainsAny(o.ID, ":/") || c.floor.Chat(o.ID) != nil: // Two chats would share a transcript.
		return "", ErrChatID
	case c.floor.index.halls[o.To.Queue] == nil:
		return "", ErrNoQueue
	case c.floor.index.openChats >= MaxOpenChats:
		return "", ErrTooManyChats
	}
	if o.Chat.QuietFrom = c.now; o.Bot {
		o.Chat.BotFor = o.To.Queue
	}
	ct := Contact{Phase: InMenu, Chat: &o.Chat, Call: Call{
		Key: key, Visit: 1, Caller: customer, CallerName: o.Name, Channel: o.ID, ArrivedAt: c.now, Class: cmp.Or(o.Class, c.floor.ClassOf(customer)),
	}}
	ct.Heed(o.To)
	if c.saveContact(&ct, ContactArrived, c.now, nil, ""); !o.Bot {
		c.send(&ct, Destination{Queue: o.To.Queue}, "")
	}
	return key, nil
}

// HandOver sends a chat from the bot to its queue. It changes nothing if the bot no longer has it.
func (c *Change) HandOver(key string) error {
	ct, err := c.openChat(key)
	if err == nil && ct.Phase == InMenu {
		c.send(&ct, Destination{Queue: ct.Chat.BotFor}, "")
	}
	return err
}

// AcceptChat gives an agent the chat that they were offered. Accepting it again changes nothing.
func (c *Change) AcceptChat(key, agent string) error {
	ct, err := c.offeredChat(key, agent)
	if err == nil && ct.Phase == Ringing {
		ct.amendChat(func(chat *Chat) { chat.QuietFrom = c.now })
		c.answer(&ct, 0, Leg{At: c.now})
	}
	return err
}

// DeclineChat passes on an offer, or gives back a chat that the agent has accepted.
func (c *Change) DeclineChat(key, agent string) error {
	ct, err := c.offeredChat(key, agent)
	if err == nil {
		c.giveBack(&ct, Rejected)
	}
	return err
}

func (c *Change) offeredChat(key, agent string) (Contact, error) {
	ct, err := c.openChat(key)
	if err == nil && (len(ct.Offers) == 0 || ct.Offers[0].Agent != agent) {
		err = ErrNotOffered
	}
	return ct, err
}

// CloseChat ends a chat. One that no agent has accepted is abandoned, unless the bot has it. Closing it again changes nothing.
func (c *Change) CloseChat(key string) error {
	ct, err := c.chat(key)
	if err == nil && ct.Phase != Ended {
		c.closeChat(&ct)
	}
	return err
}

func (c *Change) closeChat(ct *Contact) {
	if ct.Phase == InMenu {
		c.end(ct, SelfServed, c.now)
	} else {
		c.end(ct, ct.outcomeOr(Abandoned), c.now)
	}
}

// CodeChat files a chat that an agent has answered under one of its queue's wrap-up codes.
func (c *Change) CodeChat(key, code string) error {
	ct, err := c.chat(key)
	switch {
	case err != nil:
		return err
	case ct.ServedBy == "":
		return ErrNothingToCode
	case !slices.Contains(c.queue(ct.Queue).WrapUpCodes, code):
		return ErrUnknownCode
	case ct.Chat.Code == code:
		return nil
	}
	ct.amendChat(func(chat *Chat) { chat.Code = code })
	c.keep(&ct)
	data := CodeData{Served: Served{Key: key, Visit: ct.Visit, Queue: ct.Queue, Code: code}, Agent: ct.ServedBy, Chat: true}
	c.Events = append(c.Events, Event{Type: ContactCoded, Subject: key, Time: c.now, Data: data})
	return nil
}

// RatingData is the data of a rating's event.
type RatingData struct {
	ChatData
	Rating  int    `json:"rating"`
	Comment string `json:"comment,omitempty"`
}

// RateChat records the customer's satisfaction. The first rating stands.
func (c *Change) RateChat(key string, rating int, comment string) error {
	ct, err := c.chat(key)
	switch {
	case err != nil:
		return err
	case rating < 1 || rating > 5:
		return ErrNotARating
	case ct.Chat.Rating != 0:
		return nil
	}
	ct.amendChat(func(chat *Chat) { chat.Rating = rating })
	c.keep(&ct)
	c.Events = append(c.Events, Event{Type: ChatRated, Subject: key, Time: c.now, Identity: key + "/" + ChatRated, Data: RatingData{ct.chatData(), rating, comment}})
	return nil
}
