package scenario

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// What each party hums, so that a mix can be told apart.
const (
	callerHz     = 600
	agentHz      = 800
	supervisorHz = 1400
)

// hearsOnly waits until a leg has heard these of the three parties, and no other, for a while on end.
func (o *office) hearsOnly(leg telephony.Leg, pitches ...int) {
	o.Helper()
	since := time.Now()
	testswitch.Hears(o, leg, func(heard telephony.Audio) bool {
		for _, hz := range []int{callerHz, agentHz, supervisorHz} {
			if heard.Tone(hz) != slices.Contains(pitches, hz) {
				since = time.Now()
			}
		}
		return time.Since(since) > 200*time.Millisecond
	})
}

func (o *office) monitor(call talk, role routing.Role) telephony.Leg {
	o.Helper()
	_, err := o.hub.API.Monitor(o.Context(), call.key, o.s.id, role)
	require.NoError(o, err)
	leg := o.rings(o.s, call.caller)
	leg.Hum(supervisorHz)
	require.NoError(o, leg.Answer())
	o.agentIs(o.s, routing.Offline, routing.OnCall)
	return leg
}

func TestASupervisorListensWhispersAndBarges(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5000")
		call.Hum(callerHz)
		call.agent.Hum(agentHz)
		for role, hear := range map[routing.Role]struct{ caller, agent []int }{
			routing.Listen:  {[]int{agentHz}, []int{callerHz}},
			routing.Whisper: {[]int{agentHz}, []int{callerHz, supervisorHz}},
			routing.Barge:   {[]int{agentHz, supervisorHz}, []int{callerHz, supervisorHz}},
		} {
			leg := o.monitor(call, role)
			require.NoError(o, leg.Press('3')) // The switch's own key for barging.
			o.hearsOnly(leg, callerHz, agentHz)
			o.hearsOnly(call, hear.caller...)
			o.hearsOnly(call.agent, hear.agent...)
			leg.Hangup()
			o.agentIs(o.s, routing.Offline, routing.Idle)
		}
		o.finish(call.agent, call)
		o.settles(o.a)
	})
}

func TestMonitoringOutlastsTheProcessAndEndsWithTheVisit(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5000")
		leg := o.monitor(call, routing.Listen)
		o.restart()
		o.putOnHold(call)
		o.retrieve(call)
		call.Hum(callerHz)
		call.agent.Hum(agentHz)
		o.hearsOnly(leg, callerHz, agentHz)

		require.NoError(o, call.agent.Transfer("5001"))
		testswitch.Ends(o, leg)
		o.agentIs(o.s, routing.Offline, routing.Idle)
		o.finish(call, o.rings(o.b, call.caller))
		o.settles(o.a, o.b)
	})
}

// stretches describes a WAV file as "audio" and "silence", leaving out whatever is too short to have been meant.
func stretches(wav []byte) (found []string) {
	const window, shortest = 160, 20 // samples, and windows
	_, data, _ := bytes.Cut(wav, []byte("data"))
	last, run := "", 0
	for chunk := range slices.Chunk(data[min(4, len(data)):], 2*window) {
		kind := "silence"
		for ; len(chunk) >= 2; chunk = chunk[2:] {
			if sample := int16(binary.LittleEndian.Uint16(chunk)); sample > 500 || sample < -500 {
				kind = "audio"
			}
		}
		if run++; kind != last {
			last, run = kind, 1
		}
		if run == shortest {
			found = append(found, kind)
		}
	}
	return slices.Compact(found)
}

// recorded checks the file of a conversation that has ended. The simulated switch writes none.
func (o *office) recorded(path string, want ...string) {
	o.Helper()
	sw, writes := o.sw.(*testswitch.FreeSWITCH)
	if !writes {
		return
	}
	testserver.Until(o, "the recording is whole", func() error {
		wav, err := os.ReadFile(filepath.Join(sw.Recordings(), path))
		if got := stretches(wav); err == nil && !slices.Equal(got, want) {
			err = fmt.Errorf("it holds %q", got)
		}
		return err
	})
}

// chat lets enough of a conversation pass to show in its recording.
func (o *office) chat(a, b telephony.Leg) {
	o.Helper()
	a.Hum(callerHz)
	b.Hum(agentHz)
	for range 2 {
		o.hearsOnly(a, agentHz)
		o.hearsOnly(b, callerHz)
	}
}

func TestARecordingIsPausedAcrossAHoldAHandOverAndARestart(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5000")
		pause := func(paused bool) string {
			ct := o.did(o.hub.API.PauseRecording(o.Context(), call.key, paused))
			require.Equal(o, paused, ct.RecordingPaused)
			return ct.Recording
		}
		o.chat(call, call.agent)
		path := pause(true)
		o.restart()
		o.chat(call, call.agent)
		second := o.consult(call, o.b.id, "")
		require.NoError(o, second.Answer())
		call.agent.Hangup()
		o.chat(call, second)
		pause(false)
		o.chat(call, second)
		pause(true)
		o.chat(call, second)
		o.finish(second, call)
		o.recorded(path, "audio", "silence", "audio", "silence")
	})
}

func TestEachVisitHasItsOwnRecording(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5000")
		o.chat(call, call.agent)
		path := o.did(o.hub.API.PauseRecording(o.Context(), call.key, true)).Recording
		o.chat(call, call.agent)
		o.transfer(call, routing.Transfer{Queue: "front"})
		again := o.rings(o.a, call.caller)
		require.NoError(o, again.Answer())
		o.chat(call, again)
		next := o.contactIs(call.caller, routing.Talking).Recording
		o.finish(again, call)
		o.recorded(path, "audio", "silence")
		o.recorded(next, "audio")
	})
}
