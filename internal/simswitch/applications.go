package simswitch

import (
	"cmp"
	"net"
	"strings"
	"time"
)

// begin reports whether the application exists.
func (ch *channel) begin(a *application) bool {
	a.done = true
	switch a.name {
	case "eval", "log", "set_zombie_exec":
	case "set":
		ch.assign(a.data)
	case "unset":
		ch.set(a.data, "")
	case "answer":
		if !ch.outbound {
			ch.answer()
		}
	case "hangup":
		ch.hangup(cmp.Or(a.data, normalClearing))
	case "transfer":
		ch.transfer(split(a.data, ' ', 4)...)
	case "playback":
		ch.play(a)
	case "endless_playback":
		ch.repeat(a, a.data, -1)
	case "loop_playback":
		count, sound, _ := strings.Cut(a.data, " ")
		ch.repeat(a, sound, leadingInt(count))
	case "eavesdrop":
		ch.eavesdrop(a)
	case "sleep":
		ch.wait(a, milliseconds(a.data))
	case "park":
		ch.park(a)
	case "socket":
		ch.dialOut(a)
	default:
		return false
	}
	return true
}

func (ch *channel) wait(a *application, length time.Duration) {
	a.done, a.receptive = false, true
	if length != forever {
		a.timer = ch.core.after(length, func() { ch.end(a) })
	}
}

func (ch *channel) play(a *application) {
	ch.media = true
	if a.data == "" {
		ch.set(responseVariable, "PLAYBACK ERROR")
		return
	}
	if a.recording = ch.core.findRecording(a.data); a.recording == nil {
		ch.set(responseVariable, "FILE NOT FOUND")
		return
	}
	ch.wait(a, a.recording.length())
}

// repeat plays a sound a number of times, or with -1 for ever.
func (ch *channel) repeat(a *application, sound string, times int) {
	if a.recording = ch.core.findRecording(sound); a.recording != nil {
		if ch.media = true; a.recording.loops > 0 {
			a.recording.loops *= times
		}
		ch.wait(a, a.recording.length())
		a.receptive = false // A key only starts it again.
	}
}

// breakPlayback stops a playback or a sleep that has begun. It is not remembered for the next.
func (ch *channel) breakPlayback() {
	if a := ch.current(); a != nil && a.receptive && !a.parked {
		ch.end(a)
	}
}

func (ch *channel) park(a *application) {
	a.done, a.receptive, a.parked = false, true, true
	if timeout := ch.variables["park_timeout"]; timeout != "" {
		ch.set("park_timeout", "")
		_, cause, _ := strings.Cut(timeout, ":")
		a.timer = ch.core.afterSeconds(leadingInt(timeout), func() {
			if !a.done {
				ch.hangup(cmp.Or(cause, normalClearing))
			}
		})
	}
	ch.emit("CHANNEL_PARK")
	ch.wake()
}

// dialOut connects to the first host that accepts. The channel parks when that host says "connect".
func (ch *channel) dialOut(a *application) {
	a.done = false
	c, hosts := ch.core, strings.Split(at(split(a.data, ' ', 2), 0), "|")
	c.workers.Go(func() {
		conn := c.dialAny(hosts)
		taken := false
		c.do(func() {
			if taken = conn != nil && !a.done; taken {
				s := c.open(conn, ch)
				s.application = a
				ch.sockets = append(ch.sockets, s)
			} else {
				ch.end(a)
			}
		})
		if conn != nil && !taken {
			_ = conn.Close()
		}
	})
}

func (c *core) dialAny(hosts []string) net.Conn {
	dialer := net.Dialer{KeepAlive: -1} // Its peers are on this machine.
	for _, host := range hosts {
		colon := strings.LastIndex(host, ":")
		if colon <= 0 {
			continue
		}
		if conn, err := dialer.DialContext(c.ctx, "tcp", net.JoinHostPort(host[:colon], host[colon+1:])); err == nil {
			return conn
		}
	}
	return nil
}
