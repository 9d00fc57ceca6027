//go:build real && load

package loadtest

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
)

const (
	// idleAgents take turns, so that each has been free for over a second: mod_callcenter's rounding plays no part.
	idleAgents = 10
	// spread makes each dial and answer fall anywhere in mod_callcenter's scan and the switch's frames.
	spread = 200 * time.Millisecond
	// warmUp calls are not counted.
	warmUp = 3
)

func TestCompareHowSoonAPhoneRingsAndAudioFlows(t *testing.T) {
	cluster, rings := newCluster(t, 1), make(chan telephony.Leg)
	var endpoints []string
	for i := range idleAgents {
		phone, err := cluster.site.AddPhone(agentID(i))
		require.NoError(t, err)
		endpoints = append(endpoints, phone.Endpoint())
		go func() {
			for {
				select {
				case leg := <-phone.Incoming():
					rings <- leg
				case <-t.Context().Done():
					return
				}
			}
		}()
	}
	c := newComparison(t, cluster, "127.0.0.1", endpoints)
	ourRings, ourAudio := c.timeCalls(ourNumber, rings)
	c.loadCallcenter()
	theirRings, theirAudio := c.timeCalls(theirNumber, rings)

	c.show("from dialling to a free agent's phone ringing", theirRings, ourRings)
	c.show("from the agent's answer to both hearing each other", theirAudio, ourAudio)
}

// timeCalls places one call at a time.
func (c comparison) timeCalls(number string, rings <-chan telephony.Leg) (toRing, toAudio samples) {
	random := rand.New(rand.NewPCG(*seed, 3))
	pause := func() { time.Sleep(spread/2 + time.Duration(random.Int64N(int64(spread)))) }
	for i := range warmUp + *sampleCount {
		pause()
		dialled := time.Now()
		caller, err := c.sw.Dial(telephony.Party{Number: callerNumber(i)}, number)
		require.NoError(c, err)
		var agent telephony.Leg
		select {
		case agent = <-rings:
		case <-time.After(testswitch.Patience):
			c.Fatal("no phone rang")
		}
		toRing = append(toRing, time.Since(dialled))

		pause()
		answered := time.Now()
		require.NoError(c, agent.Answer())
		for caller.Hears().Leg != agent || agent.Hears().Leg != caller {
			require.Less(c, time.Since(answered), testswitch.Patience, "they do not hear each other")
			time.Sleep(time.Millisecond)
		}
		toAudio = append(toAudio, time.Since(answered))
		caller.Hangup()
		testswitch.Ends(c, agent)
	}
	c.settle()
	return toRing[warmUp:], toAudio[warmUp:]
}
