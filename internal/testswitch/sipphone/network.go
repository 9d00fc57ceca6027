// Package sipphone is just enough SIP and RTP to be a caller's or an agent's
// phone on a real switch, over UDP on loopback.
package sipphone

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"

	"holdfast/internal/telephony"
)

// A Network is a set of phones that recognise each other's voices. They share
// one SIP socket, and are told apart by user name.
type Network struct {
	conn    *net.UDPConn
	workers sync.WaitGroup

	mu      sync.Mutex // guards these, and the signalling state of every leg
	phones  map[string]*phone
	dialogs map[string]*leg // by Call-ID; ended legs stay, to answer repeats
	voices  []*leg          // by the number that their audio carries
	closed  bool
}

// NewNetwork opens the SIP socket.
func NewNetwork() (*Network, error) {
	conn, err := listen()
	if err != nil {
		return nil, err
	}
	// A burst of calls would overflow the default buffer. The kernel may grant less.
	_ = conn.SetReadBuffer(4 << 20)
	n := &Network{conn: conn, phones: map[string]*phone{}, dialogs: map[string]*leg{}}
	n.workers.Go(n.receive)
	return n, nil
}

func listen() (*net.UDPConn, error) {
	return net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
}

// Close drops every leg without a word, and waits for the goroutines.
func (n *Network) Close() {
	n.mu.Lock()
	n.closed = true
	for _, l := range n.dialogs {
		l.lose()
	}
	n.mu.Unlock()
	_ = n.conn.Close()
	n.workers.Wait()
}

// Lose ends the legs of a switch that has crashed.
func (n *Network) Lose(switchAddr netip.AddrPort) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, l := range n.dialogs {
		if l.peer == switchAddr {
			l.lose()
		}
	}
}

// Dial calls a number on the switch that listens at switchAddr.
func (n *Network) Dial(switchAddr netip.AddrPort, from telephony.Party, number string) (telephony.Leg, error) {
	return n.dial(switchAddr, from, number)
}

// DialAs is Dial for a user of the directory who has no password.
func (n *Network) DialAs(switchAddr netip.AddrPort, user, number string) (telephony.Leg, error) {
	// Credentials that are out of date draw a challenge from a switch that would not ask for any.
	return n.dial(switchAddr, telephony.Party{Number: user}, number, credentials(user, "old"))
}

func credentials(user, nonce string) string {
	return fmt.Sprintf(`Proxy-Authorization: Digest username=%q, realm="127.0.0.1", nonce=%q, uri="sip:127.0.0.1", response="none"`, user, nonce)
}

func (n *Network) dial(switchAddr netip.AddrPort, from telephony.Party, number string, headers ...string) (telephony.Leg, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	l, err := n.newLeg(rand.Text(), switchAddr, from)
	if err != nil {
		return nil, err
	}
	l.target = sipURI(number, switchAddr.String())
	l.local, l.remote = formatParty(from, "127.0.0.1")+localTag, "<"+l.target+">"
	l.call(headers...)
	return l, nil
}

// AddPhone implements that method of telephony.Switch.
func (n *Network) AddPhone(name string) (telephony.Phone, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.phones[name] != nil {
		return nil, errors.New("there is already a phone named " + name)
	}
	p := &phone{network: n, name: name, incoming: make(chan telephony.Leg, telephony.Backlog)}
	n.phones[name] = p
	return p, nil
}

func (n *Network) receive() {
	packet := make([]byte, 1<<16)
	for {
		size, from, err := n.conn.ReadFromUDPAddrPort(packet)
		if err != nil {
			return
		}
		if m, ok := parseMessage(string(packet[:size])); ok {
			n.dispatch(m, from)
		}
	}
}

func (n *Network) dispatch(m message, from netip.AddrPort) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch l := n.dialogs[m.header("Call-ID")]; {
	case l != nil && m.method == "":
		l.onResponse(m)
	case l != nil:
		l.onRequest(m)
	case m.method == "INVITE":
		n.ring(m, from)
	case m.method != "" && m.method != "ACK":
		n.send(m.response(481), from)
	}
}

func (n *Network) ring(invite message, from netip.AddrPort) {
	p := n.phones[parseParty(invite.uri).Number]
	if status := p.refusal(); status != 0 {
		n.send(invite.response(status), from)
		return
	}
	l, err := n.newLeg(invite.header("Call-ID"), from, parseParty(invite.header("From")))
	if err != nil {
		n.send(invite.response(500), from)
		return
	}
	l.incoming, l.invite, l.target = true, invite, address(invite.header("Contact"))
	l.local, l.remote = invite.header("To")+localTag, invite.header("From")
	l.respond(180)
	p.incoming <- l
}

// send ignores errors: UDP may lose any packet, and transactions repeat.
func (n *Network) send(m message, to netip.AddrPort) {
	_, _ = n.conn.WriteToUDPAddrPort(m.bytes(), to)
}

type phone struct {
	network   *Network
	name      string
	incoming  chan telephony.Leg
	unplugged bool
}

func (p *phone) Endpoint() string {
	return "sofia/internal/" + p.name + "@" + p.network.conn.LocalAddr().String()
}

func (p *phone) Incoming() <-chan telephony.Leg { return p.incoming }

func (p *phone) Unplug(unplugged bool) {
	p.network.mu.Lock()
	defer p.network.mu.Unlock()
	p.unplugged = unplugged
}

// refusal is the SIP status with which the phone refuses calls, or zero.
func (p *phone) refusal() int {
	switch {
	case p == nil:
		return 404
	case p.unplugged:
		return 480
	case len(p.incoming) == cap(p.incoming):
		return 486
	}
	return 0
}
