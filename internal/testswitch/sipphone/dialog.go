package sipphone

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"time"
)

const (
	// repeatEvery and repeats stand in for SIP's timers: a loaded machine drops
	// packets even on loopback.
	repeatEvery = 500 * time.Millisecond
	repeats     = 20
)

// A dialog composes a leg's messages and repeats them until they are confirmed.
type dialog struct {
	network       *Network
	peer          netip.AddrPort
	callID        string
	local, remote string // the From and To of our requests
	target        string
	sequence      int
	incoming      bool
	invite        message
	invites       int                // how many this side has sent, which numbers the last
	lastResponse  message            // to an incoming INVITE
	unconfirmed   map[string]message // by transaction
}

func (d *dialog) request(method string) message {
	d.sequence++
	return d.compose(method, d.sequence)
}

func (d *dialog) compose(method string, sequence int) message {
	return message{method: method, uri: d.target, headers: []string{
		fmt.Sprintf("Via: SIP/2.0/UDP %s;branch=z9hG4bK%s", d.network.conn.LocalAddr(), rand.Text()),
		"From: " + d.local,
		"To: " + d.remote,
		"Call-ID: " + d.callID,
		fmt.Sprintf("CSeq: %d %s", sequence, method),
		"Max-Forwards: 70",
		d.contact(),
	}}
}

// inInviteTransaction composes a CANCEL, or the ACK of a refusal, which reuse the INVITE's branch.
func (d *dialog) inInviteTransaction(method, to string) message {
	m := d.compose(method, d.invites)
	m.uri, m.headers[0], m.headers[2] = d.invite.uri, "Via: "+d.invite.header("Via"), "To: "+to
	return m
}

func (d *dialog) contact() string {
	return "Contact: <" + sipURI("phone", d.network.conn.LocalAddr().String()) + ">"
}

// transaction tells our requests from our response, since each side numbers its own.
func (m message) transaction() string {
	if m.method == "" {
		return "response"
	}
	return m.header("CSeq")
}

func (d *dialog) transact(m message) {
	d.unconfirmed[m.transaction()] = m
	d.repeat(m.transaction(), repeats)
}

func (d *dialog) repeat(transaction string, left int) {
	m, ok := d.unconfirmed[transaction]
	if !ok || left == 0 {
		return
	}
	d.network.send(m, d.peer)
	time.AfterFunc(repeatEvery, func() {
		d.network.mu.Lock()
		defer d.network.mu.Unlock()
		d.repeat(transaction, left-1)
	})
}
