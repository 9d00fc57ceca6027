package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

var openLine = routing.Line{Switch: "s1", Channel: "open"}

func (s *site) goOffHook(id string) {
	s.put(profile(id, nil))
	s.do(func(c *routing.Change) error { return c.GoOffHook(id, openLine) })
}

func (s *site) endLine(id string, line routing.Line) {
	s.do(func(c *routing.Change) error { c.EndLine(id, line); return nil })
}

func TestAnOffHookAgentTakesOnlyTheirOwnSwitchsCallersUntilTheyHangUp(t *testing.T) {
	s := newSite(t)
	s.enter(routing.Call{Key: "c1", Queue: "q", Switch: "s2"})
	s.enter(routing.Call{Key: "c2", Queue: "q", Switch: "s1"})
	s.goOffHook("a1")
	s.expectOffers("c2>a1")
	require.Equal(t, "open", s.Contact("c2").Offers[0].Standby)
	s.endLine("a1", openLine)
	s.expectAgent("a1", "offline hung_up ringing c2")
}

func TestRestorePutsBackAnOpenLine(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	kept := len(s.log)
	s.wait(1)
	s.goOffHook("a1")
	s.restore(s.failOver(kept))
	require.Equal(t, &openLine, s.Agent("a1").Standby)
}

func TestASharedPhoneBelongsToWhoeverIsLoggedIn(t *testing.T) {
	s := newSite(t)
	s.put(routing.Profile{ID: "a1", Endpoint: "user/1001"})
	s.put(routing.Profile{ID: "a2", Endpoint: "[leg_timeout=10]user/1001@example.com"})
	require.Equal(t, "a1", s.AgentAt("1001", "example.com").ID)
	s.setState("a2", routing.Paused, "")
	require.Equal(t, "a2", s.AgentAt("1001", "example.com").ID)
	require.Equal(t, "a1", s.AgentAt("1001", "example.org").ID)
	require.Nil(t, s.AgentAt("1002", "example.com"))
}

func TestAnOnDemandAgentTakesOneConversationAndStillStaffsTheQueue(t *testing.T) {
	s := newSite(t)
	s.put(routing.Profile{ID: "a1", OnDemand: true})
	s.setState("a1", routing.Ready, "")
	s.talk("c1", "a1")
	s.end("c1", routing.Completed)
	s.wait(5)
	s.expectAgent("a1", "paused on_demand idle")
	require.True(t, s.Outlook("q", "").Staffed)
}

func TestAShiftsEndLogsAnAgentOutButCutsNoCall(t *testing.T) {
	s := newSite(t)
	s.put(routing.Profile{ID: "a1", Shifts: new(daily("UTC", 8*time.Hour, 9*time.Hour+time.Minute))})
	s.setState("a1", routing.Ready, "")
	s.talk("c1", "a1")
	s.wait(59)
	s.expectAgent("a1", "ready talking c1")
	s.wait(1)
	s.expectAgent("a1", "offline shift_ended talking c1")
	s.setState("a1", routing.Ready, "")
	require.Equal(t, second(86460), s.Agent("a1").ShiftEnd, "overtime runs to the end of the next shift")
}
