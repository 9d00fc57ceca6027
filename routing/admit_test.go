package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

var voicemail = routing.Destination{Transfer: "voicemail XML default"}

func (s *site) expectAdmission(class string, current bool, want routing.Outcome) {
	s.t.Helper()
	to, outcome := s.Admit("q", class, s.now, current)
	require.Equal(s.t, want, outcome)
	require.Equal(s.t, map[bool]routing.Destination{true: voicemail}[want != ""], to)
}

func overflowing(t *testing.T, rule routing.Overflow) *site {
	rule.To = voicemail
	return siteWith(t, func(q *routing.Queue) { q.Overflow = []routing.Overflow{rule} })
}

func TestClassesAndHoursAreJudgedEvenOnAStaleFloor(t *testing.T) {
	s, q := newSite(t), queue("q", nil)
	q.Hours, q.Closed, q.Classes = "day", voicemail, map[string]routing.Destination{"barred": voicemail, "vip": {Queue: "q", Priority: time.Minute}}
	s.configure(routing.Config{Queues: []routing.Queue{q}, Hours: []routing.Hours{{Name: "day", Schedule: daily("UTC", 9*time.Hour, 10*time.Hour)}}}, false)
	s.expectAdmission("vip", false, "")
	s.expectAdmission("barred", false, routing.Overflowed)
	s.wait(3600)
	s.expectAdmission("vip", false, routing.QueueClosed)
}

func TestAFullQueueOverflowsOnlyIfTheFloorIsCurrent(t *testing.T) {
	s := overflowing(t, routing.Overflow{On: routing.OnLength, Length: 2})
	s.call("c1", "q")
	s.expectAdmission("", true, "")
	s.call("c2", "q")
	s.expectAdmission("", true, routing.Overflowed)
	s.expectAdmission("", false, "")
}

func TestAnUnstaffedQueueTurnsCallersAwayOnlyIfItsRuleHasNoGrace(t *testing.T) {
	overflowing(t, routing.Overflow{On: routing.OnNoAgents, After: time.Second}).expectAdmission("", true, "")
	s := overflowing(t, routing.Overflow{On: routing.OnNoAgents})
	s.expectAdmission("", true, routing.Overflowed)
	s.ready("a1", nil)
	s.expectAdmission("", true, "")
}

func TestALongEstimateNeverTurnsACallerAwayFromAFreeAgent(t *testing.T) {
	for name, logIn := range map[string]func(*site){"on-hook": func(s *site) { s.ready("a1", nil) }, "off-hook": func(s *site) { s.goOffHook("a1") }} {
		t.Run(name, func(t *testing.T) {
			s := overflowing(t, routing.Overflow{On: routing.OnEstimatedWait, After: time.Minute})
			logIn(s)
			s.expectAdmission("", true, "")
			s.enter(routing.Call{Key: "c1", Queue: "q", Switch: "s1"})
			s.expectOffers("c1>a1")
			s.ring("c1", routing.Answered)
			s.expectAdmission("", true, routing.Overflowed)
		})
	}
}

func TestOverflowsGivesTheFirstRuleDueOrTheTimeUntilOne(t *testing.T) {
	q := routing.Queue{Overflow: []routing.Overflow{
		{On: routing.OnLength, To: routing.Destination{Queue: "full"}},
		{On: routing.OnWait, After: 60, To: routing.Destination{Queue: "slow"}},
		{On: routing.OnNoAgents, After: 10, To: routing.Destination{Queue: "empty"}},
	}}
	for _, c := range []struct {
		waited, unstaffed, left time.Duration
		to                      string
	}{{0, -1, 60, ""}, {20, 4, 6, ""}, {58, 4, 2, ""}, {20, 10, 0, "empty"}, {60, -1, 0, "slow"}, {60, 10, 0, "slow"}} {
		to, due, left := q.Overflows(c.waited, c.unstaffed)
		require.Equal(t, []any{c.to, c.to != "", c.left}, []any{to.Queue, due, left}, "%+v", c)
	}
}

func TestTheEstimateIsThePositionTimesThePaceOfThoseAtWork(t *testing.T) {
	s := newSite(t)
	require.Equal(t, routing.Outlook{Position: 1}, s.Outlook("q", ""))
	s.ready("a1", nil)
	require.Equal(t, routing.Outlook{Position: 1, Staffed: true}, s.Outlook("q", ""), "an agent is free")
	s.talk("c1", "a1")
	s.ready("a2", nil)
	s.call("c2", "q")
	require.Equal(t, time.Minute, s.Outlook("q", "c2").Wait)
	s.enter(routing.Call{Key: "c3", Queue: "q", Priority: time.Second})
	for key, position := range map[string]int{"c3": 1, "c2": 2, "newcomer": 3} {
		require.Equal(t, routing.Outlook{Position: position, Wait: time.Duration(3*position-1) * 28500 * time.Millisecond, Staffed: true}, s.Outlook("q", key))
	}
	s.setState("a2", routing.Paused, "")
	s.wait(415) // With its wrap-up this takes 7 minutes, which moves a mean of 3 a quarter of the way.
	s.end("c1", routing.Completed)
	s.end("c2", routing.Abandoned)
	require.Equal(t, 4*time.Minute*2/3, s.Outlook("q", "c3").Wait)
}

func TestTheGapsBetweenCallersMoveTheEstimateWithinBounds(t *testing.T) {
	for gap, pace := range map[int]time.Duration{0: 165, 144: 174, 180: 180, 5000: 195} {
		s := newSite(t)
		s.ready("a1", nil)
		s.talk("c1", "a1")
		for _, key := range []string{"c2", "c3", "c4"} {
			s.call(key, "q")
			s.wait(gap)
		}
		require.Equal(t, pace*time.Second*11/3, s.Outlook("q", "").Wait, gap)
	}
}

func TestAnAnnouncementRoundsMinutesUpAndNeverGuesses(t *testing.T) {
	a := routing.Announcement{Sounds: []string{"place/{position}", "wait/{minutes}"}}
	require.Equal(t, []string{"place/3", "wait/2"}, a.Fill(routing.Outlook{Position: 3, Wait: 61 * time.Second, Staffed: true}))
	require.Empty(t, a.Fill(routing.Outlook{Position: 3}))
}
