// Package simswitch simulates a FreeSWITCH and its phones, without SIP or
// audio. It speaks real ESL over TCP and interprets a real XML dialplan.
//
// It copies the real switch's traps as well as its features, since code that
// avoids them here must avoid them there. Recorded transcripts, and the tests
// in testswitch that run on both, hold it to that. It does not reproduce the
// races between the real switch's threads, and it lacks what Holdfast never
// uses: synchronous sockets, JSON events, negated filters, recordings' files, PCRE's extensions.
package simswitch

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"sync"
	"time"

	"holdfast/internal/telephony"
)

// Options configure a switch, which keeps the maps: do not change them afterwards.
type Options struct {
	Dialplan string              // <extension> elements, for the context "public"
	Listen   string              // of the inbound event socket; a free loopback port if empty
	Password string              // random if empty
	Network  *Network            // the phones, to share them with other switches
	Sounds   map[string]Sound    // the files and streams that exist, by path
	Users    map[string][]string // "user/NAME" rings all of these endpoints together
	Record   func(path string)   // if set, is told of each recording as it starts, and must not block
}

// A Switch implements telephony.Switch. Kill it when done.
type Switch struct {
	options  Options
	dialplan *dialplan

	mu   sync.Mutex
	core *core // of the latest run
}

// New starts a switch.
func New(options Options) (*Switch, error) {
	plan, err := parseDialplan(options.Dialplan)
	if err != nil {
		return nil, fmt.Errorf("dialplan: %w", err)
	}
	options.Password = cmp.Or(options.Password, rand.Text())
	options.Network = cmp.Or(options.Network, NewNetwork())
	listener, err := net.Listen("tcp", cmp.Or(options.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	options.Listen = listener.Addr().String()
	return &Switch{options: options, dialplan: plan, core: startCore(options, plan, listener)}, nil
}

// Start implements telephony.Switch.
func (s *Switch) Start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.core.ctx.Err() == nil {
		return nil
	}
	listener, err := net.Listen("tcp", s.options.Listen)
	if err != nil {
		return err
	}
	s.core = startCore(s.options, s.dialplan, listener)
	return nil
}

// Kill implements telephony.Switch. It waits for the switch's goroutines.
func (s *Switch) Kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.core.kill()
}

// ESL implements telephony.Switch.
func (s *Switch) ESL() (address, password string) { return s.options.Listen, s.options.Password }

// AddPhone implements telephony.Switch.
func (s *Switch) AddPhone(name string) (telephony.Phone, error) {
	return s.options.Network.AddPhone(name)
}

// Dial implements telephony.Switch.
func (s *Switch) Dial(from telephony.Party, number string) (telephony.Leg, error) {
	return s.dial(from, number, false)
}

// DialAs implements telephony.Switch.
func (s *Switch) DialAs(user, number string) (telephony.Leg, error) {
	return s.dial(telephony.Party{Number: user}, number, true)
}

func (s *Switch) dial(from telephony.Party, number string, authenticated bool) (telephony.Leg, error) {
	s.mu.Lock()
	c := s.core
	s.mu.Unlock()
	var l *leg
	if !c.do(func() { l = c.admit(from, number, authenticated) }) {
		return nil, telephony.ErrDown
	}
	return l, nil
}

// A Sound is a file or a stream that the switch can play.
type Sound struct {
	Hz     int           // what a leg hears
	Length time.Duration // zero for a stream, which never ends
}
