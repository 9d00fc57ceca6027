package testswitch_test

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
	"holdfast/internal/testswitch/eslpeer"
)

const (
	musicHz = 700
	music   = "tone_stream://%(1000,0,700);loops=-1"
	token   = "NODEA"
)

var jane = telephony.Party{Number: "15550100", Name: "Jane"}

// parallel runs a test on each switch, beside the other tests: most of their time is the switch's timers.
func parallel(t *testing.T, test func(t *testing.T, site testswitch.Site)) {
	t.Parallel()
	testswitch.Each(t, test)
}

// nodes stands in for several nodes, and yields their sockets in order of arrival.
type nodes struct {
	t         *testing.T
	addresses []string
	listeners []net.Listener
	sockets   chan *socket
}

func listen(t *testing.T, count int) *nodes {
	n := &nodes{t: t, sockets: make(chan *socket, 1000)}
	for i := range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		n.addresses, n.listeners = append(n.addresses, listener.Addr().String()), append(n.listeners, listener)
		go func() {
			for {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				n.sockets <- &socket{Conn: eslpeer.New(conn), t: t, node: i, arrived: time.Now()}
			}
		}()
	}
	return n
}

func (n *nodes) accept() *socket {
	n.t.Helper()
	select {
	case s := <-n.sockets:
		n.t.Cleanup(s.Close)
		return s
	case <-time.After(testswitch.Patience):
		n.t.Fatal("the switch opened no socket")
		return nil
	}
}

// A socket sends the commands that a node sends, and fails the test on any error.
type socket struct {
	*eslpeer.Conn
	t       *testing.T
	node    int
	arrived time.Time
	call    eslpeer.Frame // the reply to connect
	uuid    string
}

func login(t *testing.T, sw telephony.Switch) *socket {
	conn, err := eslpeer.Login(sw.ESL())
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return &socket{Conn: conn, t: t}
}

// send replaces <U> with the caller's UUID.
func (s *socket) send(command string) eslpeer.Frame {
	s.t.Helper()
	reply, err := s.Command(strings.ReplaceAll(command, "<U>", s.uuid))
	require.NoError(s.t, err, command)
	return reply
}

func (s *socket) api(command string) string {
	s.t.Helper()
	return s.send("api " + command).Body
}

func (s *socket) await(headers ...string) eslpeer.Frame {
	s.t.Helper()
	frame, err := s.Await(headers...)
	require.NoError(s.t, err, "waiting for %q", headers)
	return frame
}

func (s *socket) connect() *socket {
	s.t.Helper()
	s.call = s.send("connect")
	s.uuid = s.call.Get("Unique-ID")
	s.send("linger")
	s.send("filter Unique-ID <U>")
	s.send("event plain CHANNEL_EXECUTE_COMPLETE CHANNEL_HANGUP CHANNEL_PARK CHANNEL_BRIDGE DTMF BACKGROUND_JOB")
	return s
}

// take claims the call, cancels the dialplan's timers and answers.
func (s *socket) take() *socket {
	s.t.Helper()
	s.connect()
	s.api("eval ${uuid_setvar_multi(<U> holdfast_owner=" + token + ";hangup_after_bridge=true;holdfast_tries=)}" +
		"${sched_del(holdfast-watchdog-<U>)}${sched_del(holdfast-outage-<U>)}")
	s.completed(s.execute("answer", ""))
	return s
}

// hold takes the call and waits until the caller hears music.
func (s *socket) hold(caller telephony.Leg) *socket {
	s.t.Helper()
	s.take().execute("playback", music)
	testswitch.HearsTone(s.t, caller, musicHz)
	return s
}

func (s *socket) execute(app, argument string) (id string) {
	s.t.Helper()
	id = uuid.NewString()
	command := "sendmsg <U>\r\nCall-Command: execute\r\nEvent-Lock: true\r\nEvent-Uuid: " + id + "\r\nExecute-App-Name: " + app
	if argument != "" {
		command += "\r\nExecute-App-Arg: " + argument
	}
	require.Equal(s.t, "+OK", s.send(command).Get("Reply-Text"))
	return id
}

// completed waits for an application to end, and returns its response.
func (s *socket) completed(id string) string {
	s.t.Helper()
	return s.await("Event-Name", "CHANNEL_EXECUTE_COMPLETE", "Application-UUID", id).Get("Application-Response")
}

// ring starts an originate. The leg's UUID is also the job's.
func (s *socket) ring(endpoint string, variables ...string) (leg string) {
	s.t.Helper()
	leg = uuid.NewString()
	s.send("filter Unique-ID " + leg)
	s.send("filter Job-UUID " + leg)
	s.originate(leg, endpoint, variables...)
	return leg
}

func (s *socket) originate(leg, endpoint string, variables ...string) {
	s.t.Helper()
	variables = append([]string{"origination_uuid=" + leg, "ignore_early_media=true", "holdfast_offer=" + leg}, variables...)
	reply := s.api(fmt.Sprintf("bgapi uuid:%s originate {%s}%s &park()", leg, strings.Join(variables, ","), endpoint))
	require.Equal(s.t, "+OK Job-UUID: "+leg+"\n", reply)
}

func (s *socket) job(id string) string {
	s.t.Helper()
	return s.await("Event-Name", "BACKGROUND_JOB", "Job-UUID", id).Body
}

// pickUp rings a phone and answers it.
func (s *socket) pickUp(phone telephony.Phone, variables ...string) (agent telephony.Leg, leg string) {
	s.t.Helper()
	leg = s.ring(phone.Endpoint(), variables...)
	agent = testswitch.Rings(s.t, phone)
	require.NoError(s.t, agent.Answer())
	require.Equal(s.t, "+OK "+leg+"\n", s.job(leg))
	s.await("Event-Name", "CHANNEL_PARK", "Unique-ID", leg)
	return agent, leg
}

// bridge is fenced by the owner's token.
func (s *socket) bridge(owner, leg string) string {
	s.t.Helper()
	return s.api("eval ${uuid_bridge(${cond(${uuid_getvar(<U> holdfast_owner)} == " + owner + " ? <U> : none)} " + leg + ")}" +
		"${uuid_setvar(${cond(${uuid_getvar(<U> bridge_uuid)} == " + leg + " ? <U> : none)} socket_resume false)}")
}

// talk connects the caller to a phone.
func (s *socket) talk(caller telephony.Leg, phone telephony.Phone) (agent telephony.Leg, leg string) {
	s.t.Helper()
	agent, leg = s.pickUp(phone)
	require.Equal(s.t, "+OK "+leg+"\n+OK\n", s.bridge(token, leg))
	testswitch.Talking(s.t, caller, agent)
	return agent, leg
}

func dial(t *testing.T, sw telephony.Switch, number string) telephony.Leg {
	leg, err := sw.Dial(jane, number)
	require.NoError(t, err)
	return leg
}

func addPhone(t *testing.T, site testswitch.Site, name string) telephony.Phone {
	phone, err := site.AddPhone(name)
	require.NoError(t, err)
	return phone
}

// staysUp is the one wait that must be for a time: it shows that something does not happen.
func staysUp(t *testing.T, leg telephony.Leg) {
	t.Helper()
	select {
	case <-leg.Ended():
		t.Fatalf("the leg ended: %+v", leg.Ending())
	case <-time.After(300 * time.Millisecond):
	}
}
