//go:build real

package loadtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testswitch"
)

// proxyAndSwitch starts a proxy whose switch is a peer, which shows all that gets through.
func proxyAndSwitch(t *testing.T) (*proxy, *peer) {
	t.Parallel()
	p, sw := newProxy(t), newPeer(t, serverIP)
	p.start(sw.addr)
	return p, sw
}

// connect makes a call through the proxy, and returns a BYE for it, and the Route that this needs.
func (p *proxy) connect(from, to *peer, invite request) (bye request, route string) {
	p.t.Helper()
	branch := from.send(p.addr, invite)
	to.respond(p.addr, to.receives("INVITE"), 200)
	answer := from.final(testswitch.Patience, branch)
	require.Equal(p.t, 200, answer.status())
	return request{
		method: "BYE", uri: strings.Trim(answer.header("Contact"), "<>"), user: invite.user,
		to: answer.header("To"), callID: answer.header("Call-ID"), sequence: 1,
	}, "Route: " + answer.header("Record-Route")
}

func TestAPhoneRegistersOnlyAsItself(t *testing.T) {
	p, sw := proxyAndSwitch(t)
	ann, password := p.plugIn("ann")
	p.site("phone", "bob")
	other := newPeer(t, strangerIP)
	for name, c := range map[string]struct {
		as, user, password string
		status             int
	}{
		"a wrong password": {"ann", "ann", "wrong", 401},
		"no password":      {"ann", "ann", "", 401},
		"an unknown user":  {"eve", "eve", password, 401},
		"a colleague":      {"bob", "ann", password, 403},
	} {
		require.Equal(t, c.status, other.ask(p.addr, other.signed(p.addr, p.registration(c.as), c.user, c.password)).status(), name)
	}
	require.Equal(t, 480, sw.ask(p.addr, p.invite("caller", "bob")).status())
	p.connect(sw, ann, p.invite("caller", "ann"))
	other.hearsNothing()

	stored, err := os.ReadFile(filepath.Join(p.Dir, "tables", "subscriber"))
	require.NoError(t, err)
	require.NotContains(t, string(stored), password)
}

func TestAPhoneIsRungWhereItLastRegisteredFrom(t *testing.T) {
	p, sw := proxyAndSwitch(t)
	old, oldPassword := p.plugIn("ann")
	elsewhere := newPeer(t, strangerIP)
	ann, _ := p.plugIn("ann", "Contact: <sip:ann@"+elsewhere.addr+">")
	require.Equal(t, 401, old.ask(p.addr, old.signed(p.addr, p.registration("ann"), "ann", oldPassword)).status())
	p.connect(sw, ann, p.invite("caller", "ann"))
	old.hearsNothing()
	elsewhere.hearsNothing()
}

func TestOnlyTrunksAndPhonesMayCall(t *testing.T) {
	p, sw := proxyAndSwitch(t)
	ann, password := p.plugIn("ann")
	for _, ip := range []string{strangerIP, serverIP} { // A switch is known by its port too.
		stranger := newPeer(t, ip)
		require.Equal(t, 407, stranger.ask(p.addr, p.invite("ann", "ann")).status())
		require.Equal(t, 407, stranger.ask(p.addr, stranger.signed(p.addr, p.invite("ann", "5000"), "ann", "wrong")).status())
	}
	require.Equal(t, 403, ann.ask(p.addr, ann.signed(p.addr, p.invite("bob", "5000"), "ann", password)).status())
	sw.hearsNothing()

	ann.send(p.addr, ann.signed(p.addr, p.invite("ann", "5000").with("P-Asserted-Identity: <sip:bob@holdfast>"), "ann", password))
	invite := sw.receives("INVITE")
	require.Empty(t, invite.header("P-Asserted-Identity")+invite.header("Proxy-Authorization"))
	sw.respond(p.addr, invite, 200)
	p.connect(newPeer(t, trunkIP), sw, p.invite("caller", "5000"))
}

