package scenario

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/telephony"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// pipHz is what an agent hears while the other party is held or being rung.
const pipHz = 350

const conversationConfig = `
site:
  callback: {allow: '1555\d+', dial: "@DIAL", caller_id: "15559999", attempts: 2, retry_delay: 500ms}
queues:
  - {name: front, skills: {front: 1}, music: "@MUSIC", retry_delay: 100ms, keys: {1: {callback: true}}, record: "front/{uuid}.wav"}
  - {name: back, skills: {back: 1}, music: "@MUSIC", retry_delay: 100ms, priority: 1m}
  - {name: slow, skills: {front: 1}, music: "@MUSIC", wrap_up: 1m, wrap_up_codes: [sold]}
numbers:
  - {number: 5000, queue: front}
  - {number: 5001, queue: back}
  - {number: 5002, queue: slow}
  - {number: 5009, action: standby}
`

// directExtensions mark a call to voicemail as an agent's.
const directExtensions = `
<extension name="tracked"><condition field="destination_number" expression="^track-(.+)$">
  <action application="set" data="holdfast_track=$1"/>
  <action application="transfer" data="9000 XML public"/>
</condition></extension>`

// An office is a centre on one machine whose worker reaches the switch. Its agents'
// phones are in the directory: a takes the front queue, b the back one, and s neither.
type office struct {
	*centre
	a, b, s agent
}

func inOffice(t *testing.T, scenario func(*office)) {
	each(t, func(c *centre) {
		o, users := &office{centre: c}, map[string][]string{}
		for id, a := range map[string]*agent{"a": &o.a, "b": &o.b, "s": &o.s} {
			phone, err := c.site.AddPhone(id)
			require.NoError(c, err)
			*a, users[id] = agent{phone, id}, []string{phone.Endpoint()}
		}
		c.config = strings.NewReplacer(
			"@MUSIC", c.site.Sound(musicHz, time.Second),
			"@DIAL", strings.Replace(o.a.Endpoint(), "/a@", "/{number}@", 1),
		).Replace(conversationConfig)
		c.saveConfig(c.config)
		c.startSwitch(testswitch.Options{Users: users, Dialplan: testcluster.Dialplan(c, `^500\d$`, []string{c.hub.ESL}) + directExtensions})
		c.hub.WithSwitches(c.sw).Start()
		c.logs(c.hub, "watching for direct calls")
		c.logs(c.hub, "recorded the switches' runs")
		c.ready(c.hireAt(o.a, "user/a", routing.Skills{"front": 1}))
		c.ready(c.hireAt(o.b, "user/b", routing.Skills{"back": 1}))
		c.hireAt(o.s, "user/s", nil)
		scenario(o)
	})
}

// A talk is a caller, and the leg of the agent who answered them.
type talk struct {
	caller
	agent telephony.Leg
	key   string
}

func (o *office) talk(a agent, number string) talk {
	o.Helper()
	from := o.dial(number)
	leg := o.takes(a, from)
	return talk{from, leg, o.contactIs(from, routing.Talking).Key}
}

// asked checks that a command was accepted.
func (o *office) asked(_ api.Contact, err error) {
	o.Helper()
	require.NoError(o, err)
}

// did checks that a command was carried out.
func (o *office) did(ct api.Contact, err error) api.Contact {
	o.Helper()
	require.NoError(o, err)
	require.False(o, ct.Pending)
	return ct
}

func (o *office) putOnHold(t talk) {
	o.Helper()
	require.True(o, o.did(o.hub.API.Hold(o.Context(), t.key, true)).Held)
	testswitch.HearsTone(o, t, musicHz)
}

func (o *office) retrieve(t talk) {
	o.Helper()
	require.False(o, o.did(o.hub.API.Hold(o.Context(), t.key, false)).Held)
	testswitch.Talking(o, t.Leg, t.agent)
}

// finish hangs up one leg, which must take the other with it.
func (o *office) finish(leaving, other telephony.Leg) {
	o.Helper()
	leaving.Hangup()
	testswitch.Ends(o, other)
}

func (o *office) setState(a agent, state routing.State) {
	o.Helper()
	_, err := o.hub.API.SetState(o.Context(), a.id, state, "")
	require.NoError(o, err)
}

