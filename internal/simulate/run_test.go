package simulate

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/config"
	"holdfast/routing"
)

var monday = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// site reads a configuration whose agents are given without their ids and endpoints.
func site(t testing.TB, rest string, agents ...string) routing.Config {
	text := "time_zone: UTC\n" + rest + "\nagents:\n"
	for i, agent := range agents {
		text += fmt.Sprintf("  - {id: a%d, endpoint: user/%[1]d, %s}\n", i+1, agent)
	}
	file, err := config.Parse("site", []byte(text))
	require.NoError(t, err)
	return file.Config
}

// callsOf reads "ARRIVAL QUEUE TALK [PATIENCE [PRIORITY [CALLER]]]; ...", in seconds, where a patience of -1 is endless.
func callsOf(script string) (calls []Call) {
	for line := range strings.SplitSeq(script, ";") {
		var c Call
		var arrival time.Duration
		c.Patience = -1
		_, _ = fmt.Sscan(line, &arrival, &c.Queue, &c.Talk, &c.Patience, &c.Priority, &c.Caller) // The last are optional.
		c.Arrival, c.Talk, c.Patience, c.Priority = monday.Add(arrival*time.Second), c.Talk*time.Second, c.Patience*time.Second, c.Priority*time.Second
		if c.Patience < 0 {
			c.Patience = Endless
		}
		calls = append(calls, c)
	}
	return calls
}

func TestEachRuleDecidesWhoIsAnsweredWhen(t *testing.T) {
	const x, y = "skills: {x: 1}", "skills: {y: 1}"
	two := func(rules string) string {
		return "queues: [{name: q, " + x + ", " + rules + "}, {name: r, " + y + "}]"
	}
	for name, c := range map[string]struct {
		site        string
		agents      []string
		calls, want string
		ring        time.Duration
	}{
		"order":                {two(""), []string{x}, "0 q 10; 0 q 20; 1 q 5", "0 10 29", 0},
		"patience":             {two(""), []string{x}, "0 q 10 0; 1 q 5 8; 2 q 5 8", "0 abandoned@8 8", 0},
		"wrap-up":              {two("wrap_up: 5s"), []string{x}, "0 q 10; 1 q 5", "0 14", 0},
		"priority":             {two(""), []string{x}, "0 q 10; 1 q 5; 5 q 5 -1 5", "0 14 5", 0},
		"a queue's priority":   {two("priority: 1m"), []string{"skills: {x: 1, y: 1}"}, "0 r 10; 1 r 5; 5 q 5", "0 14 5", 0},
		"tiers":                {two("tiers: {wait: 30s}"), []string{x, x + ", tiers: {q: {level: 2}}"}, "0 q 100; 1 q 5", "0 30", 0},
		"widening":             {two("widen: [{after: 30s, skills: {x: 0}}]"), []string{y}, "0 q 5", "30", 0},
		"max_wait":             {two("max_wait: 30s"), []string{x}, "0 q 100; 1 q 5", "0 timed_out@30", 0},
		"nobody can serve":     {two(""), nil, "0 q 5", "timed_out@600", 0},
		"hours":                {two("hours: h") + "\nhours: [{name: h, open: ['mon 00:00-00:01']}]", []string{x}, "0 q 100; 59 q 5; 60 q 5", "0 41 queue_closed@0", 0},
		"closed to a queue":    {two("hours: h, closed: r") + "\nhours: [{name: h, open: []}]", []string{y}, "0 q 5", "0", 0},
		"overflow by length":   {two("overflow: [{length: 1, to: {transfer: 9000}}]"), []string{x}, "0 q 10; 1 q 5; 2 q 5", "0 9 overflowed@0", 0},
		"overflow keeps rank":  {two("overflow: [{wait: 30s, to: r}]"), []string{y}, "0 r 40; 1 q 5; 10 r 5", "0 39 35", 0},
		"patience runs on":     {two("overflow: [{wait: 30s, to: r}]"), nil, "0 q 5 45", "abandoned@45", 0},
		"overflow by estimate": {two("overflow: [{estimated_wait: 2m, to: r}]"), []string{x, y}, "0 q 100; 1 q 5", "0 0", 0},
		"the last agent goes":  {two("overflow: [{no_agents: 10s, to: r}]"), []string{x + ", shifts: ['mon 00:00-00:01']", y}, "0 q 100; 1 q 5", "0 69", 0},
		"a handover":           {two("overflow: [{no_agents: 0s, to: {}}]"), []string{x + ", shifts: ['mon 00:00-00:01']", x + ", shifts: ['mon 00:01-00:02']"}, "0 q 100; 1 q 5", "0 59", 0},
		"to an own number": {
			two("max_wait: 30s, max_wait_transfer: 5001") + "\nnumbers: [{number: 5001, menu: {prompt: p.wav, options: {1: r}}}]", []string{y}, "0 q 5", "30", 0,
		},
		"to the site's extension": {
			two("max_wait: 30s, max_wait_transfer: 5001") + "\nnumbers: [{number: 5001, transfer: 5001 XML default}]", nil, "0 q 5", "timed_out@30", 0,
		},
		"shifts":             {two("max_wait: 24h"), []string{x + ", shifts: ['daily 00:01-00:02']"}, "0 q 100; 1000 q 5", "60 85460", 0},
		"on demand":          {two("wrap_up: 5s"), []string{x + ", on_demand: true"}, "0 q 10; 1 q 5", "0 14", 0},
		"ring-all":           {two("strategy: ring-all"), []string{x, x}, "0 q 10; 1 q 10", "4 7", 4 * time.Second},
		"gone during a ring": {two(""), []string{x}, "0 q 10 2; 1 q 10", "abandoned@2 5", 4 * time.Second},
		"a ring may finish":  {two("max_wait: 2s"), []string{x}, "0 q 10", "4", 4 * time.Second},
		"a class":            {two("classes: {vip: r}") + "\nclasses: [{name: vip, numbers: [100]}]", []string{y}, "0 q 5 9 0 100; 9 q 5 9 0 200", "0 abandoned@9", 0},
		"the last agent":     {two("last_agent: 1m"), []string{x, x}, "0 q 5 -1 0 100; 0 q 9; 6 q 30; 20 q 5 -1 0 100", "0 0 0 16", 0},
		"a resumed place":    {two("resume: 1m"), []string{x}, "0 q 30; 1 q 5 2 0 100; 2 q 5; 10 q 5 -1 0 100", "0 abandoned@2 33 20", 0},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := Run(t.Context(), site(t, c.site, c.agents...), callsOf(c.calls), Options{AnswerAfter: c.ring})
			require.NoError(t, err)
			var got []string
			for _, fate := range result.Fates {
				got = append(got, strings.TrimPrefix(fmt.Sprint(fate.Outcome, "@", fate.Wait.Seconds()), "completed@"))
			}
			require.Equal(t, c.want, strings.Join(got, " "))
		})
	}
}

