package config

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"holdfast/routing"
)

var (
	awkward = rapid.OneOf(
		rapid.String(),
		rapid.StringMatching(`[-a0 :#,{}\[\]&*!|>'"%@?\\/.<~=“\x{a0}\x{feff}\x{2028}]{1,6}`),
		rapid.SampledFrom([]string{"null", "Null", "~", "no", "<<", "---", "...", "007", "1e3", "+44", "options", "a.", "/", "-1s", "1h.s"}),
	)
	names   = awkward.Filter(func(s string) bool { return routing.CheckName(s) == nil })
	sounds  = awkward.Filter(func(s string) bool { return checkSound(s) == "" })
	prompts = sounds.Filter(func(s string) bool { return s != "" })
	keys    = rapid.StringMatching(`[0-9*#]`)
	dialled = rapid.StringMatching(`[!-~]{1,8}`)
	// transfers are too long to be a drawn number, through which a queue could lead to itself.
	transfers = []string{"*99000000", "+44000000 XML", "000000000 XML default"}
)

func drawSkills(t *rapid.T) routing.Skills {
	if skills := rapid.MapOfN(names, rapid.IntRange(1, routing.MaxLevel), 0, 3).Draw(t, "skills"); len(skills) > 0 {
		return skills
	}
	return nil
}

func drawDuration(t *rapid.T, least, most time.Duration) time.Duration {
	unit := rapid.SampledFrom([]time.Duration{1, time.Millisecond, time.Second, time.Minute, time.Hour}).Draw(t, "unit")
	return max(least, time.Duration(rapid.Int64Range(int64(least), int64(most)).Draw(t, "duration")).Truncate(unit))
}

func one[V any](t *rapid.T, choices ...V) V { return rapid.SampledFrom(choices).Draw(t, "choice") }

// maybe returns a value or, as often, its zero.
func maybe[V any](t *rapid.T, value V) V { return one(t, *new(V), value) }

// some calls draw for each of up to three distinct keys.
func some[V any](t *rapid.T, keys *rapid.Generator[string], least int, draw func(string) V) (values []V) {
	for _, key := range rapid.SliceOfNDistinct(keys, least, 3, rapid.ID).Draw(t, "keys") {
		values = append(values, draw(key))
	}
	return values
}

func someByKey[V any](t *rapid.T, keys *rapid.Generator[string], least int, draw func() V) map[string]V {
	values := map[string]V{}
	if some(t, keys, least, func(key string) V { values[key] = draw(); return values[key] }) == nil {
		return nil
	}
	return values
}

func drawSchedule(t *rapid.T, least int) routing.Schedule {
	return routing.Schedule{Zone: one(t, "UTC", "Europe/London", "Etc/GMT+5"), Holidays: maybe(t, []string{"2026-12-25", "02-29"}), Spans: some(t, names, least, func(string) routing.Span {
		kept := one(t, week...)
		days := slices.DeleteFunc(slices.Clone(week), func(d time.Weekday) bool { return d != kept && one(t, true, false) })
		return routing.Span{Days: days, From: drawDuration(t, 0, day-1).Truncate(time.Second), To: drawDuration(t, 0, day).Truncate(time.Second)}
	})}
}

func drawDestination(t *rapid.T, queues []string, at place) routing.Destination {
	to := routing.Destination{Sound: sounds.Draw(t, "sound"), Skills: drawSkills(t), Priority: maybe(t, drawDuration(t, -day, day))}
	switch way := one(t, "", "queue", "only a queue", "transfer", "menu", "other"); {
	case way == "queue" && len(queues) > 0:
		to.Queue = one(t, queues...)
	case way == "only a queue" && len(queues) > 0:
		to = routing.Destination{Queue: one(t, queues...)}
	case way == "transfer":
		to.Transfer = one(t, transfers...)
	case way == "menu" && at.menu && at.depth < 3:
		below := place{menu: true, depth: at.depth + 1}
		to.Menu = &routing.Menu{
			Prompt: prompts.Draw(t, "prompt"), Timeout: drawDuration(t, time.Second, time.Minute), Retries: one(t, 0, 2, maxMenuRetries),
			Default: drawDestination(t, queues, below),
		}
		below.back = at.depth > 0
		to.Menu.Options = someByKey(t, keys, 1, func() routing.Destination { return drawDestination(t, queues, below) })
		if key, found := firstOption(to.Menu); found && one(t, true, false) {
			to.Menu.Default = to.Menu.Options[key]
		}
	case way == "other":
		to.Back, to.Callback = at.back, at.callback
	}
	return to
}

