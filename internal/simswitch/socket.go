package simswitch

import (
	"bufio"
	"fmt"
	"net"
	"slices"
	"time"
)

const (
	// greetingLimit is how long the switch waits for "connect" or "auth".
	greetingLimit = 25 * time.Second
	goodbye       = "Disconnected, goodbye.\nSee you at ClueCon! http://www.cluecon.com/\n"
)

// A socket is an event socket of either direction.
type socket struct {
	core        *core
	wire        *wire
	channel     *channel     // of an outbound socket
	application *application // that opened it
	authorised  bool
	events      map[string]bool
	filters     map[filter]bool
	linger      int // seconds; negative for ever
	jobs        int // started by the plain bgapi command
	closed      bool

	// The events that a command causes follow its reply.
	busy bool
	held []string
}

func (c *core) open(conn net.Conn, ch *channel) *socket {
	s := &socket{core: c, wire: c.newWire(conn), channel: ch, authorised: ch != nil, events: map[string]bool{}, filters: map[filter]bool{}}
	c.workers.Go(func() {
		s.serve(conn)
		c.do(s.close)
	})
	return s
}

func (s *socket) serve(conn net.Conn) {
	reader := bufio.NewReader(conn)
	replied := make(chan struct{}, 1)
	_ = conn.SetReadDeadline(time.Now().Add(greetingLimit))
	corked := false
	uncork := func() {
		if corked {
			s.wire.flush()
		}
		corked = false
	}
	defer uncork()
	for first := true; ; first = false {
		q, err := readRequest(reader)
		if err != nil {
			return
		}
		if first {
			_ = conn.SetReadDeadline(time.Time{})
		}
		// The replies to commands that came together leave together.
		corked = corked || s.wire.cork()
		s.core.do(func() { s.handle(q, replied) })
		if len(replied) == 0 || reader.Buffered() == 0 {
			uncork()
		}
		select {
		case <-replied:
		case <-s.core.ctx.Done():
			return
		}
	}
}

func (s *socket) handle(q request, replied chan<- struct{}) {
	if s.closed {
		replied <- struct{}{}
		return
	}
	s.busy = true
	s.obey(q, func(reply string) {
		s.wire.send(append([]string{reply}, s.held...)...)
		s.busy, s.held = false, nil
		replied <- struct{}{}
	})
}

func (s *socket) notify(texts ...string) {
	if s.busy {
		s.held = append(s.held, texts...)
	} else {
		s.wire.send(texts...)
	}
}

func (s *socket) channelEnded() {
	if s.linger == 0 {
		s.core.later(s.close)
		return
	}
	s.notify(fmt.Sprintf("Content-Type: text/disconnect-notice\nControlled-Session-UUID: %s\n"+
		"Content-Disposition: linger\nLinger-Time: %d\nContent-Length: 0\n\n", s.channel.uuid, s.linger))
	if s.linger > 0 {
		s.core.afterSeconds(s.linger+1, s.close)
	}
}

func (s *socket) close() {
	if !s.closed {
		s.closed = true
		for f := range s.filters {
			s.core.audience.remove(s, f)
		}
		s.release()
	}
}

// release is put off until the socket's jobs end, and so is the caller's reconnection.
func (s *socket) release() {
	if !s.closed || s.jobs > 0 {
		return
	}
	notice := "Content-Type: text/disconnect-notice\n"
	if ch := s.channel; ch != nil {
		notice += "Controlled-Session-UUID: " + ch.uuid + "\nContent-Disposition: disconnect\n"
		ch.loseSocket(s)
	}
	s.wire.sendLast(fmt.Sprintf("%sContent-Length: %d\n\n%s", notice, len(goodbye), goodbye))
}

// loseSocket does not ask whether the socket is the channel's latest: closing
// a superseded one disturbs the call just as much.
func (ch *channel) loseSocket(s *socket) {
	ch.sockets = slices.DeleteFunc(ch.sockets, func(other *socket) bool { return other == s })
	if isTrue(ch.variables["socket_resume"]) {
		ch.reset()
		return
	}
	for _, a := range ch.running {
		if a.parked {
			ch.end(a)
		}
	}
	s.parkChannel()
}

// parkChannel ends the socket application's wait for its peer.
func (s *socket) parkChannel() {
	if a := s.application; !a.done && !a.parked && s.channel.state == executing {
		s.channel.park(a)
	}
}
