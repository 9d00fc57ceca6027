package routing_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestAnAgentIsAbsentWhenLoggedOutWellIntoAShift(t *testing.T) {
	shift := routing.Profile{Shifts: new(daily("UTC", 9*time.Hour, 17*time.Hour))}
	for _, c := range []struct {
		agent  routing.Agent
		into   time.Duration
		absent bool
	}{
		{routing.Agent{Profile: shift, State: routing.Offline}, 5*time.Minute - time.Second, false},
		{routing.Agent{Profile: shift, State: routing.Offline}, 5 * time.Minute, true},
		{routing.Agent{Profile: shift, State: routing.Offline}, 8 * time.Hour, false},
		{routing.Agent{Profile: shift, State: routing.Paused}, time.Hour, false},
		{routing.Agent{State: routing.Offline}, time.Hour, false},
	} {
		require.Equal(t, c.absent, c.agent.Absent(epoch.Add(c.into)), "%s after %v", c.agent.State, c.into)
	}
}

func TestWhichLimitsAQueueBreaches(t *testing.T) {
	site := routing.Site{Alerts: routing.Thresholds{Waiting: 9, LongestWait: time.Minute, ServiceLevel: 80, Abandonment: 10}}
	slow, quick := routing.Outlook{Staffed: true, Wait: 61 * time.Second}, routing.Outlook{Staffed: true, Wait: time.Minute}
	for name, c := range map[string]struct {
		waiting, callbacks, longest int
		newcomer                    routing.Outlook
		today                       routing.Tally
		want                        []routing.AlertKind
	}{
		"empty and unstaffed":           {},
		"just within":                   {4, 0, 59, quick, routing.Tally{Offered: 10, Answered: 9, AnsweredInTime: 8, Abandoned: 1}, nil},
		"at the queue's own limit":      {5, 0, 60, quick, routing.Tally{}, []routing.AlertKind{"waiting", "longest_wait"}},
		"a bad day":                     {0, 0, 0, quick, routing.Tally{Offered: 10, Answered: 8, AnsweredInTime: 7, Abandoned: 2}, []routing.AlertKind{"service_level", "abandonment"}},
		"too few calls to judge":        {0, 0, 0, quick, routing.Tally{Offered: 9, Abandoned: 9}, nil},
		"behind, and not catching up":   {2, 0, 21, slow, routing.Tally{}, []routing.AlertKind{"overloaded"}},
		"a burst that is still in time": {2, 0, 20, slow, routing.Tally{}, nil},
		"one caller in a small team":    {1, 0, 21, slow, routing.Tally{}, nil},
		"a caller and nobody at work":   {2, 1, 1, routing.Outlook{}, routing.Tally{}, []routing.AlertKind{"unstaffed"}},
		"only callbacks at night":       {1, 1, 1, routing.Outlook{}, routing.Tally{}, nil},
	} {
		q := routing.QueueSummary{Queue: queue("q", nil), Waiting: c.waiting, Callbacks: c.callbacks, OldestJoin: second(-c.longest), OldestCall: second(-c.longest), Newcomer: c.newcomer}
		q.Alerts.Waiting = 5
		var got []routing.AlertKind
		for _, r := range only(q.Readings(site, c.today, epoch), func(r routing.Reading) bool { return r.Breached }) {
			got = append(got, r.Kind)
		}
		require.Equal(t, c.want, got, name)
	}
	unlimited := routing.QueueSummary{Queue: queue("q", nil)}
	require.Len(t, unlimited.Readings(routing.Site{}, routing.Tally{}, epoch), 2, "only overloaded and unstaffed need no setting")
}

func TestAnAlertDoesNotFlap(t *testing.T) {
	var lookout routing.Lookout
	var alerts []routing.Alert
	var story []string
	for at := range 100 {
		var readings []routing.Reading
		if at < 90 { // Then the threshold is removed.
			readings = []routing.Reading{{Queue: "q", Kind: routing.ManyWaiting, Breached: at >= 10 && at <= 40 && at%10 == 0 || at >= 80}}
		}
		var events []routing.Event
		alerts, events = lookout.Review(alerts, readings, second(at))
		for _, e := range events {
			story = append(story, fmt.Sprint(at, " ", e.Type))
		}
		require.Len(t, alerts, len(story)%2)
	}
	require.Equal(t, []string{"10 alert.raised", "56 alert.cleared", "80 alert.raised", "90 alert.cleared"}, story)
}
