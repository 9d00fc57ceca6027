package sipphone

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"holdfast/internal/telephony"
)

// A leg is one SIP dialog and its audio.
type leg struct {
	*telephony.Progress
	dialog
	caller telephony.Party
	media  *media
}

func (n *Network) newLeg(callID string, peer netip.AddrPort, caller telephony.Party) (*leg, error) {
	if n.closed {
		return nil, net.ErrClosed
	}
	m, err := newMedia(uint32(len(n.voices)), &n.workers)
	if err != nil {
		return nil, err
	}
	l := &leg{Progress: telephony.NewProgress(), caller: caller, media: m}
	l.dialog = dialog{network: n, callID: callID, peer: peer, unconfirmed: map[string]message{}}
	n.dialogs[callID] = l
	n.voices = append(n.voices, l)
	return l, nil
}

func (l *leg) Caller() telephony.Party { return l.caller }

var challenge = regexp.MustCompile(`nonce="([^"]+)"`)

// call sends an INVITE.
func (l *leg) call(headers ...string) {
	l.invites++
	l.invite = l.request("INVITE").with(sdpType, l.media.sdp())
	l.invite.headers = append(l.invite.headers, headers...)
	l.transact(l.invite)
}

// when does something under the network's lock, if the leg's state allows it.
func (l *leg) when(allowed func() bool, do func()) error {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	if !allowed() {
		return telephony.ErrState
	}
	do()
	return nil
}

func (l *leg) offered() bool { return l.incoming && l.Ringing() }

func (l *leg) Answer() error {
	return l.when(l.offered, func() {
		l.respond(200)
		l.MarkAnswered()
	})
}

func (l *leg) EarlyMedia() error { return l.when(l.offered, func() { l.respond(183) }) }

func (l *leg) Reject(status int) error { return l.when(l.offered, func() { l.reject(status) }) }

func (l *leg) reject(status int) {
	l.respond(status)
	l.end(telephony.Ending{By: telephony.ByPhone, Status: status})
}

func (l *leg) Press(digit byte) error {
	return l.when(l.Up, func() {
		l.transact(l.request("INFO").with("application/dtmf-relay", fmt.Sprintf("Signal=%c\r\nDuration=100\r\n", digit)))
	})
}

func (l *leg) Transfer(number string) error {
	return l.when(l.Up, func() { l.refer(sipURI(number, l.peer.String())) })
}

func (l *leg) Join(other telephony.Leg) error {
	return l.when(l.Up, func() {
		second := other.(*leg)
		replaces := second.callID + ";to-tag=" + tagOf(second.remote) + ";from-tag=" + tagOf(second.local)
		l.refer(address(second.remote) + "?Replaces=" + url.QueryEscape(replaces))
	})
}

func tagOf(header string) string {
	_, tag, _ := strings.Cut(header, ";tag=")
	return tag
}

func (l *leg) refer(to string) {
	refer := l.request("REFER")
	refer.headers = append(refer.headers, "Refer-To: <"+to+">")
	l.transact(refer)
}

func (l *leg) Hum(hz int) { l.media.hum.Store(int32(hz)) }

func (l *leg) Vanish() { l.end(telephony.Ending{By: telephony.ByPhone}) }

func (l *leg) Hangup() {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	switch {
	case l.offered():
		l.reject(603)
	case l.Ringing():
		l.transact(l.inInviteTransaction("CANCEL", l.invite.header("To")))
	case l.Up():
		l.transact(l.request("BYE"))
	}
	l.end(telephony.Ending{By: telephony.ByPhone})
}

func (l *leg) Hears() telephony.Audio {
	if telephony.Done(l.Ended()) {
		return telephony.Audio{}
	}
	voice, tones := l.media.listen()
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	if voice >= 0 && voice < len(l.network.voices) {
		return telephony.Audio{Leg: l.network.voices[voice]}
	}
	return telephony.Audio{Tones: tones}
}

func (l *leg) end(ending telephony.Ending) {
	l.MarkEnded(ending)
	l.media.close()
}

// lose also stops repeating, or a restarted switch would get its predecessor's calls.
func (l *leg) lose() {
	clear(l.unconfirmed)
	l.end(telephony.Ending{By: telephony.Lost})
}

// respond answers the INVITE that rang this leg.
func (l *leg) respond(status int) {
	r := l.invite.response(status)
	r.headers = append(r.headers, l.contact())
	if status == 183 || status == 200 {
		r = r.with(sdpType, l.media.sdp())
		l.media.sendTo(l.invite.body)
	}
	l.lastResponse = r
	if status < 200 {
		l.network.send(r, l.peer)
		return
	}
	l.transact(r)
}

func (l *leg) onRequest(m message) {
	ok := m.response(200)
	switch m.method {
	case "ACK":
		delete(l.unconfirmed, l.lastResponse.transaction())
		return
	case "INVITE":
		if l.incoming && m.header("CSeq") == l.invite.header("CSeq") {
			l.network.send(l.lastResponse, l.peer)
			return
		}
		ok.headers = append(ok.headers, l.contact())
		ok = ok.with(sdpType, l.media.sdp())
	}
	l.network.send(ok, l.peer)
	switch {
	case m.method == "CANCEL" && l.offered():
		l.respond(487)
		l.end(telephony.Ending{By: telephony.BySwitch})
	case m.method == "BYE":
		l.end(telephony.Ending{By: telephony.BySwitch})
	}
}

func (l *leg) onResponse(m message) {
	toInvite := !l.incoming && m.header("CSeq") == l.invite.header("CSeq")
	if toInvite || m.status >= 200 {
		delete(l.unconfirmed, m.header("CSeq"))
	}
	switch {
	case !toInvite:
	case m.status < 200:
		l.media.sendTo(m.body)
	case m.status < 300:
		l.onAnswer(m)
	default:
		l.network.send(l.inInviteTransaction("ACK", m.header("To")), l.peer)
		if nonce := challenge.FindStringSubmatch(m.header("Proxy-Authenticate")); nonce != nil && l.invites == 1 && l.Ringing() {
			l.call(credentials(l.caller.Number, nonce[1]))
			return
		}
		l.end(telephony.Ending{By: telephony.BySwitch, Status: m.status})
	}
}

func (l *leg) onAnswer(m message) {
	first := l.remote != m.header("To")
	l.remote, l.target = m.header("To"), address(m.header("Contact"))
	l.network.send(l.compose("ACK", l.invites), l.peer)
	switch {
	case l.Ringing():
		l.media.sendTo(m.body)
		l.MarkAnswered()
	case first:
		// The answer crossed our CANCEL.
		l.transact(l.request("BYE"))
	}
}
