package scenario

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/internal/config"
	"holdfast/internal/telephony"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// onRules runs a scenario on one machine that starts with no useful configuration,
// and has the switch's inbound socket. Sounds must be installed before start is called.
func onRules(t *testing.T, scenario func(c *centre, start func(yaml string))) {
	each(t, func(c *centre) {
		music := c.site.Sound(musicHz, time.Second)
		scenario(c, func(yaml string) {
			c.saveConfig(strings.ReplaceAll(yaml, "@MUSIC", music))
			c.startSwitch(testswitch.Options{Dialplan: testcluster.Dialplan(c, `^500\d$`, []string{c.hub.ESL}) + entrances}, c.hub.ESL)
			c.hub.WithSwitches(c.sw).Start()
		})
	})
}

// entrances are ways in that set variables for one call.
const entrances = `
<extension name="spanish"><condition field="destination_number" expression="^7100$">
  <action application="set" data="holdfast_queue=q"/>
  <action application="set" data="holdfast_skills=spanish=2"/>
  <action application="set" data="holdfast_priority=60"/>
  <action application="transfer" data="holdfast XML public"/>
</condition></extension>
<extension name="as-agent"><condition field="destination_number" expression="^72(500\d)$">
  <action application="set" data="holdfast_track=a"/>
  <action application="transfer" data="$1 XML public"/>
</condition></extension>`

// seat adds an agent with this profile, who is ready.
func (c *centre) seat(p routing.Profile) agent {
	phone, err := c.site.AddPhone(p.ID)
	require.NoError(c, err)
	p.Endpoint = phone.Endpoint()
	_, err = c.hub.API.PutAgent(c.Context(), p)
	require.NoError(c, err)
	return c.ready(agent{phone, p.ID})
}

func (c *centre) seatAt(id, queue string, level, position int) agent {
	return c.seat(routing.Profile{ID: id, Tiers: map[string]routing.Tier{queue: {Level: level, Position: position}}})
}

func (c *centre) restart() {
	c.hub.Kill()
	c.hub.Start()
}

func (c *centre) inQueue(from caller, queue string) {
	c.Helper()
	c.contactWhere(from, func(ct api.Contact) bool { return ct.Queue == queue })
}

func TestEachStrategyRingsItsOwnChoice(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		// Each queue has three agents: x is the first to be ready, y has the first position, and z is the most skilled.
		want := []struct{ strategy, order string }{
			{"longest-idle", "xyzx"}, {"in-order", "yyyy"}, {"top-down", "yyyy"}, {"round-robin", "yzxy"},
			{"fewest-calls", "yzxy"}, {"least-talk-time", "yzx"}, {"most-skilled", "zzzz"}, {"specialists-last", "yzyz"},
		}
		queues, numbers := "queues:\n  - {name: rare, skills: {rare: 1}}\n", "numbers:\n"
		for i, w := range want {
			queues += fmt.Sprintf("  - {name: %[1]s, strategy: %[1]s, skills: {%[1]s: 1}}\n", w.strategy)
			numbers += fmt.Sprintf("  - {number: 500%d, queue: %s}\n", i, w.strategy)
		}
		start(queues + numbers)
		for i, w := range want {
			agents := map[rune]agent{}
			for j, name := range "xyz" {
				p := routing.Profile{
					ID: fmt.Sprintf("%s-%c", w.strategy, name), Skills: routing.Skills{w.strategy: 1 + j},
					Tiers: map[string]routing.Tier{w.strategy: {Level: 1, Position: (j+2)%3 + 1}},
				}
				if name == 'x' {
					p.Skills["rare"] = 1
				}
				agents[name] = c.seat(p)
			}
			for _, name := range w.order {
				c.takes(agents[name], c.dial(fmt.Sprint("500", i))).Hangup()
				c.settles(agents['x'], agents['y'], agents['z'])
			}
		}
	})
}

