package history

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/routing"
)

// Of 100 queued, 80 are answered, 60 within the target; 20 abandon, 10 within it, 5 of those at once.
func TestEachDefinitionOfServiceLevelGivesItsVendorsFigure(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Set("agent-1", routing.Ready, "")
		for i := range 80 {
			key := r.Call(fmt.Sprint(5550000+i), "sales")
			r.Wait(map[bool]float64{true: 20, false: 20.001}[i < 60])
			r.Answer(key)
			r.Wait(100)
			r.End(key, routing.Completed)
			r.Wait(5)
		}
		for i := range 20 {
			r.Abandon(fmt.Sprint(5551000+i), "sales", []float64{4.999, 5, 21, 90}[i/5])
		}
		r.Wait(48 * 3600)
		level := func(definition routing.Definition, target time.Duration) float64 {
			r.Config.Site.ServiceLevel = &routing.ServiceLevel{Definition: definition, Target: target, ShortAbandon: 5 * time.Second}
			q := r.question("2026-01-05", "")
			report := r.queues(q)
			require.Equal(t, report.Items[0].Figures, report.Total.Figures)
			require.Equal(t, report.Total.Figures, r.intervals(q, time.Hour).Total.Figures)
			return *report.Total.ServiceLevel
		}
		require.Equal(t, 0.75, level(routing.OfAnswered, 20*time.Second))
		require.Equal(t, 0.70, level(routing.OfQueued, 20*time.Second))
		require.Equal(t, 0.60, level(routing.WithAbandons, 20*time.Second))
		require.InDelta(t, 0.632, level(routing.WithoutShortAbandons, 20*time.Second), 0.0005)

		require.Equal(t, 0.95, level(routing.OfQueued, 21*time.Second), "a new target applies to past days")
		r.Config.Queues[0].ServiceTarget = 19 * time.Second
		require.Equal(t, 0.10, level(routing.OfQueued, 21*time.Second), "and so does a queue's own")

		total := r.queues(r.question("2026-01-05", "")).Total
		require.Equal(t, []any{20.0, 30.25, 0.2, 90, 105.0}, []any{*total.AnswerSeconds, *total.AbandonSeconds, *total.Abandonment, total.LongestSeconds, *total.HandleSeconds})
	})
}

func TestEveryCallIsCountedOnceWhereverItGoes(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Abandon("5550001", "", 8)
		r.End(r.Call("5550002", ""), routing.Transferred)
		r.End(r.Call("5550003", "sales"), routing.QueueClosed)
		r.End(r.Call("5550004", "sales"), routing.TimedOut)
		r.End(r.Call("5550005", "sales"), routing.Exited)
		r.End(r.Call("5550006", "sales"), routing.Lost)
		r.Set("agent-1", routing.Ready, "")

		overflowed := r.Call("5550007", "")
		r.Wait(7)
		r.Join(overflowed, "sales")
		r.Wait(60)
		r.End(overflowed, routing.Overflowed)
		r.Join(overflowed, "support")
		r.Wait(10)
		r.Answer(overflowed)
		r.Wait(100)
		r.Join(overflowed, "sales") // A blind transfer.
		r.Wait(25)
		r.End(overflowed, routing.Abandoned)

		for _, result := range []routing.Ring{routing.Answered, routing.CustomerAway} {
			callback := r.callback("5550008", "support")
			r.Offer()
			if r.Ring(callback, "", result); result == routing.Answered {
				r.Wait(40)
				r.End(callback, routing.Completed)
				r.Wait(5)
			}
		}
		var placed string
		r.Do(func(c *routing.Change) (err error) {
			placed, err = c.Place(routing.Outbound{Agent: "agent-1", Number: "5550009", Queue: "sales"}, r.ID(), r.ID())
			return err
		})
		r.Ring(placed, "", routing.Answered)
		r.Wait(10)
		r.End(placed, routing.Completed)
		r.Wait(5)
		r.Call("5550010", "sales")

		report := r.queues(r.today())
		require.Equal(t, Figures{
			Calls: 6, Offered: 7, Abandoned: 1, Waiting: 1, TimedOut: 1, Closed: 1, Overflowed: 1, Exited: 1, Lost: 1, OutboundAnswered: 1,
			ServiceLevel: new(0.0), Abandonment: new(0.2), AbandonSeconds: new(25.0), LongestSeconds: 25, Tally: routing.Tally{Offered: 5, Abandoned: 1},
		}, report.Items[0].Figures)
		require.Equal(t, Figures{
			Calls: 2, Offered: 3, Answered: 1, CallbackRequests: 2, CallbacksAnswered: 1, CallbacksUnreached: 1, AnsweredInTime: 1,
			ServiceLevel: new(1.0), Abandonment: new(0.0), AnswerSeconds: new(10.0), LongestSeconds: 10, Tally: routing.Tally{Offered: 3, Answered: 1, AnsweredInTime: 1},
		}, report.Items[1].Figures)
		total := report.Total
		require.Equal(t, []int{10, 1, 1, 3}, []int{total.Calls, total.MenuHangUps, total.MenuExits, total.Handled})
		require.Equal(t, Work{Rings: 4, Handled: 3, TalkSeconds: 150, WrapUpSeconds: 15, HandleSeconds: new(55.0)}, total.Work)
		require.Equal(t, total.Work, r.agents(r.today()).Total.Work)

		scoped := r.queues(r.today("support"))
		require.Len(t, scoped.Items, 1)
		require.Equal(t, report.Items[1].Figures, scoped.Total.Figures)
		require.Equal(t, map[string]Figures{"sales": report.Items[0].Figures, "support": report.Items[1].Figures}, must(r.db.Today(t.Context(), r.Tenant, r.Config, OfCalls)))

		var calls []Call
		for call, err := range r.db.Calls(t.Context(), r.today()) {
			calls = append(calls, must(call, err))
		}
		require.Len(t, calls, 8, "one for each call that reached a queue")
		require.Contains(t, calls, Call{Arrival: monday.Add(15 * time.Second), Queue: "sales", Talk: new(100.0)})
	})
}

