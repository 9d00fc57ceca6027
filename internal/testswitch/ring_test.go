package testswitch_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
)

func encode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func TestAFailedRingNamesItsCause(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b, phone := newBench(t, site, testswitch.Options{}), addPhone(t, site, "ann")
		for status, cause := range map[int]string{
			403: "CALL_REJECTED", 404: "UNALLOCATED_NUMBER", 408: "RECOVERY_ON_TIMER_EXPIRE", 480: "NO_USER_RESPONSE",
			486: "USER_BUSY", 488: "INCOMPATIBLE_DESTINATION", 500: "NORMAL_TEMPORARY_FAILURE", 502: "NETWORK_OUT_OF_ORDER",
			600: "USER_BUSY", 603: "CALL_REJECTED", 604: "NO_ROUTE_DESTINATION",
		} {
			leg := b.ring(phone.Endpoint())
			require.NoError(t, testswitch.Rings(t, phone).Reject(status))
			require.Equal(t, "-ERR "+cause+"\n", b.job(leg))
			b.await("Event-Name", "CHANNEL_HANGUP", "Unique-ID", leg, "Hangup-Cause", cause)
		}
		phone.Unplug(true)
		for endpoint, cause := range map[string]string{
			phone.Endpoint(): "NO_USER_RESPONSE", "user/nobody": "SUBSCRIBER_ABSENT",
			"sofia/gateway/none/1": "INVALID_GATEWAY", "sofia/none/1@127.0.0.1": "INVALID_PROFILE", "none/1": "CHAN_NOT_IMPLEMENTED",
		} {
			require.Equal(t, "-ERR "+cause+"\n", b.job(b.ring(endpoint)), endpoint)
		}
	})
}

func TestAHangUpSaysWhoseDoingItWas(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b, phone := newBench(t, site, testswitch.Options{}), addPhone(t, site, "ann")
		b.send("event plain CHANNEL_HANGUP_COMPLETE")
		type ending struct {
			cause, status, disposition string
			replied, rang              bool
		}
		read := func(name, leg string) ending {
			e := b.await("Event-Name", name, "Unique-ID", leg)
			return ending{
				e.Get("Hangup-Cause"), e.Get("variable_sip_term_status"), e.Get("variable_sip_hangup_disposition"),
				e.Get("variable_sip_reply_host") != "", e.Get("Caller-Channel-Progress-Time") != "0",
			}
		}
		leg := b.ring("sofia/internal/nobody@" + testserver.FreeAddr(t))
		assert.Equal(t, ending{"NORMAL_TEMPORARY_FAILURE", "503", "recv_refuse", false, false}, read("CHANNEL_HANGUP", leg))

		leg = b.ring(phone.Endpoint())
		require.NoError(t, testswitch.Rings(t, phone).Reject(503))
		assert.Equal(t, ending{"NORMAL_TEMPORARY_FAILURE", "503", "recv_refuse", true, true}, read("CHANNEL_HANGUP", leg))

		leg = b.ring(phone.Endpoint(), "originate_timeout=2")
		testswitch.Rings(t, phone)
		assert.Equal(t, ending{"NO_ANSWER", "", "", true, true}, read("CHANNEL_HANGUP", leg))

		agent, leg := b.pickUp(phone)
		agent.Hangup()
		assert.Equal(t, "200", read("CHANNEL_HANGUP", leg).status)

		_, leg = b.talk(b.caller, phone)
		b.caller.Hangup()
		assert.Empty(t, read("CHANNEL_HANGUP", leg).status)
		assert.Equal(t, "send_bye", read("CHANNEL_HANGUP_COMPLETE", leg).disposition)
	})
}

func TestEarlyMediaIsNotAnAnswer(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b, phone := newBench(t, site, testswitch.Options{}), addPhone(t, site, "ann")
		leg := b.ring(phone.Endpoint(), "originate_timeout=2")
		agent := testswitch.Rings(t, phone)
		require.NoError(t, agent.EarlyMedia())
		require.Equal(t, "-ERR NO_ANSWER\n", b.job(leg))
		require.Equal(t, telephony.BySwitch, testswitch.Ends(t, agent).By)
		require.ErrorIs(t, agent.Answer(), telephony.ErrState)

		leg = b.ring(phone.Endpoint(), "ignore_early_media=false")
		require.NoError(t, testswitch.Rings(t, phone).EarlyMedia())
		require.Equal(t, "+OK "+leg+"\n", b.job(leg))
	})
}

func TestAPhoneRingsOnAfterTheCallerHangsUp(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b, phone := newBench(t, site, testswitch.Options{}), addPhone(t, site, "ann")
		leg := b.ring(phone.Endpoint())
		agent := testswitch.Rings(t, phone)
		b.caller.Hangup()
		b.await("Event-Name", "CHANNEL_HANGUP", "Unique-ID", b.uuid)
		staysUp(t, agent)
		b.api("hupall ORIGINATOR_CANCEL holdfast_offer " + leg)
		require.Equal(t, "-ERR ORIGINATOR_CANCEL\n", b.job(leg))
		testswitch.Ends(t, agent)
	})
}

func TestALiveUUIDCannotRingTwice(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b, phone := newBench(t, site, testswitch.Options{}), addPhone(t, site, "ann")
		leg := b.ring(phone.Endpoint())
		agent := testswitch.Rings(t, phone)
		b.originate(leg, phone.Endpoint())
		require.Equal(t, "-ERR DESTINATION_OUT_OF_ORDER\n", b.job(leg))
		staysUp(t, agent)
		require.Empty(t, phone.Incoming())
	})
}