func TestTopDownAndRandomGoOnPastAPausedAgentAndStartAgain(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`{queues: [{name: q, strategy: top-down, retry_delay: 100ms}], numbers: [{number: 5000, queue: q}]}`)
		first, second, last := c.seatAt("first", "q", 1, 1), c.seatAt("second", "q", 2, 1), c.seatAt("last", "q", 2, 2)
		_, err := c.hub.API.SetState(c.Context(), last.id, routing.Paused, "")
		require.NoError(c, err)
		from := c.dial("5000")
		require.NoError(c, c.rings(first, from).Reject(486))
		require.NoError(c, c.rings(second, from).Reject(486))
		c.takes(first, from).Hangup()
		c.settles(first, second)

		_, err = c.hub.API.Apply(c.Context(), []byte(`{queues: [{name: q, strategy: random}], numbers: [{number: 5000, queue: q}]}`), client.ApplyOptions{})
		require.NoError(c, err)
		_, err = c.hub.API.SetState(c.Context(), first.id, routing.Offline, "")
		require.NoError(c, err)
		c.ready(last)
		for rung := map[string]bool{}; len(rung) < 2; c.settles(second, last) {
			require.Less(c, c.dialled, 30, "one agent gets every call")
			from := c.dial("5000")
			rung[c.contactIs(from, routing.Ringing).Agent] = true
			select {
			case <-second.Incoming():
			case <-last.Incoming():
			}
			testswitch.Answered(c, from)
			from.Hangup()
		}
	})
}

func TestRingAllHasOneWinnerAndReleasesTheRestEvenAcrossARestart(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`{queues: [{name: q, strategy: ring-all, music: "@MUSIC"}], numbers: [{number: 5000, queue: q}]}`)
		agents := []agent{c.staff("a"), c.staff("b"), c.staff("c")}
		for _, restart := range []bool{false, true} {
			from := c.hold("5000")
			var rings []telephony.Leg
			for _, a := range agents {
				rings = append(rings, c.rings(a, from))
			}
			next := c.hold("5000")
			if restart {
				c.restart()
			}
			c.answer(rings[1], from)
			testswitch.Ends(c, rings[0])
			testswitch.Ends(c, rings[2])

			// Both losers answer the next caller at once.
			one, other := c.rings(agents[0], next), c.rings(agents[2], next)
			require.NoError(c, one.Answer())
			_ = other.Answer() // It may have lost already.
			testswitch.Hears(c, next, func(heard telephony.Audio) bool { return heard.Leg != nil })
			if next.Hears().Leg == other {
				one, other = other, one
			}
			testswitch.Ends(c, other)
			testswitch.Talking(c, one, next.Leg)
			from.Hangup()
			next.Hangup()
			c.settles(agents...)
		}
	})
}

func TestRingProgressivelyAddsOnePhoneAtATime(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`{queues: [{name: q, strategy: ring-progressively, ring_step: 1s}], numbers: [{number: 5000, queue: q}]}`)
		second, first := c.seatAt("second", "q", 1, 2), c.seatAt("first", "q", 1, 1)
		from := c.dial("5000")
		early, late := c.rings(first, from), c.rings(second, from)
		step := c.agentIs(second, routing.Ready, routing.BeingRung).ActivitySince.Sub(c.agentIs(first, routing.Ready, routing.BeingRung).ActivitySince)
		require.GreaterOrEqual(c, step, time.Second)
		c.answer(late, from)
		testswitch.Ends(c, early)
		c.agentIs(first, routing.Ready, routing.Idle)
	})
}

