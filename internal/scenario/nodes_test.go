package scenario

import (
	"errors"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// everyPhase is a caller in each phase, and the agents' legs.
type everyPhase struct {
	talker, ringer, older, younger, chooser caller
	talking, rung                           agent
	talk, ring                              telephony.Leg
}

func (c *centre) callersInEveryPhase() (p everyPhase) {
	p.talking = c.staff("talking")
	p.talker = c.dial("5000")
	p.talk = c.takes(p.talking, p.talker)
	c.contactIs(p.talker, routing.Talking)
	p.rung = c.staff("rung")
	p.ringer = c.hold("5000")
	p.ring = c.rings(p.rung, p.ringer)
	p.older, p.younger = c.hold("5002"), c.hold("5000")
	p.chooser = c.dial("5001")
	c.contactIs(p.chooser, routing.InMenu)
	return p
}

// channelOf returns the UUID of a caller's channel, once they are in the phase.
func (c *centre) channelOf(from caller, phase routing.Phase) string {
	c.Helper()
	_, channel, _ := strings.Cut(c.contactIs(from, phase).Key, ":")
	return channel
}

// nobodyNoticed finishes every call, and expects each caller in their turn.
func (c *centre) nobodyNoticed(p everyPhase) {
	c.Helper()
	testswitch.Talking(c, p.ring, p.ringer.Leg)
	channel := c.channelOf(p.ringer, routing.Talking)
	require.Equal(c, "+OK Deleted: 0\n", testswitch.Ask(c, c.sw, "sched_del holdfast-watchdog-"+channel), "the dialplan's watchdog would cut the conversation")
	testswitch.HearsTone(c, p.chooser, promptHz)
	require.NoError(c, p.chooser.Press('2'))
	c.contactIs(p.chooser, routing.Waiting)
	testswitch.HearsTone(c, p.older, musicHz)
	testswitch.Talking(c, p.ring, p.ringer.Leg)
	testswitch.Talking(c, p.talk, p.talker.Leg)

	p.talker.Hangup()
	for _, from := range []caller{p.older, p.younger, p.chooser} {
		c.takes(p.talking, from).Hangup()
	}
	testswitch.Talking(c, p.ring, p.ringer.Leg)
	p.ring.Hangup()
	c.settles(p.talking, p.rung)
}

// The built-in music never ends, so no event wakes the call.
func TestTheWatchdogDoesNotMoveACallerWhoHolds(t *testing.T) {
	each(t, func(c *centre) {
		c.saveConfig("queues: [{name: refunds}]\nnumbers: [{number: 5000, queue: refunds}]")
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		c.hub.Start()
		channel := c.channelOf(c.dial("5000"), routing.Waiting)
		<-time.After(4 * time.Second) // It would fire by now.
		require.Equal(c, "5000", testswitch.Ask(c, c.sw, "uuid_getvar "+channel+" destination_number"))
	})
}

func TestOneMachineIsKilledAndRestartedAndNobodyNotices(t *testing.T) {
	each(t, func(c *centre) {
		c.startSwitch(testswitch.Options{Password: "p@ss:w/rd%, #?"}, c.hub.ESL)
		c.hub.WithSwitches(c.sw).Start()
		p, quitter := c.callersInEveryPhase(), c.hold("5000")

		c.hub.Kill()
		testswitch.HearsTone(c, p.older, builtInHz)
		quitter.Hangup()
		require.NoError(c, p.ring.Answer())
		c.hub.Start()
		c.nobodyNoticed(p)
		require.NotContains(c, c.hub.Log(), "p@ss")
	})
}

func TestACallerWhoHangsUpDuringATakeoverLeavesNoPhoneRinging(t *testing.T) {
	each(t, func(c *centre) {
		way := testserver.StartProxy(c, c.hub.ESL)
		c.startSwitch(testswitch.Options{}, way.Addr)
		c.hub.Start()
		a, from := c.staff("a"), c.dial("5000")
		ring := c.rings(a, from)
		channel := c.channelOf(from, routing.Ringing)
		awaitOwner := func(owned bool) {
			testserver.Until(c, "the call changes hands", func() error {
				if owner := testswitch.Ask(c, c.sw, "uuid_getvar "+channel+" holdfast_owner"); (owner != "_undef_") != owned {
					return errors.New("its owner is " + owner)
				}
				return nil
			})
		}

		c.hub.Kill()
		awaitOwner(false)
		way.Slow(200 * time.Millisecond) // Room for a hang-up between the claim and the next command.
		c.hub.Start()
		awaitOwner(true)
		from.Hangup()
		c.agentIs(a, routing.Ready, routing.Idle)
		select {
		case <-ring.Ended():
		case <-time.After(5 * time.Second): // Well before the ring's own timeout.
			c.Fatal("the agent is free while their phone rings")
		}
	})
}

func TestOneMachineStopsOnSIGTERMAndHandsItsCallersBack(t *testing.T) {
	each(t, func(c *centre) {
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		c.hub.WithSwitches(c.sw).Start()
		p := c.callersInEveryPhase()

		c.hub.Terminate()
		require.Zero(c, c.hub.Wait())
		c.hub.Start()
		require.NoError(c, p.ring.Answer())
		c.nobodyNoticed(p)
	})
}

func TestWithoutASwitchToAskAnUnconfirmedAgentIsPaused(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		a, from := c.staff("a"), c.dial("5000")
		talk := c.takes(a, from)
		c.contactIs(from, routing.Talking)
		waiting, quitter := c.hold("5000"), c.hold("5002")
		c.hub.Kill()
		quitter.Hangup()
		c.hub.Start()

		// This agent is offered the caller who has gone, and is not blamed for it.
		spare := c.ready(c.hire("spare", routing.Skills{"orders": 1}))
		require.Equal(c, "call_unconfirmed", c.agentIs(a, routing.Paused, routing.Idle).Reason)
		testswitch.Talking(c, talk, from.Leg)
		talk.Hangup()
		c.takes(c.ready(a), waiting).Hangup()
		c.settles(a, spare)
	})
}

