//go:build real

package chaos

import (
	"slices"
	"sync"
	"time"

	"holdfast/internal/chaos/check"
	"holdfast/internal/telephony"
)

// The pitches by which phones tell a node's sounds from the dialplan's.
const musicHz, promptHz = 1000, 1200

// A recorder writes down what the phones see.
type recorder struct {
	began time.Time

	mu    sync.Mutex
	calls []*check.Call
	rings []*check.Ring
	// open holds the agents' legs whose ends are not yet written down.
	open []*handset
}

func (r *recorder) now() time.Duration { return time.Since(r.began) }

func (r *recorder) placed() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.calls)
}

// A handset is a leg and its record. The recorder's lock guards the record's end.
type handset struct {
	telephony.Leg
	recorder *recorder
	record   *check.Leg
}

func (r *recorder) dialled(leg telephony.Leg, call *check.Call) *handset {
	r.mu.Lock()
	defer r.mu.Unlock()
	call.ID, r.calls = leg, append(r.calls, call)
	return &handset{leg, r, &call.Leg}
}

// rang first closes the records of the legs that are over, so that two records overlap only if their legs did.
func (r *recorder) rang(leg telephony.Leg, agent string) (*handset, *check.Ring) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open = slices.DeleteFunc(r.open, func(h *handset) bool {
		over := telephony.Done(h.Ended())
		if over {
			h.noteEnd()
		}
		return over
	})
	ring := &check.Ring{Leg: check.Leg{ID: leg, Began: r.now()}, Agent: agent, Shown: leg.Caller().Number}
	h := &handset{leg, r, &ring.Leg}
	r.rings, r.open = append(r.rings, ring), append(r.open, h)
	return h, ring
}

func (h *handset) noteEnd() {
	if h.record.Ended == 0 {
		h.record.Ended = h.recorder.now()
	}
}

// hangUp writes the time down first, so that nothing which follows from it can seem to come before it.
func (h *handset) hangUp() {
	h.recorder.mu.Lock()
	h.noteEnd()
	h.recorder.mu.Unlock()
	h.Hangup()
}

// putDown closes the record. A leg that is still up was ended by nobody.
func (h *handset) putDown() {
	h.recorder.mu.Lock()
	defer h.recorder.mu.Unlock()
	h.noteEnd()
	h.record.EndedBy = check.Side(h.Ending().By)
}

// listen returns what the phone hears, and since when.
func (h *handset) listen() check.Heard {
	if now := h.recorder.now(); !telephony.Done(h.Ended()) {
		h.record.Up = now
	}
	audio := h.Hears()
	heard := check.Heard{At: h.recorder.now()}
	switch pure := len(audio.Tones) == 1; {
	case audio.Leg != nil:
		heard.Sound, heard.Far = check.Voice, audio.Leg
	case pure && audio.Tone(musicHz):
		heard.Sound = check.Music
	case pure && audio.Tone(promptHz):
		heard.Sound = check.Prompt
	case pure && audio.Tone(confirmHz):
		heard.Sound = check.Confirmation
	case audio.Sound():
		heard.Sound = check.Tone
	}
	last := check.Heard{At: h.record.Began}
	if n := len(h.record.Heard); n > 0 {
		last = h.record.Heard[n-1]
	}
	if last.Sound == heard.Sound && last.Far == heard.Far {
		return last
	}
	h.record.Heard = append(h.record.Heard, heard)
	return heard
}
