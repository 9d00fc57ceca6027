package testswitch_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/esl"
	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
)

const (
	holdToneHz    = 440
	longToneHz    = 659
	goodbyeHz     = 1371
	fallbackHz    = 1000
	returnHz      = 1200
	siteExtension = `
<extension name="own">
  <condition field="destination_number" expression="^7(\d+)$">
    <action application="set" data="holdfast_queue=queue-$1"/>
    <action application="set" data="holdfast_return=returned XML public"/>
    <action application="transfer" data="holdfast"/>
  </condition>
</extension>
<extension name="voicemail">
  <condition field="destination_number" expression="^voicemail$">
    <action application="playback" data="tone_stream://%(1000,0,1000);loops=-1"/>
  </condition>
</extension>
<extension name="returned">
  <condition field="destination_number" expression="^returned$">
    <action application="playback" data="tone_stream://%(1000,0,1200);loops=-1"/>
  </condition>
</extension>`
)

// install starts a switch that runs the printed dialplan, with two scripted nodes.
func install(t *testing.T, site testswitch.Site, plan esl.Dialplan) (telephony.Switch, *nodes) {
	n := listen(t, 2)
	plan.Nodes, plan.Numbers = n.addresses, `^(500\d)$`
	var text strings.Builder
	require.NoError(t, plan.Write(&text))
	return site.Start(testswitch.Options{Dialplan: text.String() + siteExtension}), n
}

func (n *nodes) stop() {
	for _, listener := range n.listeners {
		require.NoError(n.t, listener.Close())
	}
}

func TestFirstContactCarriesWhatTheNodeNeeds(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		s := n.accept().connect()
		for header, want := range map[string]string{
			"Caller-Destination-Number": "5000", "Caller-Context": "public",
			"Caller-Caller-ID-Name": jane.Name, "Caller-Caller-ID-Number": jane.Number,
			"Core-UUID":                s.api("global_getvar core_uuid"),
			"variable_holdfast_tenant": "default", "variable_holdfast_number": "5000",
			"variable_holdfast_tries": "x", "variable_holdfast_owner": "",
			"variable_holdfast_retry": "holdfast-retry XML public", "variable_socket_resume": "true",
			"variable_current_application": "socket",
		} {
			require.Equal(t, want, s.call.Get(header), header)
		}
		require.False(t, telephony.Done(caller.Answered()))
		require.Equal(t, "+OK Deleted: 1\n", s.api("sched_del holdfast-watchdog-<U>"))
		require.Equal(t, telephony.Ending{By: telephony.BySwitch, Status: 404}, testswitch.Ends(t, dial(t, sw, "6000")))
	})
}

func TestNewCallsAreSharedAmongNodes(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		for seen, calls := map[int]bool{}, 0; len(seen) < 2; calls++ {
			require.Less(t, calls, 40)
			dial(t, sw, "5000")
			seen[n.accept().take().node] = true
		}
	})
}

func TestASiteEntersByNamingAQueue(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		dial(t, sw, "742")
		call := n.accept().connect().call
		require.Equal(t, "queue-42", call.Get("variable_holdfast_queue"))
		require.Equal(t, "holdfast", call.Get("Caller-Destination-Number"))
		require.Equal(t, "holdfast", call.Get("variable_holdfast_number"))
		require.Equal(t, "742", call.Get("Caller-RDNIS"))
	})
}

func TestAShedCallGoesToTheNextNodeAtOnce(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		for range 20 {
			caller := dial(t, sw, "5000")
			first := n.accept()
			first.Close()
			closed := time.Now()
			second := n.accept().hold(caller)
			require.NotEqual(t, first.node, second.node)
			require.Less(t, second.arrived.Sub(closed), time.Second)
			require.Equal(t, "xx", second.call.Get("variable_holdfast_tries"))
			caller.Hangup()
		}
	})
}

func TestWhenEveryNodeShedsTheSwitchPausesBetweenTries(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		for range 4 {
			n.accept().Close()
		}
		for range 3 {
			closed := time.Now()
			s := n.accept()
			require.Greater(t, s.arrived.Sub(closed), 300*time.Millisecond)
			s.Close()
		}
		testswitch.HearsTone(t, caller, holdToneHz)
		s := n.accept().hold(caller)
		require.Equal(t, "+OK Deleted: 0\n", s.api("sched_del holdfast-outage-<U>"))
	})
}

