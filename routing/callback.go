package routing

import (
	"strconv"
	"time"

	"github.com/google/uuid"
)

// A Callback is the part of a contact that stands in the queue for a caller who has hung up.
type Callback struct {
	// Attempts counts the calls that the customer has not answered.
	Attempts  int       `json:"attempts,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`
}

// callbackKey is the same for every callback to one number from one queue, so there is only ever one.
func callbackKey(ct *Contact) string {
	return ct.Caller + ":" + uuid.NewSHA1(uuid.NameSpaceURL, []byte("callback/"+ct.Queue+"/"+ct.Caller)).String()
}

// bookCallback has a callback take over a caller's place.
func (c *Change) bookCallback(caller *Contact, at time.Time) {
	// The key outlives its tombstones, so the visit is numbered by the second in which it was asked for.
	visit := int(at.Unix())
	old, known := c.contact(callbackKey(caller))
	if known && old.unanswered() && old.ArrivedAt.Before(at) { // It is being tried now, and must outlast that try.
		old.Callback, old.ArrivedAt = &Callback{NotBefore: at.Add(callbackGrace)}, at
		c.keep(&old)
	}
	if !c.site().Callback.Allows(caller.Caller) || known && (old.Phase != Ended || old.Visit >= visit) {
		return
	}
	ct := Contact{Call: caller.Call, Phase: Waiting, Rank: caller.Rank, AsOf: c.now, Callback: &Callback{NotBefore: at.Add(callbackGrace)}}
	ct.Key, ct.Visit, ct.ArrivedAt, ct.Switch, ct.Channel, ct.Agent = callbackKey(caller), visit, at, "", "", ""
	ct.Owner = Owner{Token: ct.Key + "/" + strconv.Itoa(visit), Claim: 1, Grip: Conducted}
	c.saveContact(&ct, ContactArrived, at, nil, "")
	c.saveContact(&ct, ContactQueued, at, nil, "")
}

// cancelCallback ends and returns the callback that a customer who has rung in, or been rung, no longer needs, unless it is being tried.
func (c *Change) cancelCallback(caller *Contact, at time.Time) *Contact {
	if caller.Callback != nil && !caller.Outbound || caller.Chat != nil || c.site().Callback == nil {
		return nil
	}
	callback, known := c.contact(callbackKey(caller))
	if !known || !callback.dormant() || !callback.ArrivedAt.Before(caller.JoinedAt) {
		return nil
	}
	c.end(&callback, Transferred, at)
	return &callback
}

// noSwitchDelay spaces the tries of a callback for which no switch is in reach.
const noSwitchDelay = 10 * time.Second

// DeferCallback takes back an offer that there is no switch to dial, and leaves the agent free for live callers.
func (c *Change) DeferCallback(key, offerID string) {
	if ct, known := c.contact(key); known && ct.Callback != nil && ct.Switch == "" && ct.find(offerID) >= 0 {
		ct.Callback = &Callback{Attempts: ct.Callback.Attempts, NotBefore: c.now.Add(noSwitchDelay)}
		c.miss(&ct, ct.find(offerID), Cancelled, c.now)
	}
}

// callbackGrace lets the caller hear the confirmation and put the phone down.
const callbackGrace = 5 * time.Second

// postpone puts a callback back after a round that failed, or gives it up.
func (c *Change) postpone(ct *Contact, ring Ring, at time.Time) {
	ct.Switch, ct.Channel, ct.AsOf = "", "", c.now
	if ct.Outbound {
		c.end(ct, Unreached, at)
		return
	}
	if rules := c.site().Callback; ring == CustomerAway && rules != nil {
		ct.Callback = &Callback{Attempts: ct.Callback.Attempts + 1, NotBefore: at.Add(rules.RetryDelay)}
		if ct.Callback.Attempts >= rules.Attempts {
			c.end(ct, Unreached, at)
			return
		}
	}
	c.keep(ct)
}

// PlaceCallback records where a callback's offer will be dialled, before it is:
// the switch, and the UUID that the customer's leg will have.
func (c *Change) PlaceCallback(key, offerID, onSwitch, channel string) {
	if ct, known := c.contact(key); known && ct.Callback != nil && ct.Switch == "" && ct.find(offerID) >= 0 {
		ct.Switch, ct.Channel = onSwitch, channel
		c.keep(&ct)
	}
}