func TestALongOutageEndsInTheFallback(t *testing.T) {
	each(t, func(c *centre) {
		plan := testcluster.Dialplan(c, `^500\d$`, []string{c.hub.ESL}, "--outage-limit", "2s", "--fallback", "9000 XML public")
		c.startSwitch(testswitch.Options{Dialplan: plan})
		c.hub.WithSwitches(c.sw).Start()
		from := c.hold("5000")
		c.hub.Kill()
		testswitch.HearsTone(c, from, builtInHz)
		testswitch.HearsTone(c, from, voicemailHz)

		c.hub.Start()
		c.settles(c.staff("a"))
		testswitch.HearsTone(c, from, voicemailHz)
	})
}

func TestACrashedSwitchLosesItsCallsAndFreesItsAgentsWhileAnotherCarriesOn(t *testing.T) {
	each(t, func(c *centre) {
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		other := c.sw
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		doomed := c.sw
		c.hub.WithSwitches(doomed, other).Start()
		c.hub.AwaitMetric("holdfast_switch_up", 2)
		p := c.callersInEveryPhase()
		c.sw = other
		survivors := []caller{c.hold("5000"), c.hold("5000")}

		doomed.Kill()
		for _, a := range []agent{p.talking, p.rung} {
			ring := testswitch.Rings(c, a)
			from := survivors[0]
			if ring.Caller().Number != from.number {
				from = survivors[1]
			}
			defer c.answer(ring, from).Hangup()
		}
		c.hub.AwaitMetric(`holdfast_queue_waiting`, 0)
	})
}

func TestAnUnreachableSwitchFreesNobodyUntilASupervisorSaysSo(t *testing.T) {
	each(t, func(c *centre) {
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		address, password := c.sw.ESL()
		inbound := testserver.StartProxy(c, address)
		c.hub.With("--switch", "esl://:"+password+"@"+inbound.Addr).Start()
		a, from := c.staff("a"), c.dial("5000")
		c.takes(a, from)
		c.contactIs(from, routing.Talking)

		inbound.Cut()
		c.hub.Kill()
		c.hub.Start()
		from.Hangup()
		c.hub.AwaitMetric("holdfast_contacts_unconfirmed", 1)
		require.Zero(c, c.hub.Metric("holdfast_switch_up"))
		c.agentIs(a, routing.Ready, routing.OnCall)

		switches, err := c.hub.API.Switches(c.Context())
		require.NoError(c, err)
		_, err = c.hub.API.LoseSwitch(c.Context(), switches[0].ID)
		require.NoError(c, err)
		c.settles(a)
	})
}

