//go:build real && load

package loadtest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testswitch"
)

// A phone that gave up on the call would never hang up, and its caller would count as dropped.
func TestLoadPhonesHangUpThoughTheirInviteIsRepeated(t *testing.T) {
	phones, proxy := freeAddr(t, phoneIP), newPeer(t, serverIP)
	startPhones(t, phones, []time.Duration{time.Second})
	invite := request{method: "INVITE", uri: "sip:1001@" + phones, user: "caller", callID: "repeated"}
	answer := proxy.ask(phones, invite)
	require.Equal(t, 200, answer.status())
	proxy.send(phones, request{method: "ACK", uri: invite.uri, user: invite.user, callID: invite.callID, to: answer.header("To")})
	proxy.send(phones, invite)
	bye := proxy.await(testswitch.Patience, func(m message) bool { return m.is("BYE ") })
	require.Contains(t, bye.header("Reason"), "leg repeated ended")
}
