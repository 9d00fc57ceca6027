// Package chat is the one way by which REST and the gateways open a chat, add a message or follow one.
//
// It keeps nothing that a process could take to its grave. A message is acknowledged once the store
// has it, and is delivered from the replica that every process keeps, so a writer and a reader need
// not share a node. The rules are routing's, and who may do what is the caller's to decide.
package chat

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"holdfast/acd"
	"holdfast/callout"
	"holdfast/knowledge"
	"holdfast/routing"
)

// ErrBusy means that this process has too many messages waiting for the store, or too many streams. Nothing was done.
var ErrBusy = errors.New("this node is too busy with chats; try again shortly")

// A Service is one process's part in every tenant's chats.
type Service struct {
	// Library is what the bot answers from.
	Library *knowledge.Library

	cluster *acd.Service
	metrics metrics
	lookups *callout.Lookups

	mu    sync.Mutex
	rooms map[*acd.Tenant]*room
}

// A room is what the process has under way for one tenant.
type room struct {
	outbox
	audience
}

// New returns a service that is ready for use.
func New(cluster *acd.Service, registry prometheus.Registerer) *Service {
	return &Service{
		Library: knowledge.NewLibrary(), cluster: cluster, metrics: newMetrics(registry),
		lookups: callout.NewLookups(cluster.Log, registry), rooms: map[*acd.Tenant]*room{},
	}
}

func (s *Service) room(t *acd.Tenant) *room {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rooms[t] == nil {
		s.rooms[t] = &room{}
		t.Listen(s.rooms[t].notice)
	}
	return s.rooms[t]
}

// A View is a chat at one instant. Its id is Channel.
type View struct {
	*routing.Contact
	// Position is its place among its queue's chats, from 1, or 0 unless it awaits an agent.
	Position int
	// Codes are its queue's wrap-up codes.
	Codes    []string
	Messages []*routing.Message
}

func viewOf(f *routing.Floor, ct *routing.Contact, after int) View {
	v := View{Contact: ct, Position: positionOf(f, ct), Messages: f.Transcript(ct.Channel, after)}
	// One that was put back after a failover has a later place, and its first time.
	slices.SortStableFunc(v.Messages, func(a, b *routing.Message) int { return a.At.Compare(b.At) })
	if setup := f.Setup(); setup != nil {
		q, _ := setup.Queue(ct.Queue)
		v.Codes = q.WrapUpCodes
	}
	return v
}

func positionOf(f *routing.Floor, ct *routing.Contact) int {
	if ct.Phase != routing.Waiting && ct.Phase != routing.Ringing {
		return 0
	}
	return f.Outlook(ct.Queue, ct.Key).Position
}

// Read returns a chat with all that has been said in it, on any node. It fails with routing.ErrNoChat once the live record has gone.
func (s *Service) Read(ctx context.Context, t *acd.Tenant, id string) (View, error) {
	if err := t.View(ctx, func(*routing.Floor) {}); err != nil {
		return View{}, err
	}
	return peek(t, id)
}

func peek(t *acd.Tenant, id string) (v View, err error) {
	t.Peek(func(f *routing.Floor) {
		if ct := f.Chat(id); ct == nil {
			err = routing.ErrNoChat
		} else {
			v = viewOf(f, ct, 0)
		}
	})
	return v, err
}

// Update commits what change does to a chat, with the context's riders, and returns the chat as it then is.
// Like any change, it holds the tenant's lock and may be called again.
func (s *Service) Update(ctx context.Context, t *acd.Tenant, id string, change func(*routing.Change, *routing.Contact) error) (View, error) {
	err := t.Update(ctx, func(c *routing.Change) error {
		if ct := c.Floor().Chat(id); ct != nil {
			return change(c, ct)
		}
		return routing.ErrNoChat
	})
	if err != nil {
		return View{}, err
	}
	return peek(t, id)
}

// AgentOf returns whom a chat is offered to, who has it, or who had it when it ended. It may be nobody.
func AgentOf(ct *routing.Contact) string {
	if len(ct.Offers) > 0 {
		return ct.Offers[0].Agent
	}
	return ct.ServedBy
}
