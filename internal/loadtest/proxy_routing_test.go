//go:build real

package loadtest

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func TestCallsAreSharedAmongTheSwitchesThatAnswer(t *testing.T) {
	t.Parallel()
	p, site, trunk := newProxy(t), testswitch.Real(t), newPeer(t, trunkIP)
	// Each switch refuses every call, with a status that tells it from the other.
	refusing := func(status int) *testswitch.FreeSWITCH {
		return site.Deploy(testswitch.Deployment{Source: deploy("freeswitch"), Files: map[string]string{"dialplan/refuse.xml": fmt.Sprintf(
			`<extension name="refuse"><condition><action application="respond" data="%d"/></condition></extension>`, status)}})
	}
	first, second := refusing(486), refusing(410)
	p.start(first.SIP(), second.SIP())
	fourCalls := func() map[int]int {
		statuses := map[int]int{}
		for range 4 {
			statuses[trunk.ask(p.addr, p.invite("caller", "5000")).status()]++
		}
		return statuses
	}
	require.Equal(t, map[int]int{486: 2, 410: 2}, fourCalls())

	first.Kill()
	require.Equal(t, map[int]int{410: 4}, fourCalls(), "before the probes have noticed")
	p.finds(first.SIP(), "inactive")
	require.NoError(t, first.Start())
	p.finds(first.SIP(), "active")
	require.Equal(t, map[int]int{486: 2, 410: 2}, fourCalls())

	testswitch.Ask(t, second, "fsctl pause inbound")
	require.Equal(t, map[int]int{486: 4}, fourCalls(), "with a switch that is being drained")

	first.Kill()
	p.finds(first.SIP(), "inactive") // with no call to show it
	require.Equal(t, map[int]int{503: 4}, fourCalls())
}

// A desk is a queue on one machine, for seeing what Holdfast makes of a ring.
type desk struct {
	*testing.T
	h  *testcluster.Holdfast
	sw *testswitch.FreeSWITCH
}

func openDesk(t *testing.T, site *testswitch.RealSite, files map[string]string, env ...string) desk {
	h := testcluster.New(t, "holdfast")
	h.WithConfig("queues: [{name: q, ring_timeout: 4s, retry_delay: 100ms}]\nnumbers: [{number: 5000, queue: q}]")
	d := deployment(t, []*testcluster.Holdfast{h}, env...)
	maps.Copy(d.Files, files)
	h.Start()
	return desk{t, h, site.Deploy(d)}
}

// call makes the only agent ready at an endpoint, and dials.
func (d desk) call(endpoint string) telephony.Leg {
	_, err := d.h.API.PutAgent(d.Context(), routing.Profile{ID: "agent", Endpoint: endpoint})
	require.NoError(d, err)
	_, err = d.h.API.SetState(d.Context(), "agent", routing.Ready, "")
	require.NoError(d, err)
	caller, err := d.sw.Dial(telephony.Party{Number: "15550100"}, "5000")
	require.NoError(d, err)
	return caller
}

// fails rings an endpoint often enough to pause an agent who is at fault, and returns their state.
func (d desk) fails(endpoint string, result routing.Ring) (state routing.State) {
	d.Helper()
	metric := fmt.Sprintf("holdfast_rings_total{result=%q}", result)
	others := func() float64 { return d.h.Metric("holdfast_rings_total") - d.h.Metric(metric) }
	before, othersBefore, caller := d.h.Metric(metric), others(), d.call(endpoint)
	d.h.Await("three rings have failed", func() error {
		if got := d.h.Metric(metric) - before; got < 3 {
			return fmt.Errorf("%v were %s, and %v something else", got, result, others()-othersBefore)
		}
		return nil
	})
	caller.Hangup()
	d.h.AwaitMetric("holdfast_calls", 0)
	require.Equal(d, othersBefore, others(), "rings with another result")
	d.h.Await("the agent is idle", func() error {
		agent, err := d.h.API.Agent(d.Context(), "agent")
		if state = agent.State; err == nil && agent.Activity != routing.Idle {
			return fmt.Errorf("they are %s", agent.Activity)
		}
		return err
	})
	return state
}

func TestAMissingPhoneCountsAgainstItsAgentAndADeadProxyAgainstNobody(t *testing.T) {
	t.Parallel()
	p := newProxy(t)
	gateway := func(name, address string) string {
		return fmt.Sprintf(`<gateway name=%q><param name="proxy" value=%q/><param name="register" value="false"/></gateway>`, name, address)
	}
	d := openDesk(t, testswitch.Real(t), map[string]string{
		"gateways/trunks.xml": gateway("dead", testserver.FreeAddr(t)) + gateway("silent", newPeer(t, trunkIP).addr),
	}, "FS_PROXY="+p.addr)
	p.start(d.sw.SIP())
	p.site("phone", "unregistered")
	p.plugIn("silent")

	require.Equal(t, routing.Paused, d.fails("sofia/gateway/proxy/unregistered", routing.Unreachable))
	require.Equal(t, routing.Paused, d.fails("sofia/gateway/proxy/silent", routing.Unreachable))
	require.Equal(t, routing.Ready, d.fails("sofia/gateway/dead/5550100", routing.Fault))
	require.Equal(t, routing.Ready, d.fails("sofia/gateway/silent/5550100", routing.Fault))
	p.stop()
	require.Equal(t, routing.Ready, d.fails("sofia/gateway/proxy/silent", routing.Fault))
}

func TestWithoutAProxyAnAgentIsRungThroughTheirHomeSwitch(t *testing.T) {
	t.Parallel()
	site := testswitch.Real(t)
	phone, err := site.AddPhone("1001")
	require.NoError(t, err)
	home := site.StartWith(testswitch.Options{Users: map[string][]string{"1001": {phone.Endpoint()}}, Dialplan: `
<extension name="agents">
  <condition field="destination_number" expression="^(1\d{3})$">
    <action application="bridge" data="user/$1"/>
    <action application="hangup" data="${originate_disposition}"/>
  </condition>
</extension>`}, testswitch.Extras{})
	d := openDesk(t, site, nil)
	endpoint := "sofia/internal/1001@" + home.SIP()

	caller, leg := d.call(endpoint), testswitch.Rings(t, phone)
	require.Equal(t, "15550100", leg.Caller().Number)
	require.NoError(t, leg.Answer())
	testswitch.Talking(t, caller, leg)
	leg.Hangup()
	d.h.AwaitMetric("holdfast_calls", 0)

	phone.Unplug(true)
	require.Equal(t, routing.Paused, d.fails(endpoint, routing.Unreachable))
}