func TestACallCountsOnceAndAVisitInEachQueue(t *testing.T) {
	c := site(t, "queues: [{name: q, skills: {x: 1}, overflow: [{wait: 30s, to: r}]}, {name: r}]", "")
	result, err := Run(t.Context(), c, callsOf("0 q 10"), Options{})
	require.NoError(t, err)
	require.Equal(t, Figures{Offered: 1, Answered: 1, MeanWait: 30, P90Wait: 30, LongestWait: 30, ServiceLevel: new(0.0)}, result.Figures)
	require.Equal(t, Figures{Offered: 1, Overflowed: 1}, result.Queues[0].Figures)
	require.Equal(t, Figures{Offered: 1, Answered: 1, ServiceLevel: new(1.0)}, result.Queues[1].Figures)
	require.Equal(t, 0.25, result.Occupancy)
}

func poisson(t testing.TB, length time.Duration, seed uint64, streams ...Stream) []Call {
	calls, err := Poisson(streams, monday, length, seed)
	require.NoError(t, err)
	_, err = Complete(calls, func(queue string) (found Stream) {
		for _, s := range streams {
			if s.Queue == queue {
				found = s
			}
		}
		return found
	}, seed)
	require.NoError(t, err)
	return calls
}

func TestEveryStrategyLosesNoCallAndRepeatsItself(t *testing.T) {
	calls := poisson(t, 6*time.Hour, 1, Stream{"q", 60, 3 * time.Minute, 4 * time.Minute}, Stream{"r", 40, 3 * time.Minute, 4 * time.Minute})
	for _, strategy := range routing.Strategies {
		c := site(t, fmt.Sprintf(`queues:
  - {name: q, strategy: %s, ring_step: 1s, skills: {x: 1}, wrap_up: 9s, tiers: {wait: 9s}, overflow: [{wait: 1m, to: r}, {length: 3, to: {}}]}
  - {name: r, strategy: %[1]s, skills: {y: 1}, max_wait: 2m, hours: h, widen: [{after: 20s, skills: {y: 0}}]}
hours: [{name: h, open: ['mon 00:30-05:00']}]`, strategy),
			"skills: {x: 1}", "skills: {x: 2, y: 1}, on_demand: true", "skills: {x: 1}, tiers: {q: {level: 2}}", "skills: {y: 1}, shifts: ['mon 01:00-04:00']")
		run := func() (*Result, []routing.Event) {
			var events []routing.Event
			result, err := Run(t.Context(), c, calls, Options{AnswerAfter: 3 * time.Second, Watch: func(c *routing.Change) { events = append(events, c.Events...) }})
			require.NoError(t, err)
			return result, events
		}
		result, events := run()
		_, again := run()
		require.Equal(t, events, again, strategy)
		require.Equal(t, len(calls), result.Answered+result.Abandoned+result.TimedOut+result.Overflowed+result.Closed)
		require.NotContains(t, []int{result.Answered, result.Abandoned, result.TimedOut, result.Overflowed, result.Closed}, 0)

		// Each queue's figures are those that history would make of routing's events.
		ended := map[string]map[routing.Outcome]int{"q": {}, "r": {}}
		for _, e := range events {
			if data, _ := e.Data.(routing.ContactData); e.Type == routing.ContactEnded {
				ended[data.Queue][data.Outcome]++
			}
		}
		for _, q := range result.Queues {
			n := ended[q.Name]
			require.Equal(t,
				[]int{n[routing.Completed], n[routing.Abandoned], n[routing.TimedOut], n[routing.Overflowed], n[routing.QueueClosed]},
				[]int{q.Answered, q.Abandoned, q.TimedOut, q.Overflowed, q.Closed})
		}
	}
}

func TestARunStopsWhenItIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Run(ctx, site(t, "queues: [{name: q}]"), callsOf("0 q 1"), Options{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestACallWithNoTalkTimeBorrowsOneFromItsQueue(t *testing.T) {
	calls := callsOf("0 q 10; 1 r 20; 2 q 0; 3 r 0")
	calls[2].Talk, calls[3].Talk = Unknown, Unknown
	borrowed, err := Complete(calls, func(string) Stream { return Stream{} }, 1)
	require.NoError(t, err)
	require.Equal(t, 2, borrowed)
	require.Equal(t, callsOf("0 q 10; 1 r 20; 2 q 10; 3 r 20"), calls)
}

func TestTheFewestAgentsAreThoseOfErlangC(t *testing.T) {
	// For 10 erlangs and 20 s, the formula gives 79.6% with 13 agents, 88.8% with 14 and 94.1% with 15.
	calls := poisson(t, 50*time.Hour, 1, Stream{Queue: "q", PerHour: 200, Talk: 3 * time.Minute})
	staffing, result, err := FewestAgents(t.Context(), site(t, "queues: [{name: q}]", make([]string, 8)...), calls, 0.85, Options{})
	require.NoError(t, err)
	require.Equal(t, []int{14, 14, 8, 14}, []int{staffing.Agents, result.Agents, staffing.Teams[0].Now, staffing.Teams[0].Needed})
}

func TestOneAgentWithBothSkillsIsTradedForTwoWithOne(t *testing.T) {
	c := site(t, "queues: [{name: q, skills: {x: 1}}, {name: r, skills: {y: 1}}]", "skills: {x: 1, y: 1}", "skills: {x: 1}", "skills: {y: 1}")
	staffing, _, err := FewestAgents(t.Context(), c, callsOf("0 q 99; 100 r 99"), 0.9, Options{})
	require.NoError(t, err)
	require.Equal(t, []int{1, 1}, []int{staffing.Agents, staffing.Teams[0].Needed})
}

func TestNoMixOfTwoTeamsIsSmallerThanTheFewestAgents(t *testing.T) {
	const goal, talk, patience = 0.8, 3 * time.Minute, 5 * time.Minute
	calls := poisson(t, 2*time.Hour, 1, Stream{"general", 200, talk, patience}, Stream{"internet", 30, talk, patience})
	mix := func(one, both int) routing.Config {
		return site(t, "queues: [{name: general, skills: {x: 1}}, {name: internet, skills: {y: 1}}]",
			append(slices.Repeat([]string{"skills: {x: 1}"}, one), slices.Repeat([]string{"skills: {x: 1, y: 1}"}, both)...)...)
	}
	staffing, _, err := FewestAgents(t.Context(), mix(6, 2), calls, goal, Options{})
	require.NoError(t, err)
	for both := range staffing.Agents {
		result, err := Run(t.Context(), mix(staffing.Agents-1-both, both), calls, Options{})
		require.NoError(t, err)
		require.Less(t, min(*result.Queues[0].ServiceLevel, *result.Queues[1].ServiceLevel), goal, "%d agents would do, %d of them with both skills", staffing.Agents-1, both)
	}
}

func TestEachTeamIsSizedForItsOwnQueue(t *testing.T) {
	c := site(t, "queues: [{name: q, skills: {x: 1}, max_wait: 10s}, {name: r, skills: {y: 1}}, {name: unused, skills: {z: 1}}]",
		"skills: {x: 1}", "skills: {y: 1}", "skills: {y: 1}, tiers: {r: {position: 2}}")
	staffing, _, err := FewestAgents(t.Context(), c, callsOf("0 q 99; 0 q 99; 0 q 99; 0 r 99"), 0.9, Options{})
	require.NoError(t, err)
	var sizes [][2]int
	for _, team := range staffing.Teams {
		sizes = append(sizes, [2]int{team.Now, team.Needed})
	}
	require.Equal(t, [][2]int{{1, 3}, {2, 1}, {0, 0}}, sizes, "those who time out count against the goal")
}

func TestAGoalThatNoStaffCanMeetIsRefused(t *testing.T) {
	c := site(t, "queues: [{name: q}]", "shifts: ['tue 09:00-17:00']")
	_, _, err := FewestAgents(t.Context(), c, callsOf("0 q 5"), 0.8, Options{})
	require.ErrorContains(t, err, `queue "q" falls short of 80%`)
}

// interval returns the mean of independent samples, and its standard error.
func interval(samples []float64) (mean, standardError float64) {
	n, squares := float64(len(samples)), 0.0
	for _, x := range samples {
		mean += x / n
	}
	for _, x := range samples {
		squares += (x - mean) * (x - mean)
	}
	return mean, math.Sqrt(squares / (n - 1) / n)
}
