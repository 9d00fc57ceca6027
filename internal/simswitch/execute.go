package simswitch

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"
)

// responseVariable is shared by nested applications, so an outer one reports
// the response of the last inner one.
const responseVariable = "current_application_response"

// An execution asks for an application. Its data is expanded when it starts.
type execution struct {
	name, data string
	id         string
	locks      bool // nothing that is queued starts until it ends
}

// An application is an execution in progress.
type application struct {
	execution
	done      bool
	receptive bool // queued executions may run inside it
	parked    bool
	recording *recording
	target    *channel // of an eavesdrop
	timer     *time.Timer
}

// current is the innermost application, or nil.
func (ch *channel) current() *application {
	if len(ch.running) == 0 {
		return nil
	}
	return ch.running[len(ch.running)-1]
}

// wake runs the channel until it has to wait.
func (ch *channel) wake() {
	ch.core.later(func() {
		if ch.state == executing && ch.step() {
			ch.wake()
		}
	})
}

func (ch *channel) step() (progress bool) {
	a := ch.current()
	switch {
	case a == nil && len(ch.plan) == 0:
		ch.hangup(normalClearing)
	case a == nil:
		ch.start(shift(&ch.plan))
	case a.done && !a.parked:
		ch.finish()
	case a.receptive && len(ch.queued) > 0 && !slices.ContainsFunc(ch.running, func(a *application) bool { return a.locks }):
		ch.start(shift(&ch.queued))
	case a.done:
		ch.finish()
	default:
		return false
	}
	return true
}

func shift(list *[]execution) execution {
	first := (*list)[0]
	*list = (*list)[1:]
	return first
}

func (ch *channel) start(e execution) {
	if e.id == "" {
		e.id = uuid.NewString()
	}
	e.data = ch.expand(e.data)
	a := &application{execution: e}
	ch.running = append(ch.running, a)
	ch.set("current_application", a.name)
	ch.set("current_application_data", a.data)
	ch.set(responseVariable, "")
	if !ch.begin(a) {
		ch.running = ch.running[:len(ch.running)-1]
		ch.hangup(outOfOrder)
	}
}

// finish ends the innermost application, whether or not it is done.
func (ch *channel) finish() {
	a := ch.current()
	ch.running = ch.running[:len(ch.running)-1]
	if a.timer != nil {
		a.timer.Stop()
	}
	if a.recording != nil {
		response := "PLAYBACK ERROR"
		if a.done {
			response = "FILE PLAYED"
		}
		ch.set(responseVariable, response)
	}
	a.done = true
	ch.emit("CHANNEL_EXECUTE_COMPLETE", "Application", a.name, "Application-Data", a.data,
		"Application-Response", cmp.Or(ch.variables[responseVariable], "_none_"), "Application-UUID", a.id)
}

// unwind cuts every application short. The socket application first starts
// whatever is queued, so a playback that was never heard completes with an error.
func (ch *channel) unwind() {
	for a := ch.current(); a != nil; a = ch.current() {
		if a.name == "socket" && len(ch.queued) > 0 && ch.state != hungUp {
			ch.start(shift(&ch.queued))
		} else {
			ch.finish()
		}
	}
}

// end lets an application finish, once those inside it have.
func (ch *channel) end(a *application) {
	a.done = true
	ch.wake()
}
