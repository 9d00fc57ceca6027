package config

import (
	"time"

	"holdfast/routing"
)

const (
	// maxRules bounds a queue's widenings and overflow rules, and an announcement's sounds.
	maxRules = 32
	maxCodes = 1000
	// maxLength bounds the number of callers at which a queue overflows.
	maxLength = 1_000_000
)

var (
	wait       = duration(0, day)
	retryDelay = duration(100*time.Millisecond, time.Hour)
	wrapUp     = duration(0, routing.MaxWrapUp)
	// strategy also takes mod_callcenter's names.
	strategy = oneOf(routing.Strategies, map[string]routing.Strategy{
		"longest-idle-agent": routing.LongestIdle, "agent-with-least-talk-time": routing.LeastTalkTime,
		"agent-with-fewest-calls": routing.FewestCalls, "sequentially-by-agent-order": routing.InOrder,
	})
	diversion = destination(place{})
)

var queue = record("a queue", routing.NewQueue(""), func(q *routing.Queue) []field {
	return []field{
		identity("queue", "name", &q.Name, name),
		optional("skills", &q.Skills, skills),
		defaulted("strategy", &q.Strategy, strategy),
		defaulted("ring_step", &q.RingStep, duration(100*time.Millisecond, 10*time.Minute)),
		defaulted("ring_timeout", &q.RingTimeout, duration(time.Second, 10*time.Minute)),
		defaulted("retry_delay", &q.RetryDelay, retryDelay),
		defaulted("wrap_up", &q.WrapUp, wrapUp),
		optional("wrap_up_codes", &q.WrapUpCodes, listOf(name, 0, maxCodes)),
		defaulted("max_wait", &q.MaxWait, duration(time.Second, day)),
		optional("music", &q.Music, sound),
		optional("max_wait_sound", &q.MaxWaitSound, sound),
		optional("max_wait_transfer", &q.MaxWaitTransfer, transfer),
		optional("priority", &q.Priority, priority),
		optional("count_menu_time", &q.CountMenuTime, boolean),
		optional("tiers", &q.Tiers, tierRules),
		optional("widen", &q.Widen, listOf(widening, 0, maxRules)),
		optional("last_agent", &q.LastAgent, wait),
		optional("resume", &q.Resume, wait),
		optional("classes", &q.Classes, mapOf[string]("class", checkName, diversion, MaxClasses)),
		optional("hours", &q.Hours, nameOf("hours")),
		optional("closed", &q.Closed, diversion),
		optional("overflow", &q.Overflow, listOf(overflow, 0, maxRules)),
		optional("keys", &q.Keys, keypad("key", destination(place{callback: true}))),
		optional("announce", &q.Announce, announcement),
		optional("record", &q.Record, checked(checkRecord)),
		optional("bot", &q.Bot, pointer(bot)),
		optional("service_target", &q.ServiceTarget, serviceTarget),
		optional("alerts", &q.Alerts, thresholds),
	}
}, unique, func(o object, q *routing.Queue) {
	if q.MaxWaitSound != "" && q.MaxWaitTransfer != "" {
		o.fault(o.fields["max_wait_transfer"].Position, "give max_wait_sound or max_wait_transfer, not both: the sound announces a hang-up")
	}
})

var tierRules = record("a queue's tiers", routing.TierRules{}, func(t *routing.TierRules) []field {
	return []field{optional("wait", &t.Wait, wait), optional("multiply", &t.Multiply, boolean), optional("wait_when_empty", &t.WaitWhenEmpty, boolean)}
})

var widening = record("a widening", routing.Widening{}, func(w *routing.Widening) []field {
	return []field{required("after", &w.After, wait), required("skills", &w.Skills, skillsFrom(0))}
})

var announcement = record("an announcement", routing.Announcement{}, func(a *routing.Announcement) []field {
	return []field{
		required("every", &a.Every, duration(100*time.Millisecond, time.Hour)),
		required("sounds", &a.Sounds, listOf(checked(checkAnnouncement), 1, maxRules)),
	}
})

var overflow = record("an overflow rule", routing.Overflow{}, func(o *routing.Overflow) []field {
	// A rule's trigger is the key that it is written with.
	trigger := func(f field) field {
		read := f.read
		f.read = func(r *reader, n *node) { o.On = routing.Trigger(f.key); read(r, n) }
		f.empty = func() bool { return o.On != routing.Trigger(f.key) }
		return f
	}
	return []field{
		trigger(optional(string(routing.OnWait), &o.After, duration(100*time.Millisecond, day))),
		trigger(optional(string(routing.OnLength), &o.Length, integer(1, maxLength))),
		trigger(optional(string(routing.OnEstimatedWait), &o.After, duration(time.Second, day))),
		trigger(optional(string(routing.OnNoAgents), &o.After, wait)),
		required("to", &o.To, diversion),
	}
}, func(o object, _ *routing.Overflow) {
	if n := len(o.given("wait", "length", "estimated_wait", "no_agents")); n > 1 || n == 0 && !o.misspelt {
		o.fault(o.Position, "an overflow rule needs exactly one of wait, length, estimated_wait and no_agents")
	}
})