func TestAUsersPhonesRingTogetherOnlyWithoutAChosenUUID(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		desk, mobile := addPhone(t, site, "desk"), addPhone(t, site, "mobile")
		b := newBench(t, site, testswitch.Options{Users: map[string][]string{"ann": {desk.Endpoint(), mobile.Endpoint()}}})
		b.ring("user/ann")
		staysUp(t, testswitch.Rings(t, desk))
		require.Empty(t, mobile.Incoming())

		b.send("filter variable_holdfast_offer together")
		b.api("bgapi originate {holdfast_offer=together}user/ann &park()")
		loser, winner := testswitch.Rings(t, desk), testswitch.Rings(t, mobile)
		require.NoError(t, winner.Answer())
		b.await("Event-Name", "CHANNEL_HANGUP", "Hangup-Cause", "LOSE_RACE")
		testswitch.Ends(t, loser)
		b.bridge(token, b.await("Event-Name", "CHANNEL_PARK", "variable_holdfast_offer", "together").Get("Unique-ID"))
		testswitch.Talking(t, b.caller, winner)
	})
}

func TestThePhoneShowsAnEncodedNameUnlessItHasDoubleQuotes(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b, phone := newBench(t, site, testswitch.Options{}), addPhone(t, site, "ann")
		ringAs := func(name string) string {
			return b.ring(phone.Endpoint(), "origination_caller_id_name="+encode(name), "origination_caller_id_number="+encode("+1 555"))
		}
		for name, shown := range map[string]string{
			"张三 José, O'Neil}": "张三 José, O'Neil}", "${echo(x)} 50%41": "${echo(x)} 50%41", `a\\b`: `a\b`, `a\"b`: "b",
		} {
			ringAs(name)
			require.Equal(t, telephony.Party{Number: "+1 555", Name: shown}, testswitch.Rings(t, phone).Caller())
		}
		require.Equal(t, "-ERR DESTINATION_OUT_OF_ORDER\n", b.job(ringAs(`Jo \"X\" Doe`)))
	})
}

func TestParkTimeoutFreesAnOrphanAndSparesAConversation(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b, phone := newBench(t, site, testswitch.Options{}), addPhone(t, site, "ann")
		agent, leg := b.pickUp(phone, "park_timeout=2")
		b.bridge(token, leg)
		orphan, _ := b.pickUp(phone, "park_timeout=3")
		require.Equal(t, telephony.BySwitch, testswitch.Ends(t, orphan).By)
		testswitch.Talking(t, b.caller, agent)
	})
}

func TestOnlyTheOwnersFencedBridgeTakesEffect(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		agent, leg := b.pickUp(addPhone(t, site, "ann"))
		require.Equal(t, "-ERR Invalid uuid\n-ERR No such channel!\n", b.bridge("node-b", leg))
		require.Equal(t, "+OK "+leg+"\n+OK\n", b.bridge(token, leg))
		b.await("Event-Name", "CHANNEL_EXECUTE_COMPLETE", "Application", "socket")
		b.await("Event-Name", "CHANNEL_BRIDGE", "Unique-ID", b.uuid)
		testswitch.Talking(t, b.caller, agent)
		b.caller.Hangup()
		require.Equal(t, telephony.BySwitch, testswitch.Ends(t, agent).By)
	})
}

func TestCarelessCommandsCutAConversation(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b, phone := newBench(t, site, testswitch.Options{}), addPhone(t, site, "ann")
		first, _ := b.talk(b.caller, phone)
		second, _ := b.talk(b.caller, phone)
		testswitch.Ends(t, first)

		b.api("uuid_transfer <U> 5000")
		testswitch.Ends(t, second)
		b.socket = b.nodes.accept().take()

		stillRinging := b.ring(phone.Endpoint())
		testswitch.Rings(t, phone)
		require.Equal(t, "+OK "+stillRinging+"\n", b.api("uuid_bridge <U> "+stillRinging))
		require.Equal(t, telephony.BySwitch, testswitch.Ends(t, b.caller).By)

		// On the real switch a race decides whether the caller is dropped too, or goes round.
		b.redial()
		third, _ := b.talk(b.caller, phone)
		b.api("uuid_setvar <U> socket_resume true")
		b.Close()
		testswitch.Ends(t, third)
	})
}

func TestWithoutHangupAfterBridgeTheCallerGoesRoundAgain(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		b.api("uuid_setvar <U> hangup_after_bridge false")
		agent, _ := b.talk(b.caller, addPhone(t, site, "ann"))
		agent.Hangup()
		require.Equal(t, b.uuid, b.nodes.accept().connect().uuid)
	})
}

func TestOnePhoneServesTwoSwitches(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		one, other := newBench(t, site, testswitch.Options{}), newBench(t, site, testswitch.Options{})
		phone := addPhone(t, site, "ann")
		lost, _ := one.talk(one.caller, phone)
		agent, _ := other.talk(other.caller, phone)
		one.sw.Kill()
		require.Equal(t, telephony.Lost, testswitch.Ends(t, lost).By)
		testswitch.Talking(t, other.caller, agent)
	})
}

func TestThePlainBgapiCommandDelaysReconnectionUntilTheRingEnds(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b, phone := newBench(t, site, testswitch.Options{}), addPhone(t, site, "ann")
		b.send("bgapi originate " + phone.Endpoint() + " &park()")
		agent := testswitch.Rings(t, phone)
		b.Close()
		staysUp(t, agent)
		require.Empty(t, b.nodes.sockets)
		agent.Hangup()
		require.Equal(t, b.uuid, b.nodes.accept().connect().uuid)
	})
}
