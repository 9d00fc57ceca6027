package chat

import (
	"context"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// Heartbeat is the longest that Next waits.
const Heartbeat = 5 * time.Second

// News is what has changed for a watcher. With nothing in it, it is a heartbeat.
type News struct {
	// Whole says that this replaces all earlier news: it is the first, or the store has failed over.
	Whole bool
	// Chats each have their new messages. One that is new to the watcher has them all.
	Chats []View
	// Gone names the chats that have left a desk for another. One that ends there comes once more in Chats.
	Gone []string
}

// A Watcher follows a chat or a desk. Nothing queues for it: it reads what it lacks from the
// replica when its owner asks, so a slow reader misses nothing and holds up nobody.
type Watcher struct {
	subject
	// own says that the desk is the watcher's own, and so that its agent is there.
	own    bool
	ctx    context.Context
	tenant *acd.Tenant
	woken  chan struct{}
	// afresh has the next news be whole. The tenant's lock guards it.
	afresh bool
	told   map[string]told
}

// told is how much a watcher has had of one chat.
type told struct {
	contact       *routing.Contact
	position, seq int
}

// Watch follows one chat until ctx ends. The first news has all that was acknowledged before, on any node.
func (s *Service) Watch(ctx context.Context, t *acd.Tenant, id string) (*Watcher, error) {
	if _, err := s.Read(ctx, t, id); err != nil {
		return nil, err
	}
	return s.watch(ctx, t, subject{ofChat, id}, false)
}

// WatchDesk follows the chats that an agent has or is offered, until ctx ends. If own, the agent counts as present for so long.
func (s *Service) WatchDesk(ctx context.Context, t *acd.Tenant, agent string, own bool) (*Watcher, error) {
	rows, err := t.Rows(ctx)
	if err != nil {
		return nil, err
	}
	if _, known := desks.Get(rows, agent); own && !known {
		if _, err := setDesks(ctx, t, []string{agent}, true); err != nil {
			return nil, err
		}
	}
	return s.watch(ctx, t, subject{ofDesk, agent}, own)
}

func (s *Service) watch(ctx context.Context, t *acd.Tenant, of subject, own bool) (*Watcher, error) {
	w := &Watcher{subject: of, own: own, ctx: ctx, tenant: t, woken: make(chan struct{}, 1), afresh: true, told: map[string]told{}}
	w.woken <- struct{}{}
	r, open := s.room(t), s.metrics.streams.WithLabelValues(t.Name(), of.kind)
	if err := r.join(w); err != nil {
		return nil, err
	}
	open.Inc()
	context.AfterFunc(ctx, func() {
		r.leave(w)
		open.Dec()
	})
	return w, nil
}

// Next waits for news, or for a heartbeat. After an error the client should connect again, perhaps to another node:
// the context has ended, this node has lost its store, or with routing.ErrNoChat the chat's live record has gone.
func (w *Watcher) Next() (News, error) {
	heartbeat := time.NewTimer(Heartbeat)
	defer heartbeat.Stop()
	for {
		beat := false
		select {
		case <-w.woken:
		case <-heartbeat.C: // This look also finds a new position, which no commit to the chat itself marks.
			if beat = true; !w.tenant.Connected() {
				return News{}, acd.ErrUnavailable
			}
		case <-w.ctx.Done():
			return News{}, w.ctx.Err()
		}
		var news News
		var err error
		if w.tenant.Peek(func(f *routing.Floor) { news, err = w.look(f) }); err != nil || beat || news.Whole || len(news.Chats)+len(news.Gone) > 0 {
			return news, err
		}
	}
}

func (w *Watcher) look(f *routing.Floor) (news News, err error) {
	if news.Whole, w.afresh = w.afresh, false; news.Whole {
		clear(w.told)
	}
	if w.kind == ofChat {
		ct := f.Chat(w.id)
		if ct == nil {
			return news, routing.ErrNoChat
		}
		w.tell(&news, f, ct)
		return news, nil
	}
	var held []string
	if a := f.Agent(w.id); a != nil {
		for _, h := range a.Chats.Held {
			if ct := f.Contact(h.Key); ct != nil && ct.Phase != routing.Ended && AgentOf(ct) == w.id {
				held = append(held, ct.Channel)
				w.tell(&news, f, ct)
			}
		}
	}
	for id := range w.told {
		if slices.Contains(held, id) {
			continue
		}
		if ct := f.Chat(id); ct != nil && ct.Phase == routing.Ended && ct.ServedBy == w.id {
			w.tell(&news, f, ct)
		} else {
			news.Gone = append(news.Gone, id)
		}
		delete(w.told, id)
	}
	return news, nil
}

// tell adds a chat to the news, unless the watcher has all of it.
func (w *Watcher) tell(news *News, f *routing.Floor, ct *routing.Contact) {
	was := w.told[ct.Channel]
	if w.kind == ofDesk && was.contact != nil && was.contact.Visit != ct.Visit { // It left, and has come back.
		was.seq = 0
	}
	v := viewOf(f, ct, was.seq)
	if len(v.Messages) == 0 && was.contact == ct && was.position == v.Position {
		return
	}
	for _, m := range v.Messages {
		was.seq = max(was.seq, m.Seq)
	}
	w.told[ct.Channel] = told{ct, v.Position, was.seq}
	news.Chats = append(news.Chats, v)
}
