package acd

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"holdfast/routing"
)

const (
	// conductInterval spaces the looks at a conversation in which something is happening. A quiet one waits for repairInterval.
	conductInterval = 40 * time.Millisecond
	// eagerFor is how long a conversation counts as that, after a command or a change to its record.
	eagerFor = 500 * time.Millisecond
)

// Conversations works the calls that the worker conducts.
type Conversations interface {
	// Reaches says why the switch with this Core-UUID cannot be given commands, or nil.
	Reaches(core string) error
	// Choose returns a switch in reach for a callback's offer, or "".
	Choose(offerID string) string
	// Conduct looks at a contact's legs, and gives the one command that brings them nearer to its
	// record. It keeps nothing between calls, so any worker may make the next.
	Conduct(ctx context.Context, ct *routing.Contact, config *routing.Config, now time.Time) (Step, error)
	// Dissolve ends the legs that an ended contact has left behind. A caller who is still held goes back to their queue.
	Dissolve(ctx context.Context, ct *routing.Contact, config *routing.Config, now time.Time) error
}

// A Step is what Conduct found, and whether that is about to change.
type Step struct {
	Report routing.Report
	Busy   bool
}

// A conductor makes wishes true, places callbacks, and sees both to their end.
type conductor struct {
	tenant *Tenant
	// pieces only pace the looks, by key.
	pieces map[string]*piece
	// departed contacts have ended, perhaps from outside, and may have left legs behind. Only this is lost with the worker.
	departed    []*routing.Contact
	unconfirmed atomic.Int64
}

type piece struct {
	*routing.Contact
	lookAt, eagerUntil time.Time
	unconfirmed        bool
}

func (c *conductor) pass(ctx context.Context) error {
	t := c.tenant
	due := c.survey()
	// A switch that seemed to have crashed may come back with its calls.
	c.departed = slices.DeleteFunc(c.departed, func(ct *routing.Contact) bool {
		err := t.service.Switches.Dissolve(ctx, ct, t.Config(), t.Now())
		return err == nil || errors.Is(err, ErrSwitchRestarted) || errors.Is(err, ErrSwitchUnknown)
	})
	for batch := range slices.Chunk(due, reportBatch) {
		if ctx.Err() != nil {
			return nil
		}
		verdicts := judgeTogether(batch, func(p *piece) verdict { return c.attend(ctx, p) })
		if err := t.record(ctx, verdicts); err != nil {
			return err
		}
	}
	return nil
}

// survey returns the contacts to look at now, and notes those that have departed.
func (c *conductor) survey() (due []*piece) {
	now, pieces, unconfirmed := time.Now(), map[string]*piece{}, int64(0)
	note := func(ct *routing.Contact) {
		p := c.pieces[ct.Key]
		if p == nil || p.Contact != ct {
			p = &piece{Contact: ct, eagerUntil: now.Add(eagerFor)}
		}
		if pieces[ct.Key] = p; now.Before(p.eagerUntil) || !now.Before(p.lookAt) {
			due, p.lookAt = append(due, p), now.Add(repairInterval-conductInterval)
		}
		if p.unconfirmed {
			unconfirmed++
		}
	}
	c.tenant.Peek(func(f *routing.Floor) {
		for ct := range f.ContactsOf("") {
			if ct.Owner.Grip == routing.Conducted {
				note(ct)
			}
		}
		for ct := range f.Wished() {
			if ct.Owner.Grip != routing.Conducted {
				note(ct)
			}
		}
		for key, old := range c.pieces {
			ct := f.Contact(key)
			if old.Owner.Grip == routing.Conducted && old.Switch != "" && (ct == nil || ct.Phase == routing.Ended || ct.Visit > old.Visit || ct.Channel != old.Channel) {
				c.departed = append(c.departed, old.Contact)
			}
		}
	})
	c.pieces = pieces
	c.unconfirmed.Store(unconfirmed)
	return due
}

func (c *conductor) attend(ctx context.Context, p *piece) verdict {
	t, ct := c.tenant, p.Contact
	switch {
	case ct.Owner.Grip != routing.Conducted:
		return c.take(ct)
	case ct.Switch == "":
		return c.place(ct)
	}
	step, err := t.service.Switches.Conduct(ctx, ct, t.Config(), t.Now())
	p.unconfirmed = err != nil
	switch {
	case err == nil:
		if step.Busy {
			p.eagerUntil = time.Now().Add(eagerFor)
		}
		return func(change *routing.Change) { change.Observe(step.Report) }
	case t.died(ct.Switch, err):
		return t.lose(ct, false, err)
	case errors.Is(err, ErrSwitchUnknown) && time.Since(p.eagerUntil) > giveUpAfter:
		return t.lose(ct, true, err)
	}
	return nil
}

// take has a conversation change hands before anything is done to it. While its switch is out of reach, it is better off with its node.
func (c *conductor) take(ct *routing.Contact) verdict {
	switch err := c.tenant.service.Switches.Reaches(ct.Switch); {
	case errors.Is(err, ErrSwitchUnknown), ct.Dialplan == "":
		c.tenant.log.Warn("refusing a command on a call: it needs the call's switch in --switch, and Holdfast's dialplan", zap.String("key", ct.Key))
		return func(change *routing.Change) { change.Refuse(ct.Key) }
	case err != nil:
		return nil
	}
	return func(change *routing.Change) { change.Conduct(ct.Key, uuid.NewString()) }
}

// place chooses where a callback's offer is dialled. The choice follows from the offer, so a store that loses it gets the same again.
func (c *conductor) place(ct *routing.Contact) verdict {
	if len(ct.Offers) == 0 {
		return nil
	}
	t, offer := c.tenant, ct.Offers[0]
	core := t.service.Switches.Choose(offer.ID)
	return func(change *routing.Change) {
		if a := change.Floor().Agent(offer.Agent); offer.Standby != "" && a != nil && a.Standby != nil {
			core = a.Standby.Switch
		}
		if core != "" {
			change.PlaceCallback(ct.Key, offer.ID, core, uuid.NewSHA1(uuid.NameSpaceURL, []byte("customer/"+offer.ID)).String())
		} else {
			change.DeferCallback(ct.Key, offer.ID)
		}
	}
}