func TestTheProxyRelaysForNobody(t *testing.T) {
	p, sw := proxyAndSwitch(t)
	trunk, stranger, third := newPeer(t, trunkIP), newPeer(t, strangerIP), newPeer(t, "127.0.0.5")
	thirdURI, viaProxy, viaThird := "sip:1@"+third.addr, "Route: <sip:"+p.addr+";lr>", "Route: <sip:"+third.addr+";lr>"

	// A trunk's call goes to a switch, whatever it asks for.
	bye, route := p.connect(trunk, sw, request{method: "INVITE", uri: thirdURI, user: "caller"}.with(viaProxy, viaThird))
	astray, another := bye, bye
	astray.uri, another.callID = thirdURI, "another"
	for name, r := range map[string]request{
		"a preloaded route":               request{method: "MESSAGE", uri: thirdURI, user: "eve"}.with(viaProxy, viaThird),
		"a dialog with no route":          bye,
		"a dialog with no seal":           bye.with(viaProxy),
		"the seal of another dialog":      another.with(route),
		"a real seal, to a third party":   astray.with(route),
		"a real seal, and a further hop":  bye.with(route, viaThird),
		"a real seal, and a strict route": bye.with(route, "Route: <sip:"+third.addr+">"),
	} {
		require.Contains(t, []int{403, 405}, stranger.ask(p.addr, r).status(), name)
		require.Contains(t, []int{403, 405}, trunk.ask(p.addr, r).status(), name)
		r.method = "ACK"
		stranger.send(p.addr, r)
	}
	require.Equal(t, 407, stranger.ask(p.addr, request{method: "INVITE", uri: thirdURI, user: "eve"}.with(viaProxy, viaThird)).status())
	stranger.respond(p.addr, message("Via: SIP/2.0/UDP "+p.addr+";branch=z9hG4bK1\r\nVia: SIP/2.0/UDP "+third.addr+";branch=z9hG4bK2\r\n"+
		"From: <sip:a@holdfast>;tag=a\r\nTo: <sip:b@holdfast>\r\nCall-ID: forged\r\nCSeq: 1 INVITE\r\n"), 200)
	sw.hearsNothing()

	bye.uri += ";maddr=127.0.0.5"
	trunk.send(p.addr, bye.with(route))
	sw.receives("BYE")
	third.hearsNothing()
}

func TestCallsAndRegistrationsOutliveTheProxy(t *testing.T) {
	p, sw := proxyAndSwitch(t)
	restart := func() {
		p.stop()
		p.start()
	}
	ann, _ := p.plugIn("ann")
	bye, route := p.connect(sw, ann, p.invite("caller", "ann"))
	restart()
	sw.send(p.addr, bye.with(route))
	ann.respond(p.addr, ann.receives("BYE"), 200)
	p.connect(sw, ann, p.invite("caller", "ann"))

	// So do changes to a registration that was read back from the file.
	replacement, password := p.plugIn("ann")
	restart()
	p.connect(sw, replacement, p.invite("caller", "ann"))
	ann.hearsNothing()
	leave := replacement.signed(p.addr, p.registration("ann").with("Expires: 0"), "ann", password)
	require.Equal(t, 200, replacement.ask(p.addr, leave).status())
	restart()
	require.Equal(t, 480, sw.ask(p.addr, p.invite("caller", "ann")).status())
	require.NotContains(t, p.Log(), "ERROR")
}

func TestTheSiteScriptRefusesWhatWouldSpoilItsTables(t *testing.T) {
	p := newProxy(t)
	for _, args := range [][2]string{
		{"init", p.addr}, {"switch", serverIP}, {"trunk", "0.0.0.0/0"}, {"trunk", "127.0.0.256"},
		{"phone", ""}, {"phone", "a:b"}, {"phone", "a\nb"},
	} {
		output, err := exec.Command(deploy("opensips/site"), p.Dir, args[0], args[1]).CombinedOutput()
		require.Error(t, err, args)
		require.Contains(t, string(output), "site: ", args)
	}
}
