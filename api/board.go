package api

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"holdfast/acd"
)

const (
	// pictureInterval gathers a busy floor's changes into few messages.
	pictureInterval = 250 * time.Millisecond
	// heartbeatInterval is the longest that a viewer goes without a message.
	heartbeatInterval = 2 * time.Second
	// viewerBacklog is how many messages may wait for a viewer before it is dropped.
	viewerBacklog = 32
	// maxViewers bounds a process's streams. The others bound one account's, of the floor and of
	// any one desk, so that a client which leaks them leaves room for everyone else.
	maxViewers      = 10_000
	maxFloorViewers = 500
	maxDeskViewers  = 20
)

var errTooManyViewers = errors.New("there are too many streams open")

// A viewer is one stream. Its frames are closed when it has fallen behind.
type viewer struct {
	frames chan []byte
	// fresh is set until it has had a snapshot. The boards' lock guards it.
	fresh bool
}

// A group is the viewers who see the same, and so share each frame.
type group struct {
	viewpoint
	viewers map[*viewer]bool
	// sentAt is the board's own.
	sentAt time.Time
}

// boards keeps one goroutine for each tenant that has viewers, which does the work for them all.
type boards struct {
	mu      sync.Mutex
	groups  map[*acd.Tenant]map[string]*group
	viewers int
	held    map[holder]int
}

// A holder is an account, and the desk that it asks for.
type holder struct{ tenant, actor, desk string }

// join adds a viewer, whose first frame is a snapshot taken after this call.
func (b *boards) join(t *acd.Tenant, actor string, from viewpoint) (v *viewer, leave func(), err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	key := fmt.Sprintf("%q", from)
	g := b.groups[t][key]
	by := holder{t.Name(), actor, from.desk}
	if b.viewers >= maxViewers || b.held[by] >= maxFloorViewers || from.desk != "" && b.held[by] >= maxDeskViewers {
		return nil, nil, errTooManyViewers
	}
	if b.groups == nil {
		b.groups, b.held = map[*acd.Tenant]map[string]*group{}, map[holder]int{}
	}
	if b.groups[t] == nil {
		b.groups[t] = map[string]*group{}
		go b.run(t)
	}
	if g == nil {
		g = &group{viewpoint: from, viewers: map[*viewer]bool{}}
		b.groups[t][key] = g
	}
	v = &viewer{frames: make(chan []byte, viewerBacklog), fresh: true}
	g.viewers[v] = true
	b.viewers++
	b.held[by]++
	return v, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(g.viewers, v)
		b.viewers--
		if b.held[by]--; b.held[by] == 0 {
			delete(b.held, by)
		}
	}, nil
}

// run serves a tenant's viewers until there are none.
func (b *boards) run(t *acd.Tenant) {
	ticker := time.NewTicker(pictureInterval)
	defer ticker.Stop()
	for last := (&picture{}); last != nil; <-ticker.C {
		last = b.show(t, last)
	}
}

// A sitting is one group's viewers as a picture is about to be taken.
type sitting struct {
	*group
	fresh, settled []*viewer
}

// roll lists a tenant's viewers, who count as having had a snapshot from now on. With none, the tenant's board is over.
func (b *boards) roll(t *acd.Tenant) (sittings []sitting) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.groups[t], func(_ string, g *group) bool { return len(g.viewers) == 0 })
	sittings = make([]sitting, 0, len(b.groups[t]))
	for _, g := range b.groups[t] {
		s := sitting{group: g}
		for v := range g.viewers {
			if v.fresh {
				v.fresh, s.fresh = false, append(s.fresh, v)
			} else {
				s.settled = append(s.settled, v)
			}
		}
		sittings = append(sittings, s)
	}
	if len(sittings) == 0 {
		delete(b.groups, t)
	}
	return sittings
}

// show takes the next picture and sends each viewer their part of it. It returns nil if there are no viewers.
func (b *boards) show(t *acd.Tenant, last *picture) *picture {
	sittings := b.roll(t)
	if len(sittings) == 0 {
		return nil
	}
	now, p := time.Now(), nextPicture(t, last)
	update := sync.OnceValue(func() *delta { return between(last, p) })
	snapshot := sync.OnceValue(func() *delta { return between(&picture{}, p) })
	for _, s := range sittings {
		if p.setup != last.setup {
			s.fresh, s.settled = slices.Concat(s.fresh, s.settled), nil
		}
		if len(s.fresh) > 0 {
			m, _ := snapshot().message(s.viewpoint)
			m.Site = new(Principal{Grant: s.Grant}.site(*p.site))
			b.send(s.group, s.fresh, "snapshot", m)
		}
		if len(s.settled) == 0 {
			s.sentAt = now
		} else if m, news := update().message(s.viewpoint); news || p.stale != last.stale || now.Sub(s.sentAt) > heartbeatInterval-pictureInterval {
			s.sentAt = now
			b.send(s.group, s.settled, "update", m)
		}
	}
	return p
}

func (b *boards) send(g *group, viewers []*viewer, event string, m StreamMessage) {
	frame := eventFrame(event, m)
	for _, v := range viewers {
		select {
		case v.frames <- frame:
		default:
			b.mu.Lock()
			delete(g.viewers, v)
			b.mu.Unlock()
			close(v.frames)
		}
	}
}