func TestTiersOpenAndRequirementsWidenAsACallerWaits(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`
queues:
  - {name: tiered, skills: {t: 1}, tiers: {wait: 2s}}
  - {name: widening, skills: {w: 3}, widen: [{after: 2s, skills: {w: 1}}]}
numbers: [{number: 5000, queue: tiered}, {number: 5001, queue: widening}]`)
		c.takes(c.seat(routing.Profile{ID: "front", Skills: routing.Skills{"t": 1}}), c.dial("5000"))
		reserve := c.seat(routing.Profile{ID: "reserve", Skills: routing.Skills{"t": 1}, Tiers: map[string]routing.Tier{"tiered": {Level: 2, Position: 1}}})
		novice := c.seat(routing.Profile{ID: "novice", Skills: routing.Skills{"w": 1}})
		for a, from := range map[agent]caller{reserve: c.dial("5000"), novice: c.dial("5001")} {
			c.takes(a, from)
			require.GreaterOrEqual(c, c.contactIs(from, routing.Talking).WaitSeconds, 2.0)
		}
	})
}

// hasTopic waits until analytics has a call's joining its queue and being answered, and checks their topic.
func (c *centre) hasTopic(call api.Contact, topic string) {
	testserver.Until(c, "the findings of "+call.Key, func() error {
		_, id, _ := strings.Cut(call.Key, ":")
		found, err := c.hub.API.Conversation(c.Context(), id)
		if err != nil || len(found.Findings) < 2 {
			return fmt.Errorf("there are %d: %w", len(found.Findings), err)
		}
		for _, f := range found.Findings {
			require.Equal(c, topic, f.Topic, f.Type)
		}
		return nil
	})
}

func TestPriorityAndSkillsComeFromVariablesMenusAndSupervisors(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		outer, inner := c.site.Sound(promptHz, time.Second), c.site.Sound(sorryHz, time.Second)
		start(fmt.Sprintf(`
queues: [{name: q, music: "@MUSIC"}]
numbers:
  - {number: 5000, queue: q}
  - number: 5001
    menu:
      prompt: %s
      retries: 10
      options:
        1: q
        2: {priority: 20s, menu: {prompt: %s, retries: 10, options: {1: {queue: q, priority: 10s}, "*": {back: true}}}}`, outer, inner))
		plain, moved, chooser, spanish := c.hold("5000"), c.hold("5000"), c.dial("5001"), c.hold("7100")
		for _, step := range []struct {
			hears int
			key   byte
		}{{promptHz, '2'}, {sorryHz, '*'}, {promptHz, '2'}, {sorryHz, '1'}} {
			testswitch.HearsTone(c, chooser, step.hears)
			require.NoError(c, chooser.Press(step.key))
		}
		chosen := c.contactIs(chooser, routing.Waiting)
		require.Equal(c, 30.0, chosen.PrioritySeconds)
		_, err := c.hub.API.Prioritise(c.Context(), c.contactIs(moved, routing.Waiting).Key, time.Hour)
		require.NoError(c, err)
		c.restart()

		// The Spanish speaker outranks two of these, and blocks neither.
		a := c.seat(routing.Profile{ID: "a", Skills: routing.Skills{"spanish": 1}})
		for _, from := range []caller{moved, chooser, plain} {
			c.takes(a, from).Hangup()
		}
		c.hasTopic(chosen, "menu 5001/2/1")
		why, err := c.hub.API.Explain(c.Context(), c.contactIs(spanish, routing.Waiting).Key)
		require.NoError(c, err)
		require.Equal(c, []string{"a", "lacks_skill", "spanish: has 1, needs 2"}, []string{why.Agents[0].Agent, why.Agents[0].Why, why.Agents[0].Detail})
		c.hold("5000")
		c.takes(c.seat(routing.Profile{ID: "b", Skills: routing.Skills{"spanish": 2}}), spanish)
	})
}

func TestACallerIsKeptForTheirLastAgentForAWhile(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`{queues: [{name: q, last_agent: 2s}], numbers: [{number: 5000, queue: q}]}`)
		known, other := c.staff("known"), c.staff("other")
		customer := telephony.Party{Number: "+15550199"}
		for range 2 {
			c.takes(known, c.dialAs(customer, "5000")).Hangup()
			c.settles(known, other)
		}
		c.takes(known, c.dialAs(customer, "5000"))
		again := c.dialAs(customer, "5000")
		c.takes(other, again)
		c.contactWhere(again, func(ct api.Contact) bool { return ct.Agent == other.id && ct.WaitSeconds >= 2 })
	})
}

