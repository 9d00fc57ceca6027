package simswitch

import (
	"errors"
	"sync"

	"holdfast/internal/telephony"
)

const (
	// profile starts the dial string of every phone.
	profile = "sofia/internal/"
	// phoneHost ends it. Nothing listens at any other host.
	phoneHost = "phones.invalid"
	// domain holds every user of the directory.
	domain = "127.0.0.1"
)

// A Network is phones that any number of switches can ring.
type Network struct {
	mu     sync.Mutex
	phones map[string]*phone // by endpoint
}

// NewNetwork returns a network with no phones.
func NewNetwork() *Network { return &Network{phones: map[string]*phone{}} }

// Endpoint is the dial string that a phone of this name has on any network.
func Endpoint(name string) string { return profile + name + "@" + phoneHost }

// AddPhone implements that method of telephony.Switch.
func (n *Network) AddPhone(name string) (telephony.Phone, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := &phone{network: n, endpoint: Endpoint(name), incoming: make(chan telephony.Leg, telephony.Backlog)}
	if n.phones[p.endpoint] != nil {
		return nil, errors.New("there is already a phone named " + name)
	}
	n.phones[p.endpoint] = p
	return p, nil
}

// ring returns the SIP status with which the phone refuses the leg, or zero.
func (n *Network) ring(endpoint string, l *leg) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := n.phones[endpoint]
	if p == nil {
		return 404
	}
	if p.unplugged {
		return 480
	}
	select {
	case p.incoming <- l:
		return 0
	default:
		return 486
	}
}

type phone struct {
	network   *Network
	endpoint  string
	incoming  chan telephony.Leg
	unplugged bool
}

func (p *phone) Endpoint() string { return p.endpoint }

func (p *phone) Incoming() <-chan telephony.Leg { return p.incoming }

func (p *phone) Unplug(unplugged bool) {
	p.network.mu.Lock()
	defer p.network.mu.Unlock()
	p.unplugged = unplugged
}
