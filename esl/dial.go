package esl

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	// dialMemory is how long the switch remembers a dial. Nothing older is ever dialled.
	dialMemory = time.Hour
	// dialBegan starts the record of a dial that has no result yet. The time follows.
	dialBegan = "began-"
)

// A dial is one originate, by the id of its offer. The switch keeps its result in a global
// variable, so a leg that came and went while no worker was looking is not dialled again.
type dial string

func (d dial) variable() string { return "holdfast_dial_" + string(d) }

// read gives what parseDial takes. It must come before a look at the leg, which outlasts no result.
func (d dial) read() string { return api("global_getvar", d.variable()) }

// start dials, unless that has been done.
func (d dial) start(dialString, target string, now time.Time) string {
	// The job is hidden from this eval, which would wait for the answer.
	job := api("url_decode", escape(api("global_setvar", d.variable()+"="+api("originate", dialString, target))))
	began := fmt.Sprint(dialBegan, now.UnixMicro())
	return d.note(began) + api("bgapi", choose(d.read(), began, "eval", "echo"), job)
}

// note makes the dial's record, unless it has one.
func (d dial) note(record string) string {
	return api("global_setvar", choose("x"+d.read(), "x", d.variable()+"="+record, "holdfast_none")) +
		api("sched_api", fmt.Sprint("+", dialMemory.Seconds()), "holdfast-dial", "global_setvar", d.variable())
}

// A dialResult is the zero value for a dial that has not begun, or is forgotten.
type dialResult struct {
	// began is set until there is a result.
	began    time.Time
	answered bool
	cause    string
}

func parseDial(record string) (r dialResult) {
	status, detail, _ := strings.Cut(strings.TrimSpace(record), " ")
	if text, open := strings.CutPrefix(status, dialBegan); open {
		micros, _ := strconv.ParseInt(text, 10, 64) // If it is unreadable, the dial is long overdue.
		r.began = time.UnixMicro(micros)
	} else if r.answered = status == "+OK"; !r.answered && status != "" {
		r.cause = detail + strings.TrimPrefix(status, "-ERR")
	}
	return r
}
