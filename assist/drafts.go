package assist

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"holdfast/acd"
)

const (
	// Drafts cross to other processes as one heartbeat, which the runner overwrites. So they make no
	// commit and no row, and wake nobody who is not watching. No tenant can have the name.
	draftBeats, draftMember = "_assist", "drafts"
	draftFormat             = 1
	draftInterval           = 100 * time.Millisecond
	// draftBytes bounds the text in that beat. A reply that is left out comes whole at its end.
	draftBytes = 128 << 10
	// heartbeat is the longest that a watcher goes without news.
	heartbeat   = 2 * time.Second
	maxWatchers = 2000
)

// ErrBusy means that this process has too many watchers.
var ErrBusy = errors.New("this node streams too many jobs")

type draftNote struct {
	Format int `json:"v"`
	// Texts is keyed by call, so what a dead runner left is never taken for its successor's.
	Texts map[string]string `json:"texts"`
}

// shownDrafts is the runner's last beat.
type shownDrafts struct {
	texts map[string]string
	at    time.Time
}

func (r *runner) showDrafts(ctx context.Context) {
	texts, room := map[string]string{}, draftBytes
	for _, f := range r.flights {
		if text := f.draft.Load(); text != nil && f.job.Kind == Reply && len(*text) <= room {
			texts[f.call.ID], room = *text, room-len(*text)
		}
	}
	if r.shown.texts != nil && maps.Equal(texts, r.shown.texts) || len(texts) > 0 && time.Since(r.shown.at) < draftInterval {
		return
	}
	note, _ := json.Marshal(draftNote{draftFormat, texts}) // Its types are plain.
	if _, _, err := r.cluster.Store.Beat(ctx, draftBeats, draftMember, note); err == nil {
		r.shown = shownDrafts{texts, time.Now()}
	}
}

// drafts is a process's last reading of that beat, which all its watchers share.
type drafts struct {
	watchers atomic.Int64

	mu    sync.Mutex
	texts map[string]string
	at    time.Time
}

func (d *drafts) of(ctx context.Context, store acd.Store, call string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.at) >= draftInterval {
		var note draftNote
		_, beats, _ := store.Beat(context.WithoutCancel(ctx), draftBeats, "", nil) // The tenants log an outage.
		if d.texts, d.at = nil, time.Now(); len(beats) > 0 && json.Unmarshal(beats[0].Note, &note) == nil && note.Format == draftFormat {
			d.texts = note.Texts
		}
	}
	return d.texts[call]
}

// Watch follows a job, from how the caller last saw it, for as long as ctx lasts. Each call of next returns the
// job when it changes, or after a heartbeat. A running reply has its text so far. After the job's end there is no more.
func (s *Service) Watch(ctx context.Context, t *acd.Tenant, last Job) (next func() (job Job, more bool), err error) {
	context.AfterFunc(ctx, func() { s.drafts.watchers.Add(-1) })
	if s.drafts.watchers.Add(1) > maxWatchers {
		return nil, ErrBusy
	}
	return func() (Job, bool) {
		for since := time.Now(); !last.State.Over() && ctx.Err() == nil; {
			time.Sleep(draftInterval)
			r, found := jobs.Get(t.PeekRows(), last.ID)
			if !found {
				break
			}
			if call := r.pending(); call != nil && r.Kind == Reply {
				r.Text = s.drafts.of(ctx, s.cluster.Store, call.ID)
				// The beat can drop a draft just before this replica shows the result.
				if n := len(last.Calls); r.Text == "" && n > 0 && last.Calls[n-1].ID == call.ID {
					r.Text = last.Text
				}
			}
			if !reflect.DeepEqual(r.Job, last) || time.Since(since) >= heartbeat {
				last = r.Job
				return last, true
			}
		}
		return Job{}, false
	}, nil
}
