package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/routing"
)

const (
	// wishTimeout outlasts the handover from a dead worker to its standby.
	wishTimeout = 5 * time.Second
	wishPoll    = 20 * time.Millisecond
)

type wishReply struct {
	Status int
	Body   Contact
}

// A judge compares a contact as it was asked with how it is now. An error means that the wish will not come true.
type judge func(asked, now *routing.Contact) (done bool, err error)

// wish commits a wish, and waits for the worker to carry it out.
func (s *server) wish(ctx context.Context, in ContactPath, change func(*routing.Change) error, met judge) (*wishReply, error) {
	t, asked, err := s.changeContact(ctx, in, change)
	if err != nil {
		return nil, err
	}
	if asked.Chat != nil { // It needs no switch, so the commit has done it all.
		return &wishReply{http.StatusOK, presentContact(principalOf(ctx).unwatched(asked), t.Now())}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, wishTimeout)
	defer cancel()
	for {
		var now *routing.Contact
		if t.Peek(func(f *routing.Floor) { now = f.Contact(in.Key) }); now == nil {
			return nil, routing.ErrNoContact
		}
		switch done, err := met(asked, now); {
		case err != nil:
			return nil, err
		case done:
			return &wishReply{http.StatusOK, presentContact(principalOf(ctx).unwatched(now), t.Now())}, nil
		}
		select {
		case <-time.After(wishPoll):
		case <-ctx.Done():
			return &wishReply{http.StatusAccepted, presentContact(principalOf(ctx).unwatched(now), t.Now())}, nil
		}
	}
}

func over(asked, now *routing.Contact) bool {
	return now.Phase == routing.Ended || now.Visit != asked.Visit
}

// handled judges a wish for one part of a conversation's handling.
func handled(want bool, part func(routing.Handling) bool) judge {
	return func(asked, now *routing.Contact) (bool, error) {
		switch {
		case over(asked, now):
			return false, huma.Error409Conflict("the conversation ended first")
		case part(now.Wish.Handling) != want:
			return false, dropped(now)
		}
		return part(now.Done) == want, nil
	}
}

func transferred(asked, now *routing.Contact) (bool, error) {
	if !over(asked, now) && now.Wish.Transfer != asked.Wish.Transfer {
		return false, dropped(now)
	}
	return over(asked, now), nil
}

// dropped says why a wish has gone. The worker conducts a call before it does anything to it, unless it cannot reach the switch.
func dropped(ct *routing.Contact) error {
	if ct.Owner.Grip != routing.Conducted && ct.Wish == (routing.Wish{}) {
		return huma.Error409Conflict("the worker dropped the command: it has no --switch for this call's switch, " + ct.Switch)
	}
	return huma.Error409Conflict("a later command replaced this one")
}
