package routing

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// Why a conversation cannot do what is asked of it.
var (
	ErrNotTalking   = errors.New("no agent is talking to the contact")
	ErrNoQueue      = errors.New("no such queue")
	ErrNobodyFree   = errors.New("nobody suitable is free")
	ErrNotRecorded  = errors.New("the conversation is not being recorded")
	ErrConsulting   = errors.New("a consultation is under way")
	ErrNotConsulted = errors.New("no consultation is under way")
	ErrNotAMonitor  = errors.New("a supervisor may listen, whisper or barge")
)

// maxMonitors bounds the supervisors on one conversation.
const maxMonitors = 4

// Handling is how a conversation is being treated.
type Handling struct {
	Held            bool `json:"held,omitempty"`
	RecordingPaused bool `json:"recording_paused,omitempty"`
}

// A Wish is what has been asked of a conversation. It is a state, which the
// worker makes true on the switch, so it outlasts any process.
type Wish struct {
	Handling
	Transfer Transfer `json:"transfer,omitzero"`
}

// A Transfer sends the caller to a queue, to an agent with that queue behind them, or into the dialplan.
type Transfer struct {
	Queue    string        `json:"queue,omitempty"`
	Agent    string        `json:"agent,omitempty"`
	Priority time.Duration `json:"priority,omitempty"`
	// Extension is "EXTENSION [DIALPLAN [CONTEXT]]".
	Extension string `json:"extension,omitempty"`
}

// Wished reports whether the conversation needs the worker to conduct it.
func (c *Contact) Wished() bool {
	return c.Phase == Talking && (c.Wish != Wish{} || slices.ContainsFunc(c.Offers, func(o Offer) bool { return o.Role != "" || o.Dismissed }))
}

// Consulted returns the offer of the agent who is being consulted.
func (c *Contact) Consulted() (Offer, bool) {
	return find(c.Offers, func(o Offer) bool { return o.Role == Consult })
}

// converse runs a transition on a conversation that has an agent, and saves it.
func (c *Change) converse(key string, do func(*Contact) error) error {
	ct, known := c.contact(key)
	if !known || ct.Phase == Ended {
		return ErrNoContact
	}
	if ct.Chat != nil {
		return ErrNotForChats
	}
	if _, served := ct.Serving(); !served {
		return ErrNotTalking
	}
	if err := do(&ct); err != nil {
		return err
	}
	c.keep(&ct)
	return nil
}

// Hold asks for the caller to be put on hold, or taken off it.
func (c *Change) Hold(key string, held bool) error {
	return c.converse(key, func(ct *Contact) error {
		ct.Wish.Held = held
		return nil
	})
}

// PauseRecording asks for the recording to hold silence, or to go on.
func (c *Change) PauseRecording(key string, paused bool) error {
	return c.converse(key, func(ct *Contact) error {
		if ct.Wish.RecordingPaused = paused; ct.Recording == "" {
			return ErrNotRecorded
		}
		return nil
	})
}

// Transfer asks for a blind transfer. A named agent has the contact's own queue behind them, unless another is named.
func (c *Change) Transfer(key string, to Transfer) error {
	if ct, err := c.openChat(key); err == nil {
		return c.transferChat(&ct, to)
	}
	return c.converse(key, func(ct *Contact) error {
		if _, consulting := ct.Consulted(); consulting {
			return ErrConsulting
		}
		if to.Agent != "" {
			if a, err := c.present(to.Agent); err != nil || !c.floor.index.atWork(&a, false) {
				return cmp.Or(err, ErrNobodyFree)
			}
			to.Queue = cmp.Or(to.Queue, ct.Queue)
		}
		if ct.Wish.Transfer = to; to.Extension == "" && c.floor.index.halls[to.Queue] == nil {
			return ErrNoQueue
		}
		return nil
	})
}

