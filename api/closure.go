package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"holdfast/internal/config"
	"holdfast/routing"
)

// A Closure shuts a queue, whatever its hours. A PUT ignores since and by.
type Closure struct {
	Note     string    `json:"note,omitempty" maxLength:"500" doc:"For the wallboard. Callers do not hear it."`
	Sound    string    `json:"sound,omitempty" doc:"What callers hear first."`
	Queue    string    `json:"queue,omitempty" doc:"Where they go. With neither this nor transfer, they go where they would outside the queue's hours."`
	Transfer string    `json:"transfer,omitempty" example:"9000 XML default"`
	Clear    bool      `json:"clear,omitempty" doc:"Those already waiting go too."`
	Until    time.Time `json:"until,omitzero" doc:"When the queue reopens by itself."`
	Since    time.Time `json:"since,omitzero" readOnly:"true"`
	By       string    `json:"by,omitempty" readOnly:"true"`
}

// ClosureOptions are a queue's closure, and what a supervisor may choose for one.
type ClosureOptions struct {
	Closure   *Closure `json:"closure,omitempty"`
	Sounds    []string `json:"sounds" nullable:"false"`
	Transfers []string `json:"transfers" nullable:"false"`
}

// QueuePath is the part of a request that names a queue.
type QueuePath struct {
	Scope
	Name string `path:"name" doc:"The queue's name, percent-encoded."`
}

type closureRequest struct {
	QueuePath
	Body Closure
}

func presentClosure(setup *routing.Setup, queue string, now time.Time) *Closure {
	c, closed := setup.ClosureOf(queue, now)
	if !closed {
		return nil
	}
	return &Closure{Note: c.Note, Sound: c.To.Sound, Queue: c.To.Queue, Transfer: c.To.Transfer, Clear: c.Clear, Until: c.Until, Since: c.Since, By: c.By}
}

// closure hides what the principal may not see of one.
func (p Principal) closure(c *Closure) *Closure {
	if c == nil {
		return nil
	}
	shown := *c
	shown.Sound = p.sound(c.Sound)
	return &shown
}

// readClosure returns the setup of a queue that exists, and that the principal may see.
func (s *server) readClosure(ctx context.Context, in QueuePath) (setup *routing.Setup, now time.Time, err error) {
	if err := principalOf(ctx).needQueue(in.Name); err != nil {
		return nil, now, err
	}
	t, err := s.view(ctx, in.Scope, func(f *routing.Floor) { setup = f.Setup() })
	if err != nil {
		return nil, now, err
	}
	if setup != nil {
		if _, exists := setup.Queue(in.Name); exists {
			return setup, t.Now(), nil
		}
	}
	return nil, now, routing.ErrNoQueue
}

func (s *server) getClosure(ctx context.Context, in *QueuePath) (*reply[ClosureOptions], error) {
	setup, now, err := s.readClosure(ctx, *in)
	if err != nil {
		return nil, err
	}
	p := principalOf(ctx)
	sounds, transfers := setup.Exits(p.seesQueue)
	sounds = slices.DeleteFunc(sounds, func(sound string) bool { return p.sound(sound) != sound })
	return &reply[ClosureOptions]{ClosureOptions{p.closure(presentClosure(setup, in.Name, now)), append([]string{}, sounds...), append([]string{}, transfers...)}}, nil
}

func (s *server) closeQueue(ctx context.Context, in *closureRequest) (*reply[Closure], error) {
	setup, now, err := s.readClosure(ctx, in.QueuePath)
	if err != nil {
		return nil, err
	}
	p, c, old := principalOf(ctx), in.Body, presentClosure(setup, in.Name, now)
	if old != nil && c.Sound == p.sound(old.Sound) {
		c.Sound = old.Sound
	}
	if err := c.check(now); err != nil {
		return nil, invalid(err)
	}
	if p.Role != RoleAdmin && !c.keepsTo(p, setup, old) {
		return nil, forbidden("only an admin may name a sound or a transfer that the configuration does not use; GET this path for the choices")
	}
	note(ctx, "closure", Principal{}.closure(&c))
	_, err = s.update(ctx, in.Scope, func(change *routing.Change) error {
		if err := p.needTarget(change.Floor(), c.Queue, ""); err != nil {
			return err
		}
		err := change.Close(in.Name, routing.Closure{
			To: routing.Destination{Sound: c.Sound, Queue: c.Queue, Transfer: c.Transfer}, Clear: c.Clear, Until: c.Until.UTC(), Note: c.Note, By: p.Name,
		})
		setup = change.Setup
		return err
	})
	if fault, faulty := errors.AsType[*routing.ConfigFault](err); faulty {
		err = invalid(fault)
	}
	if err != nil {
		return nil, err
	}
	return &reply[Closure]{*p.closure(presentClosure(setup, in.Name, now))}, nil
}

func (c Closure) check(now time.Time) error {
	switch {
	case c.Queue != "" && c.Transfer != "":
		return errors.New("give a queue or a transfer, not both")
	case !c.Until.IsZero() && !c.Until.After(now):
		return errors.New("until has passed already")
	case strings.ContainsFunc(c.Note, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
		return errors.New("the note holds a control character")
	}
	if err := config.CheckSound(c.Sound); err != nil {
		return fmt.Errorf("sound: %w", err)
	}
	if err := config.CheckExtension(c.Transfer); c.Transfer != "" && err != nil {
		return fmt.Errorf("transfer: %w", err)
	}
	return nil
}

// keepsTo reports whether the closure names only what an admin has: in the configuration, or in the closure that it replaces.
func (c Closure) keepsTo(p Principal, setup *routing.Setup, old *Closure) bool {
	sounds, transfers := setup.Exits(p.seesQueue)
	if old != nil {
		sounds, transfers = append(sounds, old.Sound), append(transfers, old.Transfer)
	}
	return slices.Contains(append(sounds, ""), c.Sound) && slices.Contains(append(transfers, ""), c.Transfer)
}

func (s *server) reopenQueue(ctx context.Context, in *QueuePath) (*struct{}, error) {
	if err := principalOf(ctx).needQueue(in.Name); err != nil {
		return nil, err
	}
	_, err := s.update(ctx, in.Scope, func(c *routing.Change) error { return c.Reopen(in.Name) })
	return nil, err
}
