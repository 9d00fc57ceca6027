package scenario

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func TestATraceFollowsACallThroughAKilledProcessAndNamesNoCaller(t *testing.T) {
	each(t, func(c *centre) {
		k := c.startCollector()
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		k.watch(c.hub, "first")
		c.hub.WithSwitches(c.sw).Start()
		from := c.dialAs(telephony.Party{Number: "15550109999", Name: "Private Name"}, "5001")
		testswitch.HearsTone(c, from, promptHz)
		require.NoError(c, from.Press('1'))
		key := c.contactIs(from, routing.Waiting).Key
		k.holds(key, "first claim", "first menu")

		c.hub.Kill()
		k.watch(c.hub, "second")
		c.hub.Start()
		k.holds(key, "second takeover")
		a := c.staff("a")
		c.takes(a, from).Hangup()
		spans := k.holds(key, "second offer", "second ring answered", "second queue", "second talk", "second visit completed")
		require.Len(c, spans, 8)
		k.hangTogether(spans, "second visit completed")
		require.Equal(c, spans["first claim"].about["service.instance.id"], spans["second takeover"].about["previous_node"])
		require.Equal(c, spans["second offer"].about["offer"], spans["second ring answered"].about["offer"])
		require.Subset(c, spans["second visit completed"].about, map[string]string{"tenant": "default", "queue": "refunds", "agent": "a"})
		k.mu.Lock()
		defer k.mu.Unlock()
		require.NotContains(c, string(k.raw), "5550109999")
		require.NotContains(c, string(k.raw), "Private")
	})
}

func TestACollectorThatNeverAnswersHoldsUpNoCall(t *testing.T) {
	each(t, func(c *centre) {
		silent, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(c, err)
		defer func() { require.NoError(c, silent.Close()) }()
		c.hub.Env = append(c.hub.Env, "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+silent.Addr().String(), "OTEL_EXPORTER_OTLP_TIMEOUT=600000",
			"OTEL_BSP_EXPORT_TIMEOUT=600000", "OTEL_BSP_MAX_QUEUE_SIZE=1", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1")
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		c.hub.Start()
		a := c.staff("a")
		for range 3 {
			c.takes(a, c.dial("5000")).Hangup()
			c.settles(a)
		}
	})
}