func TestEachAgentGetsTheirOwnPartOfAConversation(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Set("agent-1", routing.Ready, "")
		key := r.Call("5550001", "sales")
		r.Offer()
		r.Wait(20)
		r.Ring(key, "", routing.NoAnswer)
		r.Wait(10)
		r.Offer()
		r.Wait(3)
		r.Ring(key, "", routing.Answered)
		r.Wait(60)
		r.Hold(key, true)
		r.Set("agent-2", routing.Ready, "")
		r.Set("supervisor", routing.Offline, "")
		r.Conduct(key, func(c *routing.Change) error { return c.Consult(key, "agent-2", "", r.ID()) })
		r.Wait(4)
		r.Ring(key, "agent-2", routing.Answered)
		r.Wait(16)
		r.Ring(key, "agent-1", routing.Left)
		r.Do(func(c *routing.Change) error { return c.Code("agent-1", "complaint") })
		r.Wait(1)
		r.Hold(key, false)
		r.Do(func(c *routing.Change) error { return c.Code("agent-1", "sale") })
		r.Do(func(c *routing.Change) error { return c.SetWrapUp("agent-1", 29*time.Second) })
		r.Conduct(key, func(c *routing.Change) error { return c.Monitor(key, "supervisor", routing.Listen, r.ID()) })
		r.Ring(key, "supervisor", routing.Answered)
		r.Wait(100)
		r.End(key, routing.Completed)
		r.Wait(5)

		agents := r.agents(r.today()).Items
		require.Equal(t, Work{Rings: 2, MissedRings: 1, Handled: 1, TalkSeconds: 60, HoldSeconds: 20, WrapUpSeconds: 30, HandleSeconds: new(110.0), Codes: map[string]int{"sale": 1}}, agents[0].Work)
		require.Equal(t, AgentTime{ReadySeconds: 219, IdleSeconds: 86, RingingSeconds: 23, TalkingSeconds: 80, WrapUpSeconds: 30, Occupancy: new(133.0 / 219)}, agents[0].Time)
		require.Equal(t, Work{Rings: 1, Handled: 1, TalkSeconds: 116, HoldSeconds: 1, WrapUpSeconds: 5, HandleSeconds: new(122.0)}, agents[1].Work)
		require.Equal(t, AgentRow{Agent: "supervisor", Time: AgentTime{TalkingSeconds: 100, Occupancy: new(1.0)}}, agents[2])

		c := must(r.db.Contact(t.Context(), everybody, key))
		var story []string
		for _, s := range c.Timeline {
			story = append(story, fmt.Sprint(s.Time.Sub(monday).Seconds(), " ", s.Type, " ", s.Agent, " ", s.Detail))
		}
		require.Equal(t, []string{
			"0 arrived  ", "0 queued  ", "0 offered agent-1 ", "20 missed agent-1 no_answer", "30 offered agent-1 ", "33 answered agent-1 ",
			"93 offered agent-2 ", "93 held agent-1 ", "97 joined agent-2 ", "113 left agent-1 ", "113 handed_over agent-2 ", "113 coded agent-1 complaint",
			"114 offered supervisor ", "114 joined supervisor ", "114 retrieved agent-2 ", "114 coded agent-1 sale", "143 wrapped_up agent-1 ",
			"214 ended agent-2 completed", "219 wrapped_up agent-2 ",
		}, story)
		require.Equal(t, []any{"agent-2", 33.0, 181.0, 4}, []any{c.Agent, c.WaitSeconds, c.TalkSeconds, len(c.Visits[0].Rounds)})
		require.NotContains(t, fmt.Sprint(*must(r.db.Contact(t.Context(), Scope{Tenant: r.Tenant, Unmonitored: true}, key))), "supervisor")

		require.Empty(t, r.agents(r.today("support")).Items)
		members := must(r.db.Agents(t.Context(), r.today("support"), map[string]bool{"agent-1": true}))
		require.Equal(t, []AgentRow{{Agent: "agent-1", Time: agents[0].Time}}, members.Items)
	})
}

