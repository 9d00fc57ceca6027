package simswitch_test

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"holdfast/internal/simswitch"
	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
	"holdfast/internal/testswitch/eslpeer"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A node is a listener, and a switch that sends it every call.
type node struct {
	t        testing.TB
	listener *net.TCPListener
	sw       *simswitch.Switch
}

func newNode(t testing.TB) *node {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return &node{t: t, listener: listener, sw: start(t, `<extension><condition>
		<action application="set" data="socket_resume=true"/>
		<action application="socket" data="`+listener.Addr().String()+` async full"/>
		<action application="transfer" data="2000"/>
	</condition></extension>`)}
}

func start(t testing.TB, dialplan string) *simswitch.Switch {
	sw, err := simswitch.New(simswitch.Options{Dialplan: dialplan})
	require.NoError(t, err)
	t.Cleanup(sw.Kill)
	return sw
}

func (n *node) call() (telephony.Leg, *eslpeer.Conn) {
	caller, err := n.sw.Dial(telephony.Party{Number: "15550100"}, "2000")
	require.NoError(n.t, err)
	return caller, n.accept()
}

func (n *node) accept() *eslpeer.Conn {
	require.NoError(n.t, n.listener.SetDeadline(time.Now().Add(testswitch.Patience)))
	conn, err := n.listener.Accept()
	require.NoError(n.t, err)
	n.t.Cleanup(func() { _ = conn.Close() })
	return eslpeer.New(conn)
}

func TestABrokenDialplanIsRefused(t *testing.T) {
	for _, dialplan := range []string{`<extension>`, `<extension><condition field="x" expression="("/></extension>`} {
		_, err := simswitch.New(simswitch.Options{Dialplan: dialplan})
		require.ErrorContains(t, err, "dialplan")
	}
}

func TestADialplanThatLoopsEndsTheCall(t *testing.T) {
	sw := start(t, `<extension><condition><action application="transfer" data="again"/></condition></extension>`)
	caller, err := sw.Dial(telephony.Party{}, "1")
	require.NoError(t, err)
	require.Equal(t, telephony.Ending{By: telephony.BySwitch, Status: 483}, testswitch.Ends(t, caller))
}

func TestAPeerThatReadsNothingDelaysNobodyElse(t *testing.T) {
	n := newNode(t)
	_, deaf := n.call()
	// More than the kernel buffers.
	require.NoError(t, deaf.Write("connect\n\n"+strings.Repeat("api echo "+strings.Repeat("x", 1<<20)+"\n\n", 16)))
	_, other := n.call()
	_, err := other.Command("connect")
	require.NoError(t, err)
}

// BenchmarkCall takes whole calls, from dialling to hanging up, while others
// hold. Its time, most of which is the wait for the bridge, must not grow with their number.
func BenchmarkCall(b *testing.B) {
	for name, holding := range map[string]int{"alone": 0, "among 5000": 5000} {
		b.Run(name, func(b *testing.B) {
			n := newNode(b)
			phone, err := n.sw.AddPhone("ann")
			require.NoError(b, err)
			hold := func() (telephony.Leg, *eslpeer.Conn, string) {
				caller, conn := n.call()
				reply, err := conn.Command("connect")
				require.NoError(b, err)
				id := reply.Get("Unique-ID")
				require.NoError(b, conn.Write("linger\n\nfilter Unique-ID "+id+"\n\nevent plain ALL\n\n"+
					"sendmsg\ncall-command: execute\nexecute-app-name: answer\n\n"+
					"sendmsg\ncall-command: execute\nexecute-app-name: playback\nexecute-app-arg: tone_stream://%(1000,0,440);loops=-1\n\n"))
				return caller, conn, id
			}
			for range holding {
				hold()
			}
			for b.Loop() {
				caller, conn, id := hold()
				require.NoError(b, conn.Write("api bgapi originate {origination_uuid=b"+id+",offer="+id+"}"+phone.Endpoint()+" &park()\n\n"))
				require.NoError(b, testswitch.Rings(b, phone).Answer())
				require.NoError(b, conn.Write("api uuid_bridge "+id+" b"+id+"\n\napi hupall NORMAL_CLEARING offer "+id+"\n\n"))
				testswitch.Ends(b, caller)
				conn.Close()
			}
		})
	}
}
