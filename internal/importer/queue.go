package importer

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"holdfast/internal/config"
	"holdfast/routing"
)

// longestWait is the most that mod_callcenter allows for any of a queue's times, and Holdfast for max_wait.
const longestWait = 24 * time.Hour

var strategies = map[string]routing.Strategy{
	"":                            routing.LongestIdle,
	"longest-idle-agent":          routing.LongestIdle,
	"agent-with-least-talk-time":  routing.LeastTalkTime,
	"agent-with-fewest-calls":     routing.FewestCalls,
	"sequentially-by-agent-order": routing.InOrder,
	"top-down":                    routing.TopDown,
	"round-robin":                 routing.RoundRobin,
	"random":                      routing.Random,
	"ring-all":                    routing.RingAll,
	"ring-progressively":          routing.RingProgressively,
}

// A draft is a queue that stays valid as its settings are added.
type draft struct {
	*callcenter
	*entry
	q routing.Queue
}

func (c *callcenter) queue(name string, e *entry, ringTimeout time.Duration) routing.Queue {
	d := &draft{c, e, routing.NewQueue(name)}
	d.q.Skills, d.q.RingTimeout = routing.Skills{name: 1}, ringTimeout
	d.order()
	d.tierRules()
	d.waits()
	d.sounds()
	d.recording()
	if f := e.take("agent-no-answer-status"); f.text != "" && !strings.EqualFold(f.text, "On Break") {
		c.notes.add(f.at, "agent-no-answer-status is left out: an agent who misses too many rings is always paused")
	}
	if skip, at := c.flag(e, "skip-agents-with-external-calls", true); !skip {
		c.notes.add(at, "skip-agents-with-external-calls is left out: an agent on another call is never rung")
	}
	c.leftOver(e, "a queue")
	return d.q
}

// set makes a change if Holdfast's own reader accepts the result, so that its rules need no copy here.
func (d *draft) set(at place, setting string, change func(*routing.Queue)) bool {
	q := d.q
	change(&q)
	_, err := marshal(config.File{Config: routing.Config{Queues: []routing.Queue{q}}}, nil)
	if refusal, refused := errors.AsType[*config.Error](err); refused {
		d.notes.add(at, "%s is left out: %s", setting, refusal.Faults[0].Cause)
		return false
	}
	d.q = q
	return true
}

func (d *draft) order() {
	f := d.take("strategy")
	var known bool
	if d.q.Strategy, known = strategies[strings.ToLower(f.text)]; !known {
		d.q.Strategy = routing.InOrder
		d.notes.add(f.at, "strategy %.80q is unknown; mod_callcenter then goes by position, so %s is used", f.text, routing.InOrder)
	}
	if step, at := d.seconds(d.entry, "ring-progressively-delay", 0, maxRingTimeout); step > 0 && d.q.Strategy == routing.RingProgressively {
		d.set(at, "ring-progressively-delay", func(q *routing.Queue) { q.RingStep = step })
	}
	f = d.take("time-base-score")
	if d.q.CountMenuTime = strings.EqualFold(f.text, "system"); !d.q.CountMenuTime && f.text != "" && !strings.EqualFold(f.text, "queue") {
		d.notes.add(f.at, "time-base-score %.80q is neither queue nor system; queue is used", f.text)
	}
}

func (d *draft) tierRules() {
	apply, _ := d.flag(d.entry, "tier-rules-apply", false)
	wait, waitAt := d.seconds(d.entry, "tier-rule-wait-second", 0, longestWait)
	multiply, _ := d.flag(d.entry, "tier-rule-wait-multiply-level", false)
	skipEmpty, at := d.flag(d.entry, "tier-rule-no-agent-no-wait", true)
	if !apply || wait == 0 {
		return
	}
	rules := routing.TierRules{Wait: wait, Multiply: multiply, WaitWhenEmpty: !skipEmpty}
	if d.set(waitAt, "tier-rule-wait-second", func(q *routing.Queue) { q.Tiers = rules }) && !skipEmpty {
		d.notes.add(at, "with tier-rule-no-agent-no-wait off, mod_callcenter makes callers wait even for level 1; Holdfast opens it at once")
	}
}

func (d *draft) waits() {
	var at place
	if d.q.MaxWait, at = d.seconds(d.entry, "max-wait-time", 0, longestWait); d.q.MaxWait == 0 {
		d.q.MaxWait = longestWait
		d.notes.add(at, "max-wait-time is off, but every Holdfast queue has a limit; the longest, 24h, is used")
	}

	unstaffed, at := d.seconds(d.entry, "max-wait-time-with-no-agent", 0, longestWait)
	grace, _ := d.seconds(d.entry, "max-wait-time-with-no-agent-time-reached", 5, longestWait)
	rule := routing.Overflow{On: routing.OnNoAgents, After: unstaffed + grace}
	// A rule that max_wait always forestalls would do nothing.
	if unstaffed > 0 && rule.After < d.q.MaxWait && d.set(at, "max-wait-time-with-no-agent", func(q *routing.Queue) { q.Overflow = []routing.Overflow{rule} }) {
		d.notes.add(at, "the two no-agent times become one overflow after %.0fs, for which paused agents count as absent", rule.After.Seconds())
	}

	resume, _ := d.flag(d.entry, "abandoned-resume-allowed", false)
	if within, at := d.seconds(d.entry, "discard-abandoned-after", 60, longestWait); resume {
		d.set(at, "discard-abandoned-after", func(q *routing.Queue) { q.Resume = within })
	}
}

func (d *draft) sounds() {
	if f := d.take("moh-sound"); d.resolve(&f, "moh-sound") {
		d.set(f.at, "moh-sound", func(q *routing.Queue) { q.Music = f.text })
	}
	f := d.take("announce-sound")
	every, _ := d.seconds(d.entry, "announce-frequency", 0, longestWait)
	if every == 0 && f.text != "" {
		d.notes.add(f.at, "announce-sound is left out: with no announce-frequency it never plays")
	} else if d.resolve(&f, "announce-sound") {
		d.set(f.at, "announce-sound", func(q *routing.Queue) { q.Announce = routing.Announcement{Every: every, Sounds: []string{f.text}} })
	}
}

// resolve fills in a setting's globals, and reports whether there is a value to use.
func (d *draft) resolve(f *field, setting string) bool {
	if cause := unreadable(f.text); cause != "" {
		d.notes.add(f.at, "%s is left out: it %s", setting, cause)
		return false
	}
	f.text = d.fromGlobals(*f)
	return f.text != ""
}

var callReference = regexp.MustCompile(`\$?\$\{([\w.-]+)\}`)

// fromGlobals gives each ${name} the global's value, which is what the switch falls back on.
func (c *callcenter) fromGlobals(f field) string {
	return callReference.ReplaceAllStringFunc(f.text, func(reference string) string {
		value, known := c.global(strings.Trim(reference, "${}"))
		if c.size += len(value); !known || c.size > maxSize {
			return reference
		}
		c.notes.add(f.at, "%.80s is given its global value; a call can no longer set its own", reference)
		return value
	})
}