func TestAgentsTimeIsCutAtEachEdgeAndRunsUpToNow(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Wait(20 * 60)
		r.Set("agent-1", routing.Ready, "")
		r.Wait(25 * 60)
		r.Set("agent-1", routing.Paused, "lunch")
		r.Wait(55 * 60) // It is 10:40, and they are still away.
		var got [][2]float64
		for _, row := range r.intervals(r.question("2026-01-05 09:00", "2026-01-05 11:30"), 30*time.Minute).Items {
			got = append(got, [2]float64{row.Time.IdleSeconds / 60, row.Time.Pauses["lunch"] / 60})
		}
		require.Equal(t, [][2]float64{{10, 0}, {15, 15}, {0, 30}, {0, 10}, {0, 0}}, got)
		require.Equal(t, 15*60.0, r.agents(r.question("2026-01-05T10:00", "2026-01-05T10:15")).Total.Time.PausedSeconds)
		require.Empty(t, r.agents(r.question("2026-01-04", "")).Items)
		require.Empty(t, r.agents(r.question("2026-01-06", "")).Items)

		r.record()
		rows := len(dump(t, r.db, "totals"))
		r.Wait(700 * 24 * 3600)
		r.Set("agent-1", routing.Offline, "")
		require.Equal(t, 15*60.0, r.intervals(r.question("2027-01-05", ""), quarterHour).Items[7].Time.PausedSeconds)
		require.Len(t, dump(t, r.db, "totals"), rows, "an agent who was forgotten for years costs no more to record")
	})
}

func TestAHangUpDatedBeforeItsOfferLeavesTheAgentIdle(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.Set("agent-1", routing.Ready, "")
		key := r.Call("5550001", "sales")
		r.Wait(10)
		r.Offer()
		r.Report(key, func(report *routing.Report) {
			report.Outcome, report.EndedAt = routing.Abandoned, r.Now.Add(-time.Second)
		})
		r.Wait(590)
		require.Equal(t, AgentTime{ReadySeconds: 600, IdleSeconds: 600, Occupancy: new(0.0)}, r.agents(r.today()).Total.Time)
	})
}

func TestDaysAndHoursAreTheSitesOwn(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		for i, c := range []struct {
			zone, day, start string
			hours            float64
			intervals        int
		}{
			{"Asia/Kathmandu", "2026-02-01", "2026-01-31T18:15:00Z", 24, 24},
			{"Asia/Kolkata", "2026-02-10", "2026-02-09T18:30:00Z", 24, 24},
			{"America/Havana", "2026-03-08", "2026-03-08T05:00:00Z", 23, 23}, // It has no midnight.
			{"Europe/London", "2026-03-29", "2026-03-29T00:00:00Z", 23, 23},
			{"Australia/Lord_Howe", "2026-04-05", "2026-04-04T13:00:00Z", 24.5, 24},
			{"Pacific/Chatham", "2026-09-27", "2026-09-26T11:15:00Z", 23, 23},
			{"Europe/London", "2026-10-25", "2026-10-24T23:00:00Z", 25, 25},
			{"America/Havana", "2026-11-01", "2026-11-01T04:00:00Z", 25, 25}, // It has two.
		} {
			r.Config.Site.TimeZone, r.Now = c.zone, must(time.Parse(time.RFC3339, c.start)).Add(-time.Millisecond)
			agent := fmt.Sprint("agent-", i)
			r.Set(agent, routing.Paused, "")
			for _, wait := range []float64{0, 0.001, c.hours*3600 - 0.001, 0.001} { // Just outside the day, and just inside, at each end.
				r.Now = r.Now.Add(time.Duration(wait*1000+0.5) * time.Millisecond)
				r.Abandon("5550001", "sales", 0)
			}
			r.Wait(60)
			r.Set(agent, routing.Offline, "")

			q := r.question(c.day, c.day)
			hours := r.intervals(q, time.Hour)
			require.Equal(t, c.start, q.From.UTC().Format(time.RFC3339), c.zone)
			require.Len(t, hours.Items, c.intervals, c.zone)
			require.Equal(t, []int{1, 1, 2, 2}, []int{hours.Items[0].Offered, hours.Items[c.intervals-1].Offered, hours.Total.Offered, r.queues(q).Total.Offered}, c.zone)
			require.Equal(t, c.hours*3600, r.agents(q).Total.Time.PausedSeconds, c.zone)
			for _, row := range hours.Items {
				require.Zero(t, row.Start.Minute(), c.zone)
			}
			q.From, q.To = Day(q.From.Add(-1), q.From.Location()).From, Day(q.To, q.From.Location()).To
			days := r.intervals(q, 24*time.Hour).Items
			require.Equal(t, []int{3, 1, 2, 1}, []int{len(days), days[0].Offered, days[1].Offered, days[2].Offered}, c.zone)
		}
	})
}

