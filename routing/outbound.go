package routing

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Why a call cannot be placed.
var (
	ErrNoDialling = errors.New("the site has no callback settings, so it dials nobody")
	ErrNotAllowed = errors.New("the site's callback rules do not allow that number")
	ErrOnThePhone = errors.New("the agent is on the phone")
	ErrNoPhone    = errors.New("the agent has no endpoint")
	ErrNoOwnQueue = errors.New("the agent has the skills of no queue, so name one for the call")
)

// An Outbound asks for a call from an agent to a customer.
type Outbound struct {
	Agent, Number string
	// Queue gives the call its terms, such as recording and wrap-up.
	Queue string
	// Dialplan is as in a [Call].
	Dialplan string
}

// Place starts such a call and returns its key. It is a callback that stands in no line: it has
// one offer, to an agent who need be only off the phone, and ends if either side does not answer.
func (c *Change) Place(o Outbound, contactID, offerID string) (key string, err error) {
	a, err := c.present(o.Agent)
	switch rules := c.site().Callback; {
	case err != nil:
		return "", err
	case rules == nil:
		return "", ErrNoDialling
	case !rules.Allows(o.Number):
		return "", ErrNotAllowed
	case a.Endpoint == "":
		return "", ErrNoPhone
	case a.Offer != "" || len(a.Direct) > 0:
		return "", ErrOnThePhone
	case o.Queue == "":
		return "", ErrNoOwnQueue
	case c.floor.index.halls[o.Queue] == nil:
		return "", ErrNoQueue
	}
	key = o.Number + ":" + contactID
	ct := Contact{
		Call: Call{
			Key: key, Visit: 1, Caller: o.Number, Dialled: c.setup().numberOf(o.Queue), Dialplan: o.Dialplan,
			Class: c.floor.ClassOf(o.Number), Queue: o.Queue, ArrivedAt: c.now, JoinedAt: c.now,
		},
		Owner: Owner{Token: key, Claim: 1, Grip: Conducted}, Phase: Waiting, Rank: c.now, AsOf: c.now, Callback: &Callback{}, Outbound: true,
	}
	c.saveContact(&ct, ContactArrived, c.now, nil, "")
	c.saveContact(&ct, ContactQueued, c.now, nil, "")
	c.offer(&ct, newOffer(offerID, c.queue(o.Queue), &ct, &a, c.now))
	return key, nil
}

// numberOf returns a number on which a customer can ring a queue back, or failing that the site.
func (c *Config) numberOf(queue string) string {
	own, _ := find(c.Numbers, func(n Number) bool { return n.leadsTo(queue) })
	other, _ := find(c.Numbers, func(n Number) bool { return n.Action == "" })
	return cmp.Or(own.Number, other.Number)
}

func (d Destination) leadsTo(queue string) bool {
	return slices.ContainsFunc(d.withMenus(), func(to Destination) bool { return to.Queue == queue })
}

// withMenus returns the destination, and all that its menus lead to.
func (d Destination) withMenus() []Destination {
	all := []Destination{d}
	if d.Menu != nil {
		for _, option := range append(slices.Collect(maps.Values(d.Menu.Options)), d.Menu.Default) {
			all = append(all, option.withMenus()...)
		}
	}
	return all
}
