package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/acd"
	"holdfast/chat"
	"holdfast/routing"
)

// A ChatStreamMessage is the data of a snapshot, which replaces all that came before it, or of an update. One with no chats is a heartbeat.
type ChatStreamMessage struct {
	Time     time.Time  `json:"time" doc:"The cluster's."`
	Snapshot bool       `json:"snapshot,omitempty"`
	Chats    []LiveChat `json:"chats,omitempty" nullable:"false" doc:"One that ends at a desk comes once more, as ended."`
	Removed  []string   `json:"removed,omitempty" nullable:"false" doc:"The ids of chats that have gone elsewhere."`
}

// A LiveChat is a chat in a stream.
type LiveChat struct {
	Chat
	Messages []ChatMessage `json:"messages" nullable:"false" doc:"The new ones. In a snapshot, or when the chat comes to the stream, all of them."`
}

func (s *server) streamChat(ctx context.Context, in *ChatPath) (*huma.StreamResponse, error) {
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	w, err := s.Chats.Watch(ctx, t, in.ID)
	if err != nil {
		return nil, err
	}
	return s.follow(ctx, &chatFeed{server: s, tenant: t, watcher: w, single: true})
}

func (s *server) streamDesk(ctx context.Context, in *AgentPath) (*huma.StreamResponse, error) {
	p := principalOf(ctx)
	var refusal error
	t, err := s.view(ctx, in.Scope, func(f *routing.Floor) { refusal = p.needAgent(f, in.ID) })
	if err = cmp.Or(err, refusal); err != nil {
		return nil, err
	}
	w, err := s.Chats.WatchDesk(ctx, t, in.ID, p.Agent == in.ID)
	if err != nil {
		return nil, err
	}
	return s.follow(ctx, &chatFeed{server: s, tenant: t, watcher: w})
}

// follow makes the first frame before it answers, so that a refusal is a problem and not an empty stream.
func (s *server) follow(ctx context.Context, feed *chatFeed) (*huma.StreamResponse, error) {
	frame, err := feed.next(ctx)
	if err != nil {
		return nil, err
	}
	return s.pour(ctx, func() (next []byte, open bool) {
		if next, frame = frame, nil; next == nil {
			next, err = feed.next(ctx)
		}
		return next, err == nil
	}), nil
}

// A chatFeed shows a watcher's news to one principal.
type chatFeed struct {
	*server
	tenant  *acd.Tenant
	watcher *chat.Watcher
	// single says that the stream is of one chat, and ends when that goes out of sight.
	single bool
	// shown has the chats that the client holds.
	shown []string
}

func (f *chatFeed) next(ctx context.Context) ([]byte, error) {
	news, err := f.watcher.Next()
	if err != nil {
		return nil, err
	}
	p, event, m := principalOf(ctx), "update", ChatStreamMessage{Time: f.tenant.Now(), Snapshot: news.Whole}
	if news.Whole {
		event, f.shown = "snapshot", nil
	}
	var read []string
	for _, v := range news.Chats {
		if err := p.needChat(v.Contact); err != nil && f.single {
			return nil, err
		} else if err != nil {
			news.Gone = append(news.Gone, v.Channel)
			continue
		}
		if !slices.Contains(f.shown, v.Channel) {
			if f.shown = append(f.shown, v.Channel); !p.hasChat(v.Contact) {
				read = append(read, v.Channel)
			}
		}
		live := LiveChat{presentChat(v), make([]ChatMessage, len(v.Messages))}
		for i, said := range v.Messages {
			live.Messages[i] = presentMessage(said)
		}
		if m.Chats = append(m.Chats, live); v.Phase == routing.Ended && !f.single {
			f.drop(v.Channel)
		}
	}
	m.Removed = slices.DeleteFunc(news.Gone, func(id string) bool { return !f.drop(id) })
	if len(read) > 0 {
		if err := f.auditReading(ctx, read...); err != nil {
			return nil, err
		}
	}
	return eventFrame(event, m), nil
}

// drop reports whether the client held a chat.
func (f *chatFeed) drop(id string) bool {
	held := len(f.shown)
	f.shown = slices.DeleteFunc(f.shown, func(other string) bool { return other == id })
	return len(f.shown) < held
}