func TestAPeriodIsReadAsPeopleWriteIt(t *testing.T) {
	zone := must(time.LoadLocation("Asia/Shanghai"))
	for _, c := range [][3]string{
		{"", "", "01-05 00:00 01-06 00:00"},
		{"2026-1-2", "", "01-02 00:00 01-03 00:00"},
		{"", "2026-01-02", "01-02 00:00 01-03 00:00"},
		{" 2026-01-01", "2026-01-31", "01-01 00:00 02-01 00:00"},
		{"2026-01-02 09:07", "2026-01-02t10:01:30", "01-02 09:00 01-02 10:15"},
		{"2026-01-02T01:00:00.000Z", "2026-01-02T10:00:00 08:00", "01-02 09:00 01-02 10:00"},
	} {
		p := must(ParsePeriod(c[0], c[1], zone, monday))
		require.Equal(t, c[2], p.From.Format("01-02 15:04 ")+p.To.Format("01-02 15:04"))
	}
	for _, c := range [][3]string{
		{"02/01/2026", "", "not a date"}, {"2026-02-30", "", "not a date"}, {"0001-01-01", "", "not a date"},
		{"2026-01-03", "2026-01-02", "must end after"}, {"2024-01-01", "2026-01-01", "longer than 400 days"},
	} {
		_, err := ParsePeriod(c[0], c[1], zone, monday)
		require.ErrorContains(t, err, c[2])
	}
	_, err := must(ParsePeriod("2026-01-01", "2026-12-31", zone, monday)).edges(quarterHour)
	require.ErrorIs(t, err, ErrPeriod)
}

func TestReportsSayWhenFiguresMayBeShort(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		marked := func(q Question) (starts []string) {
			for _, row := range must(r.db.Intervals(t.Context(), q, time.Hour, false)).Items {
				if row.MayBeShort {
					starts = append(starts, row.Start.Format("15"))
				}
			}
			return starts
		}
		r.Set("agent-1", routing.Ready, "")
		require.Empty(t, r.queues(r.today()).Gaps)
		r.Wait(90 * 60)
		r.Emit("gap", acd.GapData{Cause: "failover"})
		r.Wait(2 * 3600)
		r.Talk("5550001", "sales", 1)
		r.record()
		r.Wait(2 * 3600)
		r.Emit("gap", acd.GapData{Cause: "backlog_full"})
		require.Len(t, r.queues(r.today()).Gaps, 2)
		require.Equal(t, []string{"10", "12", "13", "14"}, marked(r.today()), "a full backlog reaches back to the last event")
		require.Empty(t, r.queues(r.question("2026-01-04", "")).Gaps)

		r.Wait(3600)
		r.Set("agent-1", routing.Offline, "")
		q := r.today()
		q.Witness = Witness(r.Floor, r.Now)
		require.Len(t, must(r.db.Queues(t.Context(), q)).Gaps, 2, "an event that has only just happened is not overdue")
		r.Wait(3600)
		q.Witness = Witness(r.Floor, r.Now)
		require.Equal(t, []string{"10", "12", "13", "14", "15", "16"}, marked(q))
		require.Equal(t, 5.5*3600+6, must(r.db.Agents(t.Context(), q, nil)).Total.Time.ReadySeconds, "nobody's time runs on past what is known")
		require.Len(t, r.queues(q).Gaps, 2)
	})
}