func TestAClassChoosesTheQueueAndTheLookupDelaysNobody(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		var hanging atomic.Int32
		crm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Query().Get("n") {
			case "+15550002":
				_, _ = w.Write([]byte(`{"class": "vip"}`))
			case "+15550003":
				hanging.Add(1)
				<-r.Context().Done()
			default:
				w.WriteHeader(http.StatusNotFound)
			}
		}))
		defer crm.Close()
		defer crm.CloseClientConnections()
		start(`
site: {lookup: {url: "` + crm.URL + `/?n={number}", timeout: 10s, concurrency: 2}}
classes: [{name: vip, numbers: ["+15550001"]}]
queues:
  - {name: q, skills: {q: 1}, classes: {vip: lounge, returning: {priority: 1m}}}
  - {name: lounge, skills: {lounge: 1}}
numbers: [{number: 5000, queue: q}]`)
		dial := func(number string) caller { return c.dialAs(telephony.Party{Number: number}, "5000") }
		c.inQueue(dial("+15550001"), "lounge")
		c.inQueue(dial("+15550002"), "lounge")

		a := c.seat(routing.Profile{ID: "a", Skills: routing.Skills{"q": 1}})
		for i, class := range []string{"new", "returning", "returning"} {
			from := dial("+15550003")
			talk := c.takes(a, from)
			contact := c.contactIs(from, routing.Talking)
			require.Equal(c, class, contact.Class)
			require.Equal(c, float64(60*min(i, 1)), contact.PrioritySeconds)
			talk.Hangup()
			c.agentIs(a, routing.Ready, routing.Idle)
		}
		c.hub.AwaitMetric(`holdfast_lookups_total{result="skipped"}`, 1)
		require.EqualValues(c, 2, hanging.Load())
	})
}

func TestAClosedQueueSendsNewCallersOn(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		zone, err := time.LoadLocation("Pacific/Kiritimati")
		require.NoError(c, err)
		now := time.Now().In(zone)
		span := func(from, to time.Duration) string {
			return "daily " + now.Add(from).Format("15:04") + "-" + now.Add(to).Format("15:04")
		}
		start(fmt.Sprintf(`
time_zone: Pacific/Kiritimati
hours:
  - {name: now, open: [%[1]q]}
  - {name: later, open: [%[2]q]}
  - {name: holiday, open: [%[1]q], holidays: [%[3]s, %[4]s]}
queues:
  - {name: open, hours: now}
  - {name: later, hours: later, closed: {sound: %[5]s}}
  - {name: holiday, hours: holiday, closed: {transfer: 9000 XML public}}
numbers: [{number: 5000, queue: open}, {number: 5001, queue: later}, {number: 5002, queue: holiday}]`,
			span(-time.Hour, time.Hour), span(time.Hour, 2*time.Hour), now.Format(time.DateOnly), now.AddDate(0, 0, -1).Format("01-02"),
			c.site.Sound(sorryHz, time.Second)))
		a, early := c.staff("a"), c.dial("5001")
		testswitch.HearsTone(c, early, sorryHz)
		testswitch.Ends(c, early)
		testswitch.HearsTone(c, c.dial("5002"), voicemailHz)
		c.takes(a, c.dial("5000"))
		c.ended(routing.QueueClosed, 2)
	})
}

