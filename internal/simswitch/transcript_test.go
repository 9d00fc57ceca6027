package simswitch_test

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/simswitch"
	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
	"holdfast/internal/testswitch/eslpeer"
)

// The transcripts were recorded from FreeSWITCH 1.11.1, with a "####" line
// before each message. They do not say what the phones did, so cues supply that.
var (
	separator     = regexp.MustCompile(`(?m)^#### (node|switch) .*\n`)
	recordedPhone = regexp.MustCompile(`sofia/internal/a1@[\d.:]+`)
	significant   = []string{
		"Content-Type", "Event-Name", "Unique-ID", "Reply-Text", "Job-UUID", "Job-Command", "Hangup-Cause", "DTMF-Digit",
		"Application", "Application-Response", "Content-Disposition", "Controlled-Session-UUID", "Linger-Time", "Call-Direction",
	}
	// ofTheConnectReply are compared as well. The agent's leg was recorded with a default identity.
	ofTheConnectReply = []string{
		"Answer-State", "Caller-Caller-ID-Name", "Caller-Caller-ID-Number", "Caller-Destination-Number", "Caller-Context",
		"Socket-Mode", "Control", "variable_socket_resume", "variable_current_application", "variable_max_forwards", "Caller-RDNIS",
	}
)

// A replay plays the node's side of a transcript.
type replay struct {
	t      *testing.T
	node   *node
	conn   *eslpeer.Conn
	caller telephony.Leg
	phone  telephony.Phone
	cues   []cue
}

// A cue is something that a phone did, and the headers of the first recorded message that it caused.
type cue struct {
	headers []string
	act     func()
}

func newReplay(t *testing.T) *replay {
	r := &replay{t: t, node: newNode(t)}
	var err error
	r.phone, err = r.node.sw.AddPhone("a1")
	require.NoError(t, err)
	r.caller, r.conn = r.node.call()
	return r
}

// before acts once, when the transcript reaches a message with these headers.
func (r *replay) before(act func(), headers ...string) { r.cues = append(r.cues, cue{headers, act}) }

// run returns what the real switch said and what the simulated one did, each
// in order within a source: the real switch's threads fix no other order.
// Whatever was recorded before a command must have arrived before it is sent.
func (r *replay) run(transcript string) (recorded, simulated map[string][]string) {
	recorded, simulated = map[string][]string{}, map[string][]string{}
	recordedUUID := regexp.MustCompile(`(?m)^Unique-ID: (.*)`).FindStringSubmatch(transcript)[1]
	callerUUID := r.send("connect").Get("Unique-ID")
	transcript = strings.ReplaceAll(transcript, recordedUUID, callerUUID)

	speakers, messages := separator.FindAllStringSubmatch(transcript, -1), separator.Split(transcript, -1)[1:]
	for i, message := range messages {
		if speakers[i][1] == "node" {
			require.NoError(r.t, r.conn.Write(recordedPhone.ReplaceAllString(message, r.phone.Endpoint())))
			continue
		}
		want, err := eslpeer.ReadFrame(bufio.NewReader(strings.NewReader(message)))
		require.NoError(r.t, err)
		if len(r.cues) > 0 && want.Matches(r.cues[0].headers...) {
			r.cues[0].act()
			r.cues = r.cues[1:]
		}
		from := source(want)
		got, err := r.conn.Take(func(f eslpeer.Frame) bool { return source(f) == from })
		require.NoError(r.t, err, "waiting for %s", summary(want))
		recorded[from], simulated[from] = append(recorded[from], summary(want)), append(simulated[from], summary(got))
	}
	// A closed socket fails this, and has no more to say.
	_, _ = r.conn.Command("api echo the end")
	for _, extra := range r.conn.Unread() {
		simulated[source(extra)] = append(simulated[source(extra)], summary(extra))
	}
	return recorded, simulated
}

