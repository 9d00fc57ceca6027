package routing

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

const (
	// rateUnit makes each agent's rate a whole number, so that sums of them are exact.
	rateUnit = 1000 * time.Hour
	// usualHandleTime stands in for the handle time of an agent who has had no contact.
	usualHandleTime = 3 * time.Minute
	// usualChatTime is how long a chat is expected to hold one of an agent's places.
	usualChatTime = 10 * time.Minute
	// handleTimeMemory is about how many contacts an agent's handle time reflects.
	// What it was when they logged in counts as handleTimeStart of them.
	handleTimeMemory, handleTimeStart = 16, 3
	// fewGaps between callers get half the weight that many would, which is half of the pace.
	fewGaps = 4
	// maxPosition is as far as a caller's position is counted.
	maxPosition = 1000
)

func (a *Agent) handleTime() time.Duration {
	return max(time.Second, cmp.Or(a.HandleTime, usualHandleTime))
}

// handled moves the agent's handle time towards that of their latest call.
func (a *Agent) handled(took time.Duration) {
	a.HandleTime = a.handleTime() + (took-a.handleTime())/time.Duration(min(handleTimeStart+a.Calls, handleTimeMemory))
}

// An Outlook is what a caller can expect of a queue.
type Outlook struct {
	// Position is 1 for the next to be answered.
	Position int
	// Wait is the median to expect, or zero for a newcomer who would be offered at once. It needs Staffed.
	Wait    time.Duration
	Staffed bool
}

// Outlook describes a contact's place in a queue, or with a key that is not there, a newcomer's.
func (f *Floor) Outlook(queue, key string) Outlook {
	if ct := f.Contact(key); ct != nil && ct.Chat != nil {
		return f.outlook(f.index.chatHall(queue), key)
	}
	return f.outlook(f.index.halls[queue], key)
}

// ChatOutlook is what a new chat can expect of a queue.
func (f *Floor) ChatOutlook(queue string) Outlook { return f.outlook(f.index.chatHall(queue), "") }

func (f *Floor) outlook(h *hall, key string) (o Outlook) {
	if h == nil {
		return o
	}
	o.Position, o.Staffed = h.unanswered.Len()+1, h.rate > 0
	if ct := f.Contact(key); ct != nil && ct.Queue == h.queue.Name && ct.inLine() {
		o.Position = 1
		h.unanswered.AscendLessThan(stamp{ct.Rank, key}, func(stamp) bool {
			o.Position++
			return o.Position < maxPosition
		})
	}
	if o.Staffed && !h.awaitsCaller() {
		// A few long talks pull the mean up. Half of all waits are shorter than a third of a place less.
		o.Wait = f.pace(h) / 3 * time.Duration(3*o.Position-1)
	}
	return o
}

// awaitsCaller reports whether nobody is waiting, and an agent is free in a tier that is open from the start.
func (h *hall) awaitsCaller() bool {
	best, found := h.base.free.Min()
	tier, _ := h.queue.Tiers.open(0)
	return found && h.unanswered.Len() == 0 && best.tier <= (&line{pool: h.base, tier: tier}).limit()
}

// pace is how long a staffed queue takes to move up one place. The agents' rate gives one measure of it.
// The gaps between those waiting give another, since a queue that lasts is served about as fast as it fills.
// That one can be far out, as in a burst or behind a caller whom nobody may take, so it counts only within bounds.
func (f *Floor) pace(h *hall) time.Duration {
	pace, gaps := rateUnit/time.Duration(h.rate), time.Duration(h.unanswered.Len()-1)
	if gaps < 1 {
		return pace
	}
	first, _ := h.unanswered.Min()
	last, _ := h.unanswered.Max()
	gap := min(max(f.Contact(last.key).JoinedAt.Sub(f.Contact(first.key).JoinedAt)/gaps, pace/2), pace*3/2)
	return pace + (gap-pace)/(2*(gaps+fewGaps))*gaps
}

// Fill returns an announcement's sounds for a caller. With no estimate to give, it returns none that needs one.
func (a Announcement) Fill(o Outlook) []string {
	minutes := max(1, int((o.Wait+time.Minute-1)/time.Minute))
	filler := strings.NewReplacer("{position}", strconv.Itoa(o.Position), "{minutes}", strconv.Itoa(minutes))
	var sounds []string
	for _, sound := range a.Sounds {
		if strings.Contains(sound, "{minutes}") && !o.Staffed || strings.Contains(sound, "{position}") && o.Position == 0 {
			return nil
		}
		sounds = append(sounds, filler.Replace(sound))
	}
	return sounds
}

// Admit says where a caller goes in place of a queue that they were sent to, and why.
// The outcome is empty if they may join it. Without current, which says that the floor
// is up to date, only the class, the hours and any closure are judged.
func (f *Floor) Admit(queue, class string, now time.Time, current bool) (Destination, Outcome) {
	return f.admit(f.index.halls[queue], class, now, current)
}

func (f *Floor) admit(h *hall, class string, now time.Time, current bool) (Destination, Outcome) {
	if h == nil {
		return Destination{}, QueueClosed
	}
	q := h.queue
	if to, diverted := q.Diverts(class); diverted {
		return to, Overflowed
	}
	if to, closed := f.Setup().Closed(q, now); closed {
		return to, QueueClosed
	}
	outlook := f.outlook(h, "")
	for _, o := range q.Overflow {
		full := o.On == OnLength && h.unanswered.Len() >= o.Length
		slow := o.On == OnEstimatedWait && outlook.Staffed && outlook.Wait >= o.After && (h.unanswered.Len() > 0 || h.base.free.Len() == 0)
		empty := o.On == OnNoAgents && o.After == 0 && !outlook.Staffed
		if current && (full || slow || empty) {
			return o.To, Overflowed
		}
	}
	return Destination{}, ""
}

// Diverts returns where the queue sends a class, if not to itself.
func (q *Queue) Diverts(class string) (Destination, bool) {
	to := q.Classes[class]
	return to, to.Transfer != "" || to.Queue != "" && to.Queue != q.Name
}

// Overflows says where a waiting caller goes, given their wait and for how much of it the
// queue has had nobody at work, or a negative time if it has someone. If no rule applies
// yet, it says how much longer that will be so.
func (q *Queue) Overflows(waited, unstaffed time.Duration) (to Destination, due bool, left time.Duration) {
	left = never
	for _, o := range q.Overflow {
		elapsed := waited
		if o.On == OnNoAgents {
			elapsed = unstaffed
		}
		if o.On != OnWait && o.On != OnNoAgents || elapsed < 0 {
			continue
		}
		if elapsed >= o.After {
			return o.To, true, 0
		}
		left = min(left, o.After-elapsed)
	}
	return to, false, left
}
