package scenario

import (
	"errors"
	"fmt"
	"os"
	"slices"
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

// The pitches by which phones tell the sounds apart.
const (
	musicHz     = 1000
	promptHz    = 1200
	sorryHz     = 1600
	voicemailHz = 2000
	builtInHz   = 440
	goodbyeHz   = 914
)

// siteExtensions is the site's own dialplan: voicemail at 9000, and at 7000 a way into a queue and back.
const siteExtensions = `
<extension name="voicemail"><condition field="destination_number" expression="^9000$">
  <action application="answer"/>
  <action application="playback" data="tone_stream://%(1000,0,2000);loops=-1"/>
</condition></extension>
<extension name="own-ivr"><condition field="destination_number" expression="^7000$">
  <action application="set" data="holdfast_queue=impatient"/>
  <action application="set" data="holdfast_return=9000 XML public"/>
  <action application="transfer" data="holdfast XML public"/>
</condition></extension>
<extension name="own-overflow"><condition field="destination_number" expression="^7001$">
  <action application="set" data="holdfast_queue=impatient"/>
  <action application="set" data="holdfast_return=5005 XML public"/>
  <action application="transfer" data="holdfast XML public"/>
</condition></extension>`

const baseConfig = `
queues:
  - {name: refunds, skills: {refunds: 2}, music: "@MUSIC", retry_delay: 100ms}
  - {name: orders, skills: {orders: 1}, music: "@MUSIC", retry_delay: 100ms}
  - {name: hurried, skills: {orders: 1}, music: "@MUSIC", retry_delay: 100ms, ring_timeout: 2s, wrap_up: 1s}
  - {name: impatient, skills: {refunds: 1}, music: "@MUSIC", max_wait: 1s, max_wait_sound: "@SORRY"}
  - {name: overflowing, skills: {refunds: 1}, max_wait: 1s, max_wait_transfer: 9000 XML public}
  - {name: soundless, skills: {orders: 1}, music: /no/such/music.wav, max_wait: 3s, max_wait_sound: /no/such/sorry.wav}
numbers:
  - {number: 5000, queue: refunds}
  - {number: 5002, queue: orders}
  - {number: 5003, queue: hurried}
  - {number: 5004, queue: impatient}
  - {number: 5005, queue: overflowing}
  - number: 5001
    menu: {prompt: "@PROMPT", options: {1: refunds, 2: orders}, retries: 10}
  - number: 5006
    menu: {prompt: "@PROMPT", options: {1: refunds, 2: orders}, timeout: 1s, retries: 1, default: orders}
  - number: 5007
    menu: {prompt: /no/such/prompt.wav, options: {1: soundless}}
`

// A centre is one switch, its phones, and the processes behind it.
type centre struct {
	*testing.T
	site   testswitch.Site
	sw     telephony.Switch
	config string
	// hub serves REST. On one machine it is the only process.
	hub        *testcluster.Holdfast
	configFile string
	dialled    int
}

// each runs a scenario on every kind of switch.
func each(t *testing.T, scenario func(*centre)) {
	t.Parallel()
	testswitch.Each(t, func(t *testing.T, site testswitch.Site) { scenario(newCentre(t, site)) })
}

func newCentre(t *testing.T, site testswitch.Site) *centre {
	c := &centre{T: t, site: site, hub: testcluster.New(t, "holdfast")}
	c.config = strings.NewReplacer(
		"@MUSIC", site.Sound(musicHz, time.Second),
		"@PROMPT", site.Sound(promptHz, time.Second),
		"@SORRY", site.Sound(sorryHz, time.Second),
	).Replace(baseConfig)
	c.configFile = c.hub.WithConfig(c.config)
	return c
}

// onOneMachine runs a scenario against plain "holdfast serve --config".
func onOneMachine(t *testing.T, scenario func(*centre)) {
	each(t, func(c *centre) {
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		c.hub.Start()
		scenario(c)
	})
}

func (c *centre) startSwitch(options testswitch.Options, nodes ...string) {
	if options.Dialplan == "" {
		options.Dialplan = testcluster.Dialplan(c, `^500\d$`, nodes)
	}
	options.Dialplan += siteExtensions
	c.sw = c.site.Start(options)
}

func (c *centre) saveConfig(yaml string) {
	require.NoError(c, os.WriteFile(c.configFile, []byte(yaml), 0o600))
}

type agent struct {
	telephony.Phone
	id string
}

// hire adds an agent, who is offline.
func (c *centre) hire(id string, skills routing.Skills) agent {
	phone, err := c.site.AddPhone(id)
	require.NoError(c, err)
	return c.hireAt(agent{phone, id}, phone.Endpoint(), skills)
}

func (c *centre) hireAt(a agent, endpoint string, skills routing.Skills) agent {
	_, err := c.hub.API.PutAgent(c.Context(), routing.Profile{ID: a.id, Endpoint: endpoint, Skills: skills})
	require.NoError(c, err)
	return a
}

var allSkills = routing.Skills{"refunds": 2, "orders": 1}

// staff adds an agent who can take any call, and is ready.
func (c *centre) staff(id string) agent { return c.ready(c.hire(id, allSkills)) }

func (c *centre) ready(a agent) agent {
	_, err := c.hub.API.SetState(c.Context(), a.id, routing.Ready, "")
	require.NoError(c, err)
	return a
}

type caller struct {
	telephony.Leg
	number string
}

func (c *centre) dial(number string) caller {
	c.dialled++
	return c.dialAs(telephony.Party{Number: fmt.Sprint(15550100 + c.dialled)}, number)
}

func (c *centre) dialAs(from telephony.Party, number string) caller {
	leg, err := c.sw.Dial(from, number)
	require.NoError(c, err)
	return caller{leg, from.Number}
}

// hold dials, and returns once the caller hears the music and is in the queue.
func (c *centre) hold(number string) caller {
	c.Helper()
	from := c.dial(number)
	testswitch.HearsTone(c, from, musicHz)
	c.contactIs(from, routing.Waiting, routing.Ringing)
	return from
}

// rings waits for the agent's phone, which must show this caller.
func (c *centre) rings(a agent, from caller) telephony.Leg {
	c.Helper()
	leg := testswitch.Rings(c, a)
	require.Equal(c, from.number, leg.Caller().Number)
	return leg
}

func (c *centre) answer(leg telephony.Leg, from caller) telephony.Leg {
	c.Helper()
	require.NoError(c, leg.Answer())
	testswitch.Talking(c, leg, from.Leg)
	return leg
}

// takes has the agent answer this caller, and returns once they hear each other.
func (c *centre) takes(a agent, from caller) telephony.Leg {
	c.Helper()
	return c.answer(c.rings(a, from), from)
}

func (c *centre) contactWhere(from caller, met func(api.Contact) bool) (found api.Contact) {
	c.Helper()
	testserver.Until(c, "the contact of "+from.number, func() error {
		contacts, err := c.hub.API.Contacts(c.Context(), "")
		i := slices.IndexFunc(contacts, func(ct api.Contact) bool { return ct.Caller == from.number && met(ct) })
		if i < 0 {
			return errors.Join(err, fmt.Errorf("the contacts are %+v", contacts))
		}
		found = contacts[i]
		return nil
	})
	return found
}

func (c *centre) contactIs(from caller, phases ...routing.Phase) api.Contact {
	c.Helper()
	return c.contactWhere(from, func(ct api.Contact) bool { return slices.Contains(phases, ct.State) })
}

func (c *centre) agentIs(a agent, state routing.State, activity routing.Activity) (found api.Agent) {
	c.Helper()
	testserver.Until(c, fmt.Sprint(a.id, " is ", state, " and ", activity), func() (err error) {
		if found, err = c.hub.API.Agent(c.Context(), a.id); err == nil && (found.State != state || found.Activity != activity) {
			err = fmt.Errorf("they are %+v", found)
		}
		return err
	})
	return found
}

// settles waits until no contact is left, and these agents are free with silent phones.
func (c *centre) settles(agents ...agent) {
	c.Helper()
	testserver.Until(c, "no contact is left", func() error {
		contacts, err := c.hub.API.Contacts(c.Context(), "")
		if len(contacts) > 0 {
			return fmt.Errorf("there are %+v", contacts)
		}
		return err
	})
	for _, a := range agents {
		c.agentIs(a, routing.Ready, routing.Idle)
		require.Empty(c, a.Incoming(), "%s was rung once too often", a.id)
	}
}

func (c *centre) ended(outcome routing.Outcome, count float64) {
	c.Helper()
	c.hub.AwaitMetric(fmt.Sprintf(`holdfast_calls_ended_total{outcome=%q}`, outcome), count)
}

func (c *centre) logs(h *testcluster.Holdfast, text string) {
	c.Helper()
	h.Await("the log", func() error {
		if !strings.Contains(h.Log(), text) {
			return fmt.Errorf("it does not say %q", text)
		}
		return nil
	})
}
