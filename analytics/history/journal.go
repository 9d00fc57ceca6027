package history

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"holdfast/routing"
)

const (
	// firstCallbackVisit tells a callback's visits, which are numbered by the second, from a call's.
	firstCallbackVisit = 1_000_000_000
	// maxSteps bounds a journal. Past it only the steps that open, answer and end a visit are kept.
	maxSteps = 10_000
	// erasedPrefix and the id make the key of a contact whose customer has been erased.
	erasedPrefix = "erased:"
	// wrappedUp is the step that an agent's event adds to a contact.
	wrappedUp = "wrapped_up"
	// said and rated are the steps of a chat's message and of its rating.
	said, rated = "said", "rated"
)

// A journal is all that is known of one contact, as it is stored.
type journal struct {
	Key        string  `json:"key"`
	Caller     string  `json:"caller,omitempty"`
	CallerName string  `json:"name,omitempty"`
	Erased     bool    `json:"erased,omitempty"`
	Visits     []visit `json:"visits"`
	Chat       bool    `json:"chat,omitempty"`
	Gateway    string  `json:"gateway,omitempty"`
	// Comment came with the rating.
	Comment string `json:"comment,omitempty"`

	// message is in an entry whose step is one. The journal keeps only the step.
	message *Message
}

// A visit holds what each of its events repeats, so that a lost event loses little.
type visit struct {
	Number    int    `json:"n"`
	Dialled   string `json:"dialled,omitempty"`
	Queue     string `json:"queue,omitempty"`
	Joined    int64  `json:"joined,omitempty"`
	Answered  int64  `json:"answered,omitempty"`
	Callback  bool   `json:"callback,omitempty"`
	Outbound  bool   `json:"outbound,omitempty"`
	Recording string `json:"recording,omitempty"`
	Steps     []step `json:"steps"`
}

// A step is one event.
type step struct {
	ID    string       `json:"id"`
	Kind  string       `json:"k"`
	At    int64        `json:"t"`
	Agent string       `json:"a,omitempty"`
	Round int          `json:"r,omitempty"`
	Role  routing.Role `json:"role,omitempty"`
	// Detail is a class, a cause, an outcome, a code, a speaker or a rating, and Seconds a priority or the length of a wrap-up.
	Detail  string  `json:"d,omitempty"`
	Seconds float64 `json:"s,omitempty"`
}

// stepOrder settles the order of steps that have the same time.
var stepOrder = []string{"arrived", "queued", "reranked", "resumed", "offered", "answered", "joined", "missed", "left", "handed_over", "retrieved", "held", said, "ended", "coded", wrappedUp, rated}

func compareSteps(a, b step) int {
	return cmp.Or(cmp.Compare(a.At, b.At), slices.Index(stepOrder, a.Kind)-slices.Index(stepOrder, b.Kind), a.Round-b.Round, strings.Compare(a.ID, b.ID))
}

// recordKey names a visit's record. Every callback to one number from one queue has
// the same key, and each is a contact of its own.
func recordKey(key string, visit int) string {
	if visit >= firstCallbackVisit {
		return key + "@" + strconv.Itoa(visit)
	}
	return key
}

// idOf is the same after erasure as before it, so that repeats of the contact's events are still known.
func idOf(key string) string {
	if id, erased := strings.CutPrefix(key, erasedPrefix); erased && len(id) == len(digest()) {
		return name(id)
	}
	return digest("contact", key)
}

// add takes in a journal of one step, unless it has that step.
func (j *journal) add(entry journal) bool {
	next := entry.Visits[0]
	i, known := slices.BinarySearchFunc(j.Visits, next, func(a, b visit) int { return cmp.Compare(a.Number, b.Number) })
	if !known {
		j.Visits = slices.Insert(j.Visits, i, visit{Number: next.Number})
	}
	v, s := &j.Visits[i], next.Steps[0]
	essential := s.Kind == "arrived" || s.Kind == "queued" || s.Kind == "answered" || s.Kind == "ended"
	if len(v.Steps) >= maxSteps && !essential || slices.ContainsFunc(v.Steps, func(o step) bool { return o.ID == s.ID }) {
		return false
	}
	at, _ := slices.BinarySearchFunc(v.Steps, s, compareSteps)
	v.Steps = slices.Insert(v.Steps, at, s)
	j.Key, j.Caller, j.CallerName = cmp.Or(j.Key, entry.Key), cmp.Or(j.Caller, entry.Caller), cmp.Or(j.CallerName, entry.CallerName)
	j.Chat, j.Gateway, j.Comment = j.Chat || entry.Chat, cmp.Or(j.Gateway, entry.Gateway), cmp.Or(j.Comment, entry.Comment)
	v.Dialled, v.Queue, v.Recording = cmp.Or(v.Dialled, next.Dialled), cmp.Or(v.Queue, next.Queue), cmp.Or(v.Recording, next.Recording)
	v.Joined, v.Answered = cmp.Or(v.Joined, next.Joined), cmp.Or(v.Answered, next.Answered)
	v.Callback, v.Outbound = v.Callback || next.Callback, v.Outbound || next.Outbound
	return true
}

// erase leaves only what the figures need, and returns the recordings that it has forgotten.
func (j *journal) erase() []string {
	recordings := j.recordings()
	j.Key, j.Caller, j.CallerName, j.Comment, j.Erased = erasedPrefix+idOf(j.Key), "", "", "", true
	for i := range j.Visits {
		j.Visits[i].Recording, j.Visits[i].Dialled = "", "" // A direct number can be one customer's own.
	}
	return recordings
}

func (j *journal) customer(tenant string) string {
	if j.Erased {
		return ""
	}
	return CustomerBehind(tenant, j.Key, j.Chat)
}

func (j *journal) recordings() (paths []string) {
	for _, v := range j.Visits {
		if v.Recording != "" {
			paths = append(paths, v.Recording)
		}
	}
	return paths
}

// span returns the times of the first and last steps.
func (j *journal) span() (first, last int64) {
	for _, v := range j.Visits {
		if at := v.Steps[0].At; first == 0 || at < first {
			first = at
		}
		last = max(last, v.Steps[len(v.Steps)-1].At)
	}
	return first, last
}

// find returns the visit's last step of a kind, or a zero one.
func (v *visit) find(kind string) step {
	for _, s := range slices.Backward(v.Steps) {
		if s.Kind == kind {
			return s
		}
	}
	return step{}
}

// ending returns how and when the visit ended, if it has.
func (v *visit) ending() (routing.Outcome, int64) {
	s := v.find("ended")
	return routing.Outcome(s.Detail), s.At
}

// wait is the time in the queue, which is 0 while that goes on.
func (v *visit) wait() int64 {
	if v.Joined == 0 {
		return 0
	}
	_, ended := v.ending()
	return max(0, cmp.Or(v.Answered, ended)-v.Joined)
}

// incoming tells a caller's visit from a call that Holdfast placed.
func (v *visit) incoming() bool { return !v.Callback && !v.Outbound }
