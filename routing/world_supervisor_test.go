package routing_test

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// What supervisors do to callers, queues and teams.

// attempt commits a change, unless it is refused, when it must have changed nothing.
func (w *world) attempt(change func(*routing.Change) error) *routing.Change {
	c := w.floor.Begin(w.now)
	err := change(c)
	require.True(w.t, err == nil || c.Empty(), "refused with %v, yet changed", err)
	w.commit(c)
	return c
}

// move holds "in order": a move costs a caller nothing but what their old queue gave them.
func (w *world) move() {
	r := w.someCall(func(r *routing.Report) bool { return !r.Final() && !talking(r) })
	w.attempt(func(c *routing.Change) error { return c.Move(r.Key, oneOf(w.t, "queue", queueNames...)) })
	was := w.floor.Contact(r.Key)
	if was == nil || was.Visit != r.Visit || !unanswered(was) || was.Move.Queue == "" || ringing(r) {
		return
	}
	from, _ := w.floor.Setup().Queue(was.Queue)
	to, _ := w.floor.Setup().Queue(was.Move.Queue)
	asked := r.Call
	asked.Priority = was.Move.Priority
	call := asked.Joining(was.Move.Queue, w.now)
	r.Outcome, r.EndedAt = routing.Moved, w.now
	w.own(routing.Report{Call: call}, 1)
	if now := w.floor.Contact(r.Key); now.Visit == call.Visit && now.Class == was.Class {
		gain := to.Priority + to.Classes[was.Class].Priority - from.Priority - from.Classes[was.Class].Priority
		require.False(w.t, now.Rank.After(was.Rank.Add(-gain)), "%+v lost their place, from %+v", now, was)
	}
}

func (w *world) closeQueue() {
	name := oneOf(w.t, "queue", queueNames...)
	closure := routing.Closure{
		To: routing.Destination{Queue: oneOf(w.t, "to", append(queueNames, "")...)}, Until: oneOf(w.t, "until", time.Time{}, w.now.Add(time.Minute)),
	}
	w.attempt(func(c *routing.Change) error {
		if w.chance(25, "reopens") {
			return c.Reopen(name)
		}
		return c.Close(name, closure)
	})
}

// checkClosures holds "nothing stuck" for a caller whom closed queues pass on.
func (w *world) checkClosures() {
	for _, name := range queueNames {
		for path := []string{name}; ; {
			to, _ := w.floor.Admit(path[len(path)-1], "", w.now, false)
			if to.Queue == "" {
				break
			}
			require.NotContains(w.t, path, to.Queue, "closures pass callers round")
			_, exists := w.floor.Setup().Queue(to.Queue)
			require.True(w.t, exists, "a closure leads to %s, which has gone", to.Queue)
			path = append(path, to.Queue)
		}
	}
}

// place holds "no double booking" for a call that an agent asks for.
func (w *world) place() {
	call := routing.Outbound{Agent: oneOf(w.t, "agent", agentIDs...), Number: "+15550100", Queue: oneOf(w.t, "queue", append(queueNames, "")...)}
	c := w.attempt(func(c *routing.Change) error {
		_, err := c.Place(call, w.newID(), w.newID())
		return err
	})
	if !c.Empty() {
		w.checkPhoneFree(call.Agent)
	}
}

func (w *world) editTeam() {
	ids := only(agentIDs, func(id string) bool { return w.floor.Agent(id) != nil && w.chance(50, "chosen") })
	edit := routing.TeamEdit{State: oneOf(w.t, "state", routing.Ready, "", routing.Paused), Set: drawSkills(w.t, 0, 3), Remove: oneOf(w.t, "remove", nil, []string{"x"})}
	w.do(func(c *routing.Change) { require.NoError(w.t, c.EditTeam(ids, edit)) })
}

// checkSummary holds that the index's counts are what a scan finds.
func (w *world) checkSummary() {
	ref := newReference(w.records)
	for _, s := range w.floor.Summary() {
		states, activities := map[routing.State]int{}, map[routing.Activity]int{}
		for _, a := range only(ref.agents, func(a *routing.Agent) bool { return !a.Removed && has(a, s.Skills) }) {
			if states[a.State]++; a.State == routing.Ready || a.Doing() != routing.Idle {
				activities[a.Doing()]++
			}
		}
		waiting := slices.DeleteFunc(slices.Clone(ref.contacts), func(ct *routing.Contact) bool { return ct.Queue != s.Name || !inLine(ct) })
		require.Equal(w.t, []any{states, activities, len(waiting)}, []any{s.States, s.Activities, s.Waiting})
	}
}

func inLine(ct *routing.Contact) bool { return unanswered(ct) && !ct.Outbound }