// Consult books a free agent, or the one whom a queue would choose, to talk to the serving agent while the caller holds.
func (c *Change) Consult(key, agentID, queue, offerID string) error {
	return c.converse(key, func(ct *Contact) error {
		if _, consulting := ct.Consulted(); consulting {
			return ErrConsulting
		}
		x, d := c.floor.index, demand{tier: MaxTier, only: agentID}
		h := x.halls[cmp.Or(queue, ct.Queue)]
		if h == nil {
			return ErrNoQueue
		}
		if agentID == "" {
			d.needs = h.queue.Skills
		} else if _, err := c.present(agentID); err != nil {
			return err
		}
		if x.bySwitch {
			d.onSwitch = ct.Switch
		}
		p := x.poolFor(h, d)
		defer x.retire(p)
		a := x.pick(&line{pool: p, tier: MaxTier}, ct, c.Agents)
		if a == nil {
			return ErrNobodyFree
		}
		offer := newOffer(offerID, h.queue, ct, a, c.now)
		offer.Role, offer.Record = Consult, ""
		c.offer(ct, offer)
		return nil
	})
}

// EndConsult asks for the serving agent's leg to end, which hands the caller
// over, or for the consulted agent's, which takes the caller back.
func (c *Change) EndConsult(key string, handOver bool) error {
	return c.converse(key, func(ct *Contact) error {
		leaving, consulting := ct.Consulted()
		if !consulting {
			return ErrNotConsulted
		}
		if handOver {
			leaving, _ = ct.Serving()
		}
		ct.Wish.Held = false
		ct.dismiss(leaving.ID)
		return nil
	})
}

// dismiss asks for one leg to end, or with "" for none, in place of any asked for before.
// Were both sides of a consultation dismissed, the caller would be left alone.
func (c *Contact) dismiss(offerID string) {
	for i, offer := range c.Offers {
		offer.Dismissed = offer.ID == offerID
		c.amend(i, offer)
	}
}

// Monitor rings a supervisor's phone, to listen, whisper or barge. They need be
// only off the phone, not ready. They leave by hanging up.
func (c *Change) Monitor(key, agentID string, role Role, offerID string) error {
	if role != Listen && role != Whisper && role != Barge {
		return ErrNotAMonitor
	}
	return c.converse(key, func(ct *Contact) error {
		a, err := c.present(agentID)
		if err != nil {
			return err
		}
		if a.onThePhone() || a.Standby != nil || a.Endpoint == "" || len(ct.Offers) > maxMonitors {
			return ErrNobodyFree
		}
		offer := newOffer(offerID, c.queue(ct.Queue), ct, &a, c.now)
		offer.Role, offer.Record, offer.WrapUp = role, "", 0
		c.offer(ct, offer)
		return nil
	})
}

// Conduct takes a conversation from its node and gives it to the worker. It comes before
// any wish is acted on, since the node would take the first leg's end for the contact's.
func (c *Change) Conduct(key, token string) {
	if ct, known := c.contact(key); known && ct.Wished() && ct.Owner.Grip != Conducted {
		ct.Owner = Owner{Token: token, Claim: ct.Owner.Claim + 1, Grip: Conducted}
		c.keep(&ct)
	}
}

// Refuse drops what has been asked of a conversation whose switch the worker does not know.
func (c *Change) Refuse(key string) {
	if ct, known := c.contact(key); known && ct.Wished() && ct.Owner.Grip != Conducted {
		c.missAll(&ct, Fault, func(o Offer) bool { return o.Role != "" })
		ct.dismiss("")
		ct.Wish = Wish{}
		c.keep(&ct)
	}
}

func (c *Change) observeConduct(ct *Contact, r Report) {
	if ct.Done.Held != r.Done.Held {
		ct.Done.Held = r.Done.Held
		c.saveContact(ct, map[bool]string{true: ContactHeld, false: ContactRetrieved}[r.Done.Held], c.now, nil, "")
	}
	if ct.Done.RecordingPaused != r.Done.RecordingPaused {
		ct.Done.RecordingPaused = r.Done.RecordingPaused
		c.saveContact(ct, map[bool]string{true: ContactRecordingPaused, false: ContactRecordingResumed}[r.Done.RecordingPaused], c.now, nil, "")
	}
}

// succeed gives the caller to the consulted agent, once that one has answered and the serving agent has left.
func (c *Change) succeed(ct *Contact) {
	_, served := ct.Serving()
	if next, consulting := ct.Consulted(); consulting && !served && !next.AnsweredAt.IsZero() {
		next.Role, ct.ServedBy, ct.Wish.Held = "", next.Agent, false
		ct.amend(ct.find(next.ID), next)
		ct.dismiss("")
		c.saveContact(ct, ContactHandedOver, c.now, &next, "")
	}
}
