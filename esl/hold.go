package esl

import (
	"context"
	"time"

	"github.com/percipia/eslgo"
	"go.uber.org/zap"

	"holdfast/routing"
)

// staffInterval is how often a caller checks whether anyone is at work, where a rule depends on that.
const staffInterval = 500 * time.Millisecond

// A stay is one caller's time in one queue.
type stay struct {
	queue routing.Queue
	// unstaffedSince is when the queue was first seen with nobody at work, or zero.
	unstaffedSince time.Time
	announceAt     time.Time
	// announcing holds the sounds still to come before the music.
	announcing []string
}

// hold plays music and rings each offer, until the caller is bridged or their
// visit ends. Rings that have begun may finish before a rule takes the caller away.
func (c *call) hold(ctx context.Context) (exit, error) {
	s := &stay{}
	s.queue, _ = c.tenant.Config().Queue(c.state.Queue)
	s.announceAt = time.Now().Add(s.queue.Announce.Every)
	err := c.play(s.queue.Music, holdTone, true)
	for err == nil {
		var until time.Time
		if until, err = c.tendRings(); err != nil || c.serving != nil {
			break
		}
		out, left := c.due(s)
		if out.outcome != "" && len(c.legs) == 0 {
			return out, c.finish(out.outcome)
		}
		if out.outcome == "" {
			if standing := c.ticket.Standing(); len(standing.Offers) > 0 && standing.Overruled == nil {
				err = c.ring(standing.Offers[0])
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
		var event *eslgo.Event
		if event, err = c.next(ctx, until); err == nil {
			if out, err = c.pressed(s, event); err == nil && out.outcome != "" {
				return out, c.finish(out.outcome)
			}
		}
	}
	return exit{}, err
}

// due returns the exit that a rule has made due, or how long there will be none.
func (c *call) due(s *stay) (exit, time.Duration) {
	maxWait := routing.Destination{Sound: s.queue.MaxWaitSound, Transfer: s.queue.MaxWaitTransfer}
	queue, exists := c.tenant.Config().Queue(c.state.Queue)
	if !exists {
		return exit{maxWait, routing.QueueClosed}, 0
	}
	s.queue = queue
	waited := c.tenant.Now().Sub(c.state.JoinedAt)
	if waited >= queue.MaxWait {
		return exit{maxWait, routing.TimedOut}, 0
	}
	if to, diverted := queue.Diverts(c.state.Class); diverted && !c.state.Admitted { // The lookup answered late.
		return exit{to, routing.Overflowed}, 0
	}
	left, unstaffed := queue.MaxWait-waited, time.Duration(-1)
	if len(queue.Overflow) > 0 {
		if left = min(left, staffInterval); !c.tenant.Connected() || c.outlook("").Staffed {
			s.unstaffedSince = time.Time{}
		} else {
			s.unstaffedSince = earliest(time.Now(), s.unstaffedSince)
			unstaffed = time.Since(s.unstaffedSince)
		}
	}
	to, due, notFor := queue.Overflows(waited, unstaffed)
	if due {
		return exit{to, routing.Overflowed}, 0
	}
	return exit{}, min(left, notFor)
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
func (c *call) pressed(s *stay, event *eslgo.Event) (exit, error) {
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
