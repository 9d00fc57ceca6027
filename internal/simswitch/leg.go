package simswitch

import (
	"strings"
	"time"

	"holdfast/internal/telephony"
)

// A leg is the phone's end of a channel.
type leg struct {
	*telephony.Progress
	channel *channel
	caller  telephony.Party
}

func (l *leg) Caller() telephony.Party { return l.caller }

func (l *leg) act(allowed func() bool, action func(ch *channel)) error {
	err := telephony.ErrState
	l.channel.core.do(func() {
		if allowed() {
			action(l.channel)
			err = nil
		}
	})
	return err
}

func (l *leg) offered() bool { return l.channel.outbound && l.Ringing() }

func (l *leg) Answer() error { return l.act(l.offered, (*channel).answer) }

func (l *leg) EarlyMedia() error {
	return l.act(l.offered, func(ch *channel) {
		ch.media, ch.earlyMediaAt = true, time.Now().UnixMicro()
		if ch.ring != nil && !isTrue(ch.variables["ignore_early_media"]) {
			ch.ring.win(ch)
		}
	})
}

func (l *leg) Reject(status int) error {
	return l.act(l.offered, func(*channel) { l.reject(status) })
}

func (l *leg) reject(status int) {
	l.MarkEnded(telephony.Ending{By: telephony.ByPhone, Status: status})
	l.channel.refuse(status, phoneHost)
}

func (l *leg) Press(digit byte) error {
	return l.act(l.Up, func(ch *channel) {
		ch.emit("DTMF", "DTMF-Digit", string(digit), "DTMF-Duration", "800")
		terminators, ok := ch.variables["playback_terminators"]
		if !ok {
			terminators = "*"
		}
		if terminators == "any" || strings.Contains(terminators, string(digit)) {
			ch.breakPlayback()
		}
	})
}

func (l *leg) Transfer(number string) error {
	return l.act(l.Up, func(ch *channel) {
		if ch.state == bridged {
			ch.peer.transfer(number)
		}
	})
}

func (l *leg) Join(other telephony.Leg) error {
	return l.act(l.Up, func(ch *channel) {
		second := other.(*leg).channel
		if a, b := ch.peer, second.peer; ch.core.bridge(a, b) {
			ch.hangup(normalClearing)
			second.hangup(normalClearing)
		}
	})
}

func (l *leg) Hangup() {
	l.channel.core.do(func() {
		switch {
		case l.offered():
			l.reject(603)
		case l.Ringing():
			l.leave("recv_cancel", originatorCancel)
		case l.Up():
			l.channel.set("sip_term_status", "200")
			l.leave("recv_bye", normalClearing)
		}
	})
}

func (l *leg) leave(how, cause string) {
	l.MarkEnded(telephony.Ending{By: telephony.ByPhone})
	l.channel.hangup(cause)
	// Too late for CHANNEL_HANGUP, as on the real switch.
	l.channel.set(disposition, how)
}

func (l *leg) Hum(hz int) { l.channel.core.do(func() { l.channel.hum = hz }) }

func (l *leg) Vanish() {
	ch := l.channel
	ch.core.do(func() {
		l.MarkEnded(telephony.Ending{By: telephony.ByPhone})
		if timeout := milliseconds(ch.variables["media_timeout"]); timeout > 0 {
			ch.core.after(timeout, func() { ch.hangup("MEDIA_TIMEOUT") })
		}
	})
}

func (l *leg) Hears() (audio telephony.Audio) {
	l.channel.core.do(func() { audio = l.channel.hears() })
	return audio
}