func (r *replay) send(command string) eslpeer.Frame {
	reply, err := r.conn.Command(command)
	require.NoError(r.t, err)
	return reply
}

func source(f eslpeer.Frame) string {
	switch {
	case f.IsReply():
		return "replies"
	case f.Get("Event-Name") == "":
		return "notices"
	}
	return cmp.Or(f.Get("Unique-ID"), "jobs")
}

func summary(f eslpeer.Frame) string {
	var out strings.Builder
	headers := significant
	if f.Matches("Event-Name", "CHANNEL_DATA") {
		headers = slices.Concat(ofTheConnectReply, significant)
	} else if f.Matches("Application", "playback") {
		headers = append([]string{"Application-Data"}, significant...)
	}
	for _, name := range headers {
		if value := f.Headers[name]; value != "" {
			fmt.Fprintf(&out, "%s: %s; ", name, value)
		}
	}
	return out.String() + f.Body
}

func transcript(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/" + name + ".txt")
	require.NoError(t, err)
	return string(text)
}

func answeredCall(t *testing.T) *replay {
	r := newReplay(t)
	r.before(func() { require.NoError(t, r.caller.Press('1')) }, "Event-Name", "DTMF")
	r.before(func() { require.NoError(t, testswitch.Rings(t, r.phone).Answer()) }, "Event-Name", "CHANNEL_ANSWER")
	r.before(r.caller.Hangup, "Event-Name", "CHANNEL_HANGUP")
	return r
}

func TestAnAnsweredCallAgreesWithItsTranscript(t *testing.T) {
	recorded, simulated := answeredCall(t).run(transcript(t, "answered"))
	require.Equal(t, recorded, simulated)
}

func TestBusyUnansweredAndAbandonedRingsAgreeWithTheirTranscript(t *testing.T) {
	r := newReplay(t)
	r.before(func() { require.NoError(t, testswitch.Rings(t, r.phone).Reject(486)) }, "Hangup-Cause", "USER_BUSY")
	r.before(r.caller.Hangup, "Hangup-Cause", "NORMAL_CLEARING")
	recorded, simulated := r.run(transcript(t, "busy-noanswer-abandon"))
	require.Equal(t, recorded, simulated)
}

func TestAResumedCallAgreesWithItsTranscript(t *testing.T) {
	const leg = "2f445d64-e022-49b8-b767-032cf1d81a3a"
	r := newReplay(t)
	r.send("connect")
	r.send("sendmsg\ncall-command: execute\nexecute-app-name: answer")
	r.send("api bgapi originate {origination_uuid=" + leg + "}" + simswitch.Endpoint("a1") + " &park()")
	agent := testswitch.Rings(t, r.phone)
	require.NoError(t, agent.Answer())
	r.conn.Close()
	r.conn = r.node.accept()
	r.before(func() {
		testswitch.Talking(t, r.caller, agent)
		r.caller.Hangup()
	}, "Content-Type", "text/disconnect-notice")
	recorded, simulated := r.run(transcript(t, "resumed-after-node-death"))
	require.Equal(t, recorded, simulated)
}

func TestTheReplayNoticesADifference(t *testing.T) {
	original := transcript(t, "answered")
	unbridge := regexp.MustCompile(`#### switch .*\n.*\n.*\n\nEvent-Name: CHANNEL_UNBRIDGE\n[^#]*`).FindString(original)
	for name, change := range map[string][2]string{
		"in a header":      {"Application-Response: PLAYBACK%20ERROR", "Application-Response: PLAYBACK%20ENDED"},
		"in a body":        {"\n\n+OK 1d217fe3", "\n\n-NO 1d217fe3"},
		"an event to omit": {unbridge, ""},
	} {
		t.Run(name, func(t *testing.T) {
			recorded, simulated := answeredCall(t).run(strings.Replace(original, change[0], change[1], 1))
			require.NotEqual(t, recorded, simulated)
		})
	}
}
