package esl

import (
	"context"
	"time"

	"go.uber.org/zap"

	"holdfast/routing"
)

const (
	// staffInterval is how often a caller checks whether anyone is at work, where a rule depends on that.
	staffInterval = 500 * time.Millisecond
	// headStart is how long the music may wait for an offer that is expected at once.
	headStart = 10 * time.Millisecond
)

// A stay is one caller's time in one queue.
type stay struct {
	routing.Stay
	queue      routing.Queue
	announceAt time.Time
	// announcing holds the sounds still to come before the music.
	announcing []string
}

// hold plays music and rings each offer, until the caller is bridged or their
// visit ends. Rings that have begun may finish before a rule takes the caller away.
func (c *call) hold(ctx context.Context) (exit, error) {
	defer c.span("queue", time.Now())
	s := &stay{Stay: routing.Stay{Admitted: c.state.Admitted}}
	s.queue, _ = c.tenant.Config().Queue(c.state.Queue)
	s.announceAt = time.Now().Add(s.queue.Announce.Every)
	err := c.ringFirst(ctx, s)
	if err == nil {
		err = c.play(s.queue.Music, holdTone, true, c.mine().markJoined(c.state.Call, s.queue.Music))
	}
	for err == nil {
		var until time.Time
		if until, err = c.tendRings(); err != nil || c.serving != nil {
			break
		}
		out, left := c.due(s)
		if out.outcome == routing.Moved && len(c.legs) == 0 { // The visit ends only once the channel has the next.
			return out, nil
		}
		if out.outcome != "" && len(c.legs) == 0 {
			return out, c.finish(out.outcome)
		}
		if out.outcome == "" {
			if offer, found := c.nextOffer(); found {
				err = c.ring(offer)
				continue
			}
			until = earliest(until, time.Now().Add(min(left, probeInterval)))
		}
		if err = c.entertain(s); err != nil {
			break
		}
		if s.queue.Announce.Every > 0 && c.sound.repeat {
			until = earliest(until, s.announceAt)
		}
		var event *message
		if event, err = c.next(ctx, until); err == nil {
			if out, err = c.pressed(s, event); err == nil && out.outcome != "" {
				return out, c.finish(out.outcome)
			}
		}
	}
	return exit{}, err
}

// ringFirst gives a free agent's ring a head start on the music, since the switch takes one command at a time.
func (c *call) ringFirst(ctx context.Context, s *stay) (err error) {
	if o := c.outlook(""); !o.Staffed || o.Wait > 0 {
		return nil
	}
	for until := time.Now().Add(headStart); err == nil && time.Now().Before(until); {
		if offer, found := c.nextOffer(); found {
			if out, _ := c.due(s); out.outcome != "" {
				return nil
			}
			return c.ring(offer)
		}
		_, err = c.next(ctx, until)
	}
	return err
}

func (c *call) nextOffer() (offer routing.Offer, found bool) {
	if standing := c.ticket.Standing(); len(standing.Offers) > 0 && standing.Overruled == nil {
		return standing.Offers[0], true
	}
	return offer, false
}

// due returns the exit that a rule has made due, or how long there will be none.
func (c *call) due(s *stay) (exit, time.Duration) {
	queue, exists := c.tenant.Config().Queue(c.state.Queue)
	if !exists {
		return exit{s.queue.AtMaxWait(), routing.QueueClosed}, 0
	}
	s.queue = queue
	if out := c.ordered(); out.outcome != "" {
		return out, 0
	}
	watching := len(queue.Overflow) > 0
	staffed := !watching || !c.tenant.Connected() || c.outlook("").Staffed
	to, outcome, left := s.Due(&s.queue, &c.state.Call, staffed, c.tenant.Now())
	if watching {
		left = min(left, staffInterval)
	}
	return exit{to, outcome}, left
}

// ordered returns the exit that a supervisor has asked for, by moving the caller or clearing their queue.
func (c *call) ordered() (out exit) {
	move := c.ticket.Standing().Move
	if move.Queue != "" {
		if _, exists := c.tenant.Config().Queue(move.Queue); exists {
			return exit{routing.Destination{Queue: move.Queue, Priority: move.Priority}, routing.Moved}
		}
	}
	c.tenant.Peek(func(f *routing.Floor) {
		if to, cleared := f.Clears(&c.state.Call, c.tenant.Now()); cleared {
			out = exit{to, routing.QueueClosed}
		}
	})
	return out
}

func (c *call) outlook(key string) (o routing.Outlook) {
	c.tenant.Peek(func(f *routing.Floor) { o = f.Outlook(c.state.Queue, key) })
	return o
}

// entertain breaks into the music for an announcement, and goes back to it. A sound that will not play is skipped.
func (c *call) entertain(s *stay) error {
	if every := s.queue.Announce.Every; c.sound.repeat && every > 0 && !time.Now().Before(s.announceAt) {
		var outlook routing.Outlook
		if c.tenant.Connected() {
			outlook = c.outlook(c.state.Key)
		}
		s.announcing, s.announceAt = s.queue.Announce.Fill(outlook), time.Now().Add(every)
	}
	switch playing := !c.sound.repeat && !c.sound.over(); {
	case playing:
	case len(s.announcing) > 0:
		sound := s.announcing[0]
		s.announcing = s.announcing[1:]
		return c.play(sound, sound, false)
	case !c.sound.repeat:
		s.announceAt = time.Now().Add(s.queue.Announce.Every)
		return c.play(s.queue.Music, holdTone, true)
	}
	return nil
}

// pressed returns the exit that a key asks for. A callback that cannot be promised gets a tone, and the caller holds on.
func (c *call) pressed(s *stay, event *message) (exit, error) {
	to, found := s.queue.Keys[c.key(event)]
	switch {
	case !found:
		return exit{}, nil
	case !to.Callback:
		return exit{to, routing.Exited}, nil
	case c.tenant.Config().Site.Callback.Allows(c.state.Caller) && c.tenant.Connected() && c.tenant.HasSwitches():
		return exit{to, routing.WillCallBack}, nil
	}
	c.log.Info("a callback is refused", zap.Bool("store", c.tenant.Connected()))
	s.announcing = nil
	return exit{}, c.play(refusalTone, refusalTone, false)
}