// drawQueue leads only to earlier queues, so that there is no loop.
func drawQueue(t *rapid.T, name string, earlier []string, c routing.Config) routing.Queue {
	away := func() routing.Destination { return drawDestination(t, earlier, place{}) }
	wait := func() time.Duration { return maybe(t, drawDuration(t, 0, day)) }
	q := routing.Queue{
		Name: name, Skills: drawSkills(t), Music: sounds.Draw(t, "music"), MaxWaitSound: sounds.Draw(t, "sound"),
		Strategy: one(t, routing.Strategies...), RingStep: drawDuration(t, time.Second, time.Minute),
		RingTimeout: drawDuration(t, time.Second, 10*time.Minute), RetryDelay: drawDuration(t, 100*time.Millisecond, time.Hour),
		WrapUp: drawDuration(t, 0, time.Hour), MaxWait: drawDuration(t, time.Second, day), WrapUpCodes: some(t, names, 0, rapid.ID),
		Priority: drawDuration(t, -day, day), CountMenuTime: maybe(t, true), LastAgent: wait(), Resume: wait(),
		Tiers: routing.TierRules{Wait: wait(), Multiply: maybe(t, true), WaitWhenEmpty: maybe(t, true)},
		Widen: some(t, names, 0, func(skill string) routing.Widening {
			return routing.Widening{After: wait(), Skills: maybe(t, routing.Skills{skill: one(t, 0, 1)})}
		}),
		Overflow: some(t, names, 0, func(string) routing.Overflow {
			o := one(t, routing.Overflow{On: routing.OnWait, After: time.Minute}, routing.Overflow{On: routing.OnLength, Length: 7},
				routing.Overflow{On: routing.OnEstimatedWait, After: time.Hour}, routing.Overflow{On: routing.OnNoAgents, After: wait()})
			o.To = away()
			return o
		}),
		Classes: someByKey(t, names, 0, away), Closed: maybe(t, away()), Record: maybe(t, "{queue}/{leg}.wav"),
		Keys: someByKey(t, keys, 0, func() routing.Destination {
			return drawDestination(t, earlier, place{callback: c.Site.Callback != nil})
		}),
		Announce: maybe(t, routing.Announcement{Every: time.Minute, Sounds: []string{"{position}.wav", "a, b"}}),
	}
	if q.MaxWaitSound == "" {
		q.MaxWaitTransfer = maybe(t, one(t, transfers...))
	}
	if len(c.Hours) > 0 {
		q.Hours = maybe(t, one(t, c.Hours...).Name)
	}
	return q
}

func drawAgent(t *rapid.T, id string) routing.Profile {
	return routing.Profile{
		ID: id, Skills: drawSkills(t), WrapUp: maybe(t, new(drawDuration(t, 0, time.Hour))), MaxMisses: maybe(t, new(one(t, 0, 5))),
		Endpoint: one(t, "user/1001", "[leg_timeout=10,sip_h_X-A=b]sofia/gateway/trunk/+5550100", "sofia/internal/1@[::1]:5060;transport=tcp"),
		Tiers: someByKey(t, names, 0, func() routing.Tier {
			return routing.Tier{Level: one(t, 1, routing.MaxTier), Position: one(t, 1, routing.MaxPosition)}
		}),
		RetryDelays: maybe(t, map[routing.Ring]time.Duration{routing.Busy: time.Second, routing.NoAnswer: time.Hour}),
		OnDemand:    maybe(t, true), Shifts: maybe(t, new(drawSchedule(t, 1))),
	}
}

func drawFile(t *rapid.T) File {
	file := File{Tenant: rapid.StringMatching(`([a-z0-9][a-z0-9_-]{0,5})?`).Draw(t, "tenant")}
	file.Site = routing.Site{
		TimeZone: maybe(t, "Asia/Shanghai"), Retention: maybe(t, 30*day), PauseReasons: some(t, names, 0, rapid.ID),
		ServiceLevel: maybe(t, &routing.ServiceLevel{Definition: one(t, routing.Definitions...), Target: time.Minute}),
		Alerts:       routing.Thresholds{Waiting: maybe(t, 5), ServiceLevel: maybe(t, 80)},
		Remember:     maybe(t, day),
		Lookup:       maybe(t, &routing.Lookup{URL: "https://crm.example/{number}?a=b&c", Timeout: time.Second, Concurrency: 1}),
		Callback:     maybe(t, &routing.CallbackRules{Allow: `\+44\d{9,10}`, Dial: "user/{number}", CallerID: maybe(t, "+05000"), Attempts: 1, RetryDelay: time.Second, Expire: day}),
	}
	file.Hours = some(t, names, 0, func(name string) routing.Hours { return routing.Hours{Name: name, Schedule: drawSchedule(t, 0)} })
	file.Classes = some(t, names, 0, func(name string) routing.Class {
		return routing.Class{Name: name, Numbers: some(t, dialled, 0, rapid.ID)}
	})
	var queues []string
	file.Queues = some(t, names, 1, func(name string) routing.Queue {
		queues = append(queues, name)
		return drawQueue(t, name, queues[:len(queues)-1], file.Config)
	})
	file.Numbers = some(t, dialled, 0, func(number string) routing.Number {
		if to := drawDestination(t, queues, place{menu: true}); to.Queue+to.Transfer+to.Sound != "" || to.Menu != nil {
			return routing.Number{Number: number, Destination: to}
		}
		return routing.Number{Number: number, Action: one(t, routing.LogIn, routing.Pause, routing.LogOut, routing.StandBy)}
	})
	file.Agents = some(t, names, 0, func(id string) routing.Profile { return drawAgent(t, id) })
	return file
}

func TestAnExportParsesBackEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := drawFile(t)
		text := Marshal(file)
		again, err := Parse("export", text)
		require.NoError(t, err, "%s", text)
		require.Equal(t, file, again, "%s", text)
	})
}