func TestACallerIsHeldAndRetrieved(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5000")
		o.putOnHold(call)
		testswitch.HearsTone(o, call.agent, pipHz)
		for range 10 { // As fast as the API allows.
			o.did(o.hub.API.Hold(o.Context(), call.key, false))
			o.did(o.hub.API.Hold(o.Context(), call.key, true))
		}
		o.retrieve(call)
		o.finish(call.agent, call)

		call = o.talk(o.a, "5000")
		o.putOnHold(call)
		o.retrieve(call)
		o.finish(call, call.agent)

		call = o.talk(o.a, "5000")
		o.putOnHold(call)
		o.finish(call, call.agent)
		o.settles(o.a)
	})
}

func TestAHoldOutlastsTheProcess(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5000")
		o.putOnHold(call)
		o.hub.Kill()
		testswitch.HearsTone(o, call.agent, pipHz)
		testswitch.HearsTone(o, call, musicHz)
		o.hub.Start()
		o.retrieve(call)
		o.hub.Kill()
		o.finish(call.agent, call)
		o.hub.Start()
		o.settles(o.a)
	})
}

func TestAHoldThatTheStoreHasLostIsFoundAgain(t *testing.T) {
	inOffice(t, func(o *office) {
		call, backup := o.talk(o.a, "5000"), o.TempDir()
		o.hub.Kill()
		require.NoError(o, os.CopyFS(backup, os.DirFS(o.hub.Dir)))
		o.hub.Start()
		o.putOnHold(call)
		o.hub.Kill()
		o.hub.Dir = backup
		o.hub.Start()
		o.contactWhere(call.caller, func(ct api.Contact) bool { return ct.Held })
		o.retrieve(call)
		o.finish(call.agent, call)
		o.settles(o.a)
	})
}

func TestAHeldCallerWhoseAgentGoesKeepsTheirRank(t *testing.T) {
	for name, goes := range map[string]func(*office, talk){
		"by hanging up": func(_ *office, call talk) { call.agent.Hangup() },
		"by a release": func(o *office, _ talk) {
			_, err := o.hub.API.Release(o.Context(), o.b.id)
			require.NoError(o, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inOffice(t, func(o *office) {
				call, younger := o.talk(o.b, "5001"), o.hold("5001")
				rank := func() time.Time {
					ct := o.contactIs(call.caller, routing.Waiting, routing.Talking)
					return ct.JoinedAt.Add(-time.Duration(ct.PrioritySeconds * float64(time.Second)))
				}
				was := rank()
				o.putOnHold(call)
				o.setState(o.b, routing.Paused)
				goes(o, call)
				testswitch.Ends(o, call.agent)
				o.contactIs(call.caller, routing.Waiting)
				require.WithinDuration(o, was, rank(), time.Second)
				younger.Hangup()
				o.finish(o.takes(o.ready(o.b), call.caller), call)
				o.settles(o.b)
			})
		})
	}
}

func TestACrashOfTheSwitchFreesTheAgentsOfHeldAndDirectCalls(t *testing.T) {
	inOffice(t, func(o *office) {
		o.putOnHold(o.talk(o.a, "5000"))
		o.callsOut(o.b, "9000")
		o.agentIs(o.b, routing.Ready, routing.OnCall)
		o.sw.Kill()
		o.settles(o.a, o.b)
	})
}

func TestAClosedInboundSocketIsNoCrashWhileANodeHasACallThere(t *testing.T) {
	each(t, func(c *centre) {
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		address, password := c.sw.ESL()
		inbound := testserver.StartProxy(c, address)
		c.hub.With("--switch", "esl://:"+password+"@"+inbound.Addr).Start()
		a, held := c.staff("a"), c.dial("5000")
		c.takes(a, held)
		_, err := c.hub.API.Hold(c.Context(), c.contactIs(held, routing.Talking).Key, true)
		require.NoError(c, err)
		c.hold("5000")

		inbound.Cut()
		c.logs(c.hub, "connection refused")
		time.Sleep(time.Second) // Several looks at the held call.
		c.contactIs(held, routing.Talking)
		require.Empty(c, a.Incoming())
	})
}

func TestWithoutTheSwitchACommandIsRefusedAndTheCallGoesOn(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		a, from := c.staff("a"), c.dial("5000")
		leg := c.takes(a, from)
		_, err := c.hub.API.Hold(c.Context(), c.contactIs(from, routing.Talking).Key, true)
		require.Error(c, err)
		testswitch.Talking(c, leg, from.Leg)
		leg.Hangup()
		c.settles(a)
	})
}