func TestCallersOfASwitchAndANodeThatDiedTogetherBookNobody(t *testing.T) {
	each(t, func(c *centre) {
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		healthy := c.sw
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		c.hub.WithSwitches(healthy, c.sw).Start()
		talker, from := c.staff("talker"), c.dial("5000")
		c.takes(talker, from)
		c.hold("5000")
		c.hold("5000")
		c.logs(c.hub, c.contactIs(from, routing.Talking).Switch+`"]`)

		c.hub.Kill()
		c.sw.Kill()
		c.hub.Start()
		dead := c.sw
		c.sw = healthy
		a := c.staff("a")
		c.takes(a, c.hold("5000")).Hangup()

		// Once it is back, even a process that never met it knows that those calls are gone.
		c.hub.Kill()
		require.NoError(c, dead.Start())
		c.hub.Start()
		c.settles(a, talker)
	})
}

func TestAWrongSwitchPasswordLeavesNobodyStuck(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		a, from := c.staff("a"), c.dial("5000")
		c.takes(a, from)
		c.contactIs(from, routing.Talking)
		address, _ := c.sw.ESL()
		c.hub.Kill()
		c.hub.With("--switch", "esl://:wrong@"+address).Start()
		c.logs(c.hub, "refused the password")
		c.agentIs(a, routing.Paused, routing.Idle)
	})
}

func TestADialplanThatTakesEveryNumberStillBringsCallersBack(t *testing.T) {
	each(t, func(c *centre) {
		c.startSwitch(testswitch.Options{Dialplan: testcluster.Dialplan(c, `.`, []string{c.hub.ESL})})
		c.hub.Start()
		from := c.hold("5000")
		c.hub.Kill()
		c.hub.Start()
		c.takes(c.staff("a"), from)
	})
}

func TestANodeAtItsLimitPassesNewCallsOn(t *testing.T) {
	each(t, func(c *centre) {
		full := testcluster.New(c, "full", "--max-calls", "1")
		full.WithConfig(c.config)
		c.startSwitch(testswitch.Options{}, full.ESL, c.hub.ESL)
		full.Start()
		testswitch.HearsTone(c, c.dial("5000"), musicHz)
		c.hub.Start()
		for held := 1.0; full.Metric(`holdfast_calls_refused_total{reason="limit"}`) < 2; held++ {
			require.Less(c, held, 40.0, "the full node is never tried first")
			c.hold("5000")
		}
		require.Equal(c, 1.0, full.Metric("holdfast_calls"))
	})
}

func TestABrokenPeerCostsOnlyItsOwnConnection(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		from := c.hold("5000")
		for _, text := range []string{
			"Content-Length: -1\n\n", "Content-Length: 99999999999\n\n", strings.Repeat("x", 2<<20), "GET / HTTP/1.1\r\n\r\n",
			"Content-Type: command/reply\nUnique-ID: a%0A%0Aapi%20shutdown\n\n", "",
		} {
			require.Equal(c, "connect\r\n\r\n", exchange(c, c.hub.ESL, text), "%.30q", text)
		}
		c.takes(c.staff("a"), from)
	})
}

func TestThePortTakesOnlyAllowedAddresses(t *testing.T) {
	t.Parallel()
	h := testcluster.New(t, "holdfast", "--esl-allow", "127.0.0.2,127.1.0.0/16")
	h.Start()
	require.Empty(t, exchange(t, h.ESL, ""))
	require.Equal(t, 1.0, h.Metric(`holdfast_calls_refused_total{reason="address"}`))
}

// exchange reads a node's greeting, sends text, and returns all that the node said before it closed the socket.
func exchange(t testing.TB, address, text string) string {
	socket, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer func() { require.NoError(t, socket.Close()) }()
	require.NoError(t, socket.SetDeadline(time.Now().Add(testswitch.Patience)))
	var said []byte
	for buffer := make([]byte, 4096); ; text = "" {
		n, err := socket.Read(buffer)
		if said = append(said, buffer[:n]...); err != nil {
			require.NotErrorIs(t, err, os.ErrDeadlineExceeded)
			return string(said)
		}
		_, _ = socket.Write([]byte(text)) // The node may close it midway.
	}
}