func TestAHoldingCallerOutlivesTheNode(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		s := n.accept().hold(caller)
		s.Close()
		next := n.accept().hold(caller)
		require.NotEqual(t, s.node, next.node)
		require.True(t, next.call.Matches("Unique-ID", s.uuid, "Caller-Destination-Number", "holdfast-retry",
			"variable_holdfast_number", "5000", "variable_holdfast_owner", "", "variable_holdfast_tries", "x"))

		// More rounds than the switch allows a call by default. A busy real switch
		// now and then adds one of its own, so expect nothing of each socket.
		for range 75 {
			next.Close()
			next = n.accept().connect()
			next.api("uuid_setvar <U> holdfast_tries")
		}
		require.Equal(t, s.uuid, next.uuid)
		staysUp(t, caller)
	})
}

func TestARingOutlivesTheNode(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		phone, caller := addPhone(t, site, "ann"), dial(t, sw, "5000")
		first := n.accept().hold(caller)
		leg := first.ring(phone.Endpoint())
		agent := testswitch.Rings(t, phone)
		first.Close()

		second := n.accept().hold(caller)
		second.send("filter Unique-ID " + leg)
		second.send("filter Job-UUID " + leg)
		require.Equal(t, "true|_undef_", second.api("eval ${uuid_exists("+leg+")}|${uuid_getvar("+leg+" current_application)}"))
		require.NoError(t, agent.Answer())
		require.Equal(t, "+OK "+leg+"\n", second.job(leg))
		second.await("Event-Name", "CHANNEL_PARK", "Unique-ID", leg)
		require.Equal(t, "park", second.api("uuid_getvar "+leg+" current_application"))
		second.bridge(token, leg)
		testswitch.Talking(t, caller, agent)
	})
}

func TestAConversationOutlivesTheNode(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		s := n.accept().hold(caller)
		agent, _ := s.talk(caller, addPhone(t, site, "ann"))
		s.Close()
		staysUp(t, agent)
		testswitch.Talking(t, caller, agent)
		require.Empty(t, n.sockets)
		agent.Hangup()
		require.Equal(t, telephony.BySwitch, testswitch.Ends(t, caller).By)
	})
}

func TestTheWatchdogMovesACallOffASilentNode(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		silent := n.accept()
		second := n.accept().hold(caller)
		require.NotEqual(t, silent.node, second.node)
		// The switch counts whole seconds, and looks at its timers twice a second.
		require.WithinRange(t, second.arrived, silent.arrived.Add(1900*time.Millisecond), silent.arrived.Add(3900*time.Millisecond))

		silent.Close()
		second.await("Event-Name", "CHANNEL_EXECUTE_COMPLETE", "Application", "socket")
		require.Equal(t, second.uuid, n.accept().hold(caller).uuid)
	})
}

func TestTheWatchdogIsPatientUnlessRepairSentTheCallerBack(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		frozen := n.accept().hold(caller)
		frozen.api("eval ${uuid_setvar_multi(<U> holdfast_state=s;holdfast_owner=repair)}${uuid_transfer(<U> holdfast-retry XML public)}")
		silent, slow := n.accept(), n.accept()
		require.WithinRange(t, slow.arrived, silent.arrived.Add(1900*time.Millisecond), silent.arrived.Add(3900*time.Millisecond))
		waitsFor(t, n, slow)

		slow.hold(caller).Close()
		waitsFor(t, n, n.accept())
	})
}

func TestTheWatchdogIsPatientWithANewCallerOnlyOnceTheyHearTheTone(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		for range 4 {
			n.accept() // Each is silent, and the next comes within its patience.
		}
		testswitch.Answered(t, caller)
		waitsFor(t, n, n.accept())
	})
}