func TestCallersOverflowByWaitLengthEstimateAndNoAgents(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`
queues:
  - {name: slow, skills: {none: 1}, overflow: [{wait: 1s, to: spare}]}
  - {name: short, skills: {none: 1}, music: "@MUSIC", overflow: [{length: 1, to: {transfer: 9000 XML public}}]}
  - {name: staffed, skills: {s: 1}, music: "@MUSIC", overflow: [{estimated_wait: 4m, to: spare}, {no_agents: 0s, to: {transfer: 9000 XML public}}]}
  - {name: spare, skills: {spare: 1}, music: "@MUSIC"}
numbers: [{number: 5000, queue: slow}, {number: 5001, queue: short}, {number: 5002, queue: staffed}, {number: 5003, queue: spare}]`)
		overflowed := c.dial("5000")
		c.inQueue(overflowed, "slow")
		direct := c.hold("5003")
		c.inQueue(overflowed, "spare")
		c.restart()
		spare := c.seat(routing.Profile{ID: "spare", Skills: routing.Skills{"spare": 1}})
		c.takes(spare, overflowed).Hangup()
		c.takes(spare, direct)

		c.hold("5001")
		testswitch.HearsTone(c, c.dial("5001"), voicemailHz)

		// One agent, at the usual three minutes a call, has room for one caller to wait.
		only := c.seat(routing.Profile{ID: "only", Skills: routing.Skills{"s": 1}})
		talker := c.dial("5002")
		c.takes(only, talker)
		c.contactIs(talker, routing.Talking)
		waiting := c.hold("5002")
		c.inQueue(c.dial("5002"), "spare")
		_, err := c.hub.API.SetState(c.Context(), only.id, routing.Offline, "")
		require.NoError(c, err)
		testswitch.HearsTone(c, waiting, voicemailHz)
	})
}

func TestHoldingCallersHearTheirPositionAndCanLeaveByAKey(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`
queues:
  - name: q
    music: "@MUSIC"
    announce:
      every: 1s
      sounds: [/no/such/sound.wav, "tone_stream://%(700,0,1{position}00)", "tone_stream://%(700,0,2{minutes}00)"]
    keys: {1: {transfer: 9000 XML public}, 2: other}
  - {name: other, skills: {none: 1}}
numbers: [{number: 5000, queue: q}]`)
		a, talker := c.staff("a"), c.dial("5000")
		talk := c.takes(a, talker)
		c.contactIs(talker, routing.Talking)
		first, second, third := c.hold("5000"), c.hold("5000"), c.hold("5000")
		for _, hz := range []int{1300, 2800, musicHz} {
			testswitch.HearsTone(c, third, hz)
		}
		require.NoError(c, first.Press('1'))
		testswitch.HearsTone(c, first, voicemailHz)
		require.NoError(c, second.Press('2'))
		c.inQueue(second, "other")
		testswitch.HearsTone(c, third, 1100)
		talk.Hangup()
		c.takes(a, third)
		c.ended(routing.Exited, 2)
	})
}

func TestACallerWhoRingsBackResumesTheirPlaceUnlessAnonymous(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`{queues: [{name: q, resume: 1m, music: "@MUSIC"}], numbers: [{number: 5000, queue: q}]}`)
		hold := func(number string) caller {
			from := c.dialAs(telephony.Party{Number: number}, "5000")
			testswitch.HearsTone(c, from, musicHz)
			c.contactIs(from, routing.Waiting)
			return from
		}
		cutOff, nameless, patient := hold("+15550001"), hold("anonymous"), c.hold("5000")
		cutOff.Hangup()
		nameless.Hangup()
		c.hub.AwaitMetric("holdfast_queue_waiting", 1)
		c.restart()
		nameless, cutOff = hold("anonymous"), hold("+15550001")
		a := c.staff("a")
		for _, from := range []caller{cutOff, patient, nameless} {
			c.takes(a, from).Hangup()
		}
	})
}

func TestAnAgentLogsInFromTheirPhoneAndAStrangerCannot(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`
queues: [{name: q}]
numbers: [{number: 5001, action: login}, {number: 5002, action: pause}, {number: 5003, action: logout}]`)
		a := c.hire("a", nil)
		stranger := c.dialAs(telephony.Party{Number: "a", Name: "a"}, "5001")
		testswitch.HearsTone(c, stranger, 300)
		testswitch.Ends(c, stranger)
		c.agentIs(a, routing.Offline, routing.Idle)
		for i, state := range []routing.State{routing.Ready, routing.Paused, routing.Offline} {
			own := c.dial(fmt.Sprint("72500", i+1))
			testswitch.HearsTone(c, own, 1400)
			testswitch.Ends(c, own)
			c.agentIs(a, state, routing.Idle)
		}
		require.Zero(c, c.hub.Metric("holdfast_calls_ended_total"))
	})
}

