package gateway

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"holdfast/acd"
	"holdfast/chat"
	"holdfast/routing"
)

// visitors names the chat of each who writes from a platform. Rivals for a new visitor
// conflict on the row, and then all open the chat that it names, which is harmless.
var visitors = acd.Table[claim]{Name: "visitor"}

// A claim is a visitor's chat, and all that it takes to open it.
type claim struct {
	Chat     string    `json:"chat"`
	Customer string    `json:"customer"`
	At       time.Time `json:"at"`
	// Earlier is their chat before this, where a late repeat may belong.
	Earlier string `json:"earlier,omitempty"`
}

// unopened reports whether the chat is yet to be opened. An ended one is remembered for longer than freshness.
func (c claim) unopened(f *routing.Floor, now time.Time) bool {
	return f.Chat(c.Chat) == nil && now.Sub(c.At) < freshness
}

func visitorKey(gateway, visitor string) string { return gateway + "/" + digest(visitor) }

// A sender is who writes, as their platform says.
type sender struct {
	Visitor  string `json:"visitor"`
	Customer string `json:"customer"`
	Name     string `json:"name"`
}

func (from sender) check() error {
	for _, field := range [][2]string{{"visitor", from.Visitor}, {"customer", cmp.Or(from.Customer, "-")}, {"name", cmp.Or(from.Name, "-")}} {
		if err := routing.CheckName(field[1]); err != nil {
			return invalid(field[0] + ": " + err.Error())
		}
	}
	return nil
}

// hear adds a message to its sender's chat, which it opens if they have none. A queue may end that at once, and then has not heard it.
func (s *server) hear(ctx context.Context, r *request, from sender, m routing.Message) (chat.View, error) {
	if err := cmp.Or(from.check(), checkMessage(m)); err != nil {
		return chat.View{}, err
	}
	if err := s.limits.spend(r.messagesOf(from.Visitor)); err != nil {
		return chat.View{}, err
	}
	for {
		c, unopened, err := r.claimFor(ctx, from, m.ID)
		if err == nil && unopened {
			_, err = s.Chats.Open(ctx, r.tenant, routing.Opening{
				ID: c.Chat, Customer: c.Customer, Name: from.Name, To: routing.Destination{Queue: r.gateway.Queue},
				Chat: routing.Chat{Gateway: r.gateway.Name, Visitor: from.Visitor},
			})
		}
		if err == nil {
			_, err = s.Chats.Say(ctx, r.tenant, c.Chat, m)
		}
		switch ended := errors.Is(err, routing.ErrChatEnded); {
		case ended && !unopened: // It ended under the message, which starts the next.
		case ended, err == nil:
			v, readErr := s.Chats.Read(ctx, r.tenant, c.Chat)
			return v, cmp.Or(readErr, err)
		default:
			return chat.View{}, err
		}
	}
}

// checkMessage keeps a message that would be refused from opening a chat.
func checkMessage(m routing.Message) error {
	if routing.CheckName(m.ID) != nil || m.Text == "" || len([]rune(m.Text)) > routing.MaxMessageLength {
		return routing.ErrMessageShape
	}
	return nil
}

// claimFor returns the chat in which a message belongs. It commits nothing unless that is a new one.
func (r *request) claimFor(ctx context.Context, from sender, messageID string) (c claim, unopened bool, err error) {
	key := visitorKey(r.gateway.Name, from.Visitor)
	err = r.tenant.Transact(ctx, func(tx *acd.Tx) error {
		f, now := tx.Floor(), tx.Rows.Now()
		c, _ = visitors.Get(tx.Rows, key)
		unopened = false
		for _, id := range []string{c.Chat, c.Earlier} {
			if slices.ContainsFunc(f.Transcript(id, 0), func(m *routing.Message) bool { return m.From == routing.FromCustomer && m.ID == messageID }) {
				c.Chat = id
				return nil
			}
		}
		ct := f.Chat(c.Chat)
		if unopened = ct == nil || ct.Phase == routing.Ended; !unopened || c.unopened(f, now) {
			return nil
		}
		c = claim{Chat: uuid.NewString(), Customer: cmp.Or(from.Customer, customerOf(r.gateway.Name, from.Visitor)), At: now, Earlier: c.Chat}
		return errors.Join(visitors.Put(tx, key, c), beginCollecting(tx))
	})
	return c, unopened, err
}

// customerOf keeps one platform's ids from passing for another's, or for phone numbers.
func customerOf(gateway, visitor string) string {
	if routing.CheckName(visitor+"@"+gateway) != nil { // It is too long.
		visitor = digest(visitor)
	}
	return visitor + "@" + gateway
}

// forgetVisitors drops the claims whose chats have been forgotten.
func forgetVisitors(ctx context.Context, t *acd.Tenant) error {
	const batch = 256
	for keys := range slices.Chunk(slices.Collect(visitors.Keys(t.PeekRows(), "")), batch) {
		if err := t.Transact(ctx, func(tx *acd.Tx) error {
			for _, key := range keys {
				if c, _ := visitors.Get(tx.Rows, key); tx.Floor().Chat(c.Chat) == nil && !c.unopened(tx.Floor(), tx.Rows.Now()) {
					visitors.Delete(tx, key)
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}