func TestNoWatchdogFollowsACallerWhomTheSiteTakesFromTheTone(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		s := n.accept().connect()
		n.stop()
		s.Close()
		testswitch.HearsTone(t, caller, longToneHz)
		testswitch.Ask(t, sw, "uuid_transfer "+s.uuid+" voicemail XML public")
		testswitch.HearsTone(t, caller, fallbackHz)
		require.Equal(t, "+OK Deleted: 0\n", testswitch.Ask(t, sw, "sched_del holdfast-watchdog-"+s.uuid))
	})
}

// waitsFor expects a socket's watchdog to be running still, after the usual one would have fired.
func waitsFor(t *testing.T, n *nodes, s *socket) {
	t.Helper()
	select {
	case <-n.sockets:
		t.Fatal("the switch tried another node")
	case <-time.After(4 * time.Second):
	}
	require.Equal(t, "+OK Deleted: 1\n", s.connect().api("sched_del holdfast-watchdog-<U>"))
}

// A balancer with no node behind it accepts each socket and closes it.
func TestTriesSlowDownAsAnOutageGoesOn(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		s := n.accept()
		for tries := 1; ; tries++ {
			require.LessOrEqual(t, tries, 14, "four at once, and ten after a short tone")
			last := s.arrived
			s.Close()
			if s = n.accept(); s.arrived.Sub(last) > 4*time.Second {
				require.Greater(t, tries, 7, "a busy switch may count some twice")
				break
			}
		}
		s.hold(caller)
	})
}

func TestASupersededSocketClosingDuringTheToneStrandsNobody(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		superseded := n.accept().take()
		superseded.api("uuid_transfer <U> holdfast-retry XML public")
		for range 4 {
			n.accept().Close()
		}
		testswitch.HearsTone(t, caller, holdToneHz)
		superseded.Close()
		n.accept().hold(caller)
	})
}

func TestALongOutageEndsInTheFallback(t *testing.T) {
	for name, c := range map[string]struct {
		number, fallback string
		hz               int
	}{
		"a tone and a hang-up":  {"5000", "", goodbyeHz},
		"the given extension":   {"5000", "voicemail XML public", fallbackHz},
		"the site's own return": {"742", "voicemail", returnHz},
	} {
		t.Run(name, func(t *testing.T) {
			parallel(t, func(t *testing.T, site testswitch.Site) {
				sw, n := install(t, site, esl.Dialplan{Fallback: c.fallback, OutageLimit: 2 * time.Second})
				n.stop()
				caller, dialled := dial(t, sw, c.number), time.Now()
				testswitch.Answered(t, caller)
				testswitch.HearsTone(t, caller, holdToneHz)
				testswitch.HearsTone(t, caller, c.hz)
				require.Greater(t, time.Since(dialled), time.Second)
				if c.fallback == "" {
					require.Equal(t, telephony.BySwitch, testswitch.Ends(t, caller).By)
				}
			})
		})
	}
}

func TestAnAgentsBlindTransferBringsTheCallerBack(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{})
		caller := dial(t, sw, "5000")
		first := n.accept().hold(caller)
		agent, leg := first.talk(caller, addPhone(t, site, "ann"))
		require.NoError(t, agent.Transfer("5001"))
		second := n.accept().hold(caller)
		require.True(t, second.call.Matches("Unique-ID", first.uuid, "Caller-Destination-Number", "5001", "variable_holdfast_number", "5001"))
		require.Equal(t, leg, second.call.Get("variable_bridge_uuid"))
		require.Equal(t, "NORMAL_CLEARING", first.await("Event-Name", "CHANNEL_HANGUP", "Unique-ID", leg).Get("Hangup-Cause"))
		require.Equal(t, telephony.BySwitch, testswitch.Ends(t, agent).By)
	})
}

// The outage timer fires while the caller is going round the dialplan. A timer
// that transferred them would be overruled for about one caller in 200.
func TestNoCallerMissesTheFallback(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		sw, n := install(t, site, esl.Dialplan{Fallback: "voicemail", OutageLimit: time.Second})
		n.stop()
		var callers []telephony.Leg
		for range 100 {
			callers = append(callers, dial(t, sw, "5000"))
		}
		for _, caller := range callers {
			testswitch.HearsTone(t, caller, fallbackHz)
			caller.Hangup()
		}
	})
}