func TestAnOnDemandAgentTakesOneCallCodesItAndEndsTheirWrapUp(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`{queues: [{name: q, wrap_up: 1m, wrap_up_codes: [sale], music: "@MUSIC"}], numbers: [{number: 5000, queue: q}]}`)
		first, second := c.hold("5000"), c.hold("5000")
		a := c.seat(routing.Profile{ID: "a", OnDemand: true})
		c.takes(a, first).Hangup()
		wrapping := c.agentIs(a, routing.Paused, routing.WrappingUp)
		require.Equal(c, routing.AwaitingDemand, wrapping.Reason)
		_, err := c.hub.API.Code(c.Context(), a.id, "unheard-of")
		require.Error(c, err)
		_, err = c.hub.API.Code(c.Context(), a.id, "sale")
		require.NoError(c, err)
		extended, err := c.hub.API.SetWrapUp(c.Context(), a.id, 5*time.Minute)
		require.NoError(c, err)
		require.Greater(c, extended.WrapUpUntil.Sub(wrapping.WrapUpUntil), 3*time.Minute)
		_, err = c.hub.API.SetWrapUp(c.Context(), a.id, 0)
		require.NoError(c, err)
		c.agentIs(a, routing.Paused, routing.Idle)
		c.contactIs(second, routing.Waiting)
		c.takes(c.ready(a), second)
	})
}

func TestABurstOfCallsDrainsAndLeavesNothingBehind(t *testing.T) {
	const burst = 60 // The switch shares its cores with other tests. The load tests go further.
	onRules(t, func(c *centre, start func(string)) {
		start(`{queues: [{name: q}], numbers: [{number: 5000, queue: q}]}`)
		var agents []agent
		for i := range 10 {
			a := c.staff(fmt.Sprint("a", i))
			agents = append(agents, a)
			go func() {
				for {
					select {
					case ring := <-a.Incoming():
						for deadline := time.Now().Add(testswitch.Patience); ring.Answer() == nil || ring.Hears().Leg == nil && time.Now().Before(deadline); {
							time.Sleep(10 * time.Millisecond)
						}
						ring.Hangup()
					case <-c.Context().Done():
						return
					}
				}
			}()
		}
		var callers []caller
		for arrivals := time.Tick(time.Second / 20); len(callers) < burst; <-arrivals {
			callers = append(callers, c.dial("5000"))
		}
		c.ended(routing.Completed, burst)
		for _, from := range callers {
			testswitch.Ends(c, from)
		}
		c.settles(agents...)
		c.hub.AwaitMetric("holdfast_calls", 0)
	})
}

func TestAnAgentIsLoggedOutAtTheEndOfTheirShiftAndFinishesTheirCall(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`{queues: [{name: q}], numbers: [{number: 5000, queue: q}]}`)
		end := time.Now().UTC().Add(5 * time.Second).Truncate(time.Minute).Add(time.Minute)
		spans, err := config.ParseSpans([]string{"daily " + end.Add(-time.Hour).Format("15:04") + "-" + end.Format("15:04")})
		require.NoError(c, err)
		a := c.seat(routing.Profile{ID: "a", Shifts: &routing.Schedule{Zone: "UTC", Spans: spans}})
		from := c.dial("5000")
		talk := c.takes(a, from)
		left := c.agentIs(a, routing.Offline, routing.OnCall)
		require.Equal(c, routing.ShiftEnded, left.Reason)
		require.False(c, left.StateSince.Before(end))
		testswitch.Talking(c, talk, from.Leg)
	})
}
