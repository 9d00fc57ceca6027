package chat

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"unicode/utf8"

	"github.com/google/uuid"

	"holdfast/acd"
	"holdfast/routing"
)

// Limits on the pages that a customer came through.
const (
	MaxPages       = 20
	MaxURLLength   = 2048
	MaxTitleLength = 300
)

// ErrOpening is wrapped by whatever is wrong with an opening.
var ErrOpening = errors.New("the chat cannot be opened")

// Open starts a chat, under a new id unless the opening has one. Opening it again changes nothing.
// The commit is the chat's own, and carries the context's riders.
func (s *Service) Open(ctx context.Context, t *acd.Tenant, o routing.Opening) (View, error) {
	if o.ID == "" {
		o.ID = uuid.NewString()
	}
	if err := checkOpening(o); err != nil {
		return View{}, fmt.Errorf("%w: %w", ErrOpening, err)
	}
	s.classify(ctx, t, &o)
	var opened bool
	err := t.Transact(ctx, func(tx *acd.Tx) error {
		opened, o.Bot = tx.Floor().Chat(o.ID) == nil, hasBot(tx.Floor(), o.To.Queue)
		_, err := tx.OpenChat(o)
		if errors.Is(err, routing.ErrChatID) {
			return fmt.Errorf("%w: %w", ErrOpening, err)
		}
		return err
	})
	if err != nil {
		return View{}, err
	}
	if opened {
		s.metrics.opened.WithLabelValues(t.Name()).Inc()
	}
	return peek(t, o.ID)
}

func checkOpening(o routing.Opening) error {
	if err := uuid.Validate(o.ID); err != nil {
		return fmt.Errorf("id: %w", err)
	}
	if err := routing.CheckName(o.Customer); o.Customer != "" && err != nil {
		return fmt.Errorf("customer: %w", err)
	}
	if err := routing.CheckName(o.Name); o.Name != "" && err != nil {
		return fmt.Errorf("name: %w", err)
	}
	if len(o.Chat.Pages) > MaxPages {
		return fmt.Errorf("it has more than %d pages", MaxPages)
	}
	for i, page := range o.Chat.Pages {
		// An agent's desk shows these as links.
		if u, err := url.Parse(page.URL); err != nil || u.Scheme != "http" && u.Scheme != "https" || len(page.URL) > MaxURLLength {
			return fmt.Errorf("page %d: the URL must be http or https, of at most %d bytes", i+1, MaxURLLength)
		}
		if utf8.RuneCountInString(page.Title) > MaxTitleLength {
			return fmt.Errorf("page %d: the title is longer than %d characters", i+1, MaxTitleLength)
		}
	}
	return o.To.Skills.Check()
}

// classify gives an opening the class that the site's lookup has for its customer, if that answers by its deadline.
func (s *Service) classify(ctx context.Context, t *acd.Tenant, o *routing.Opening) {
	var class string
	var known bool
	t.Peek(func(f *routing.Floor) { class, known = f.ClassOf(o.Customer), f.Chat(o.ID) != nil })
	if c := t.Config(); c != nil && o.Class == "" && !known {
		o.Class = s.lookups.Class(ctx, t.Name(), c.Site.Lookup, class, o.Customer)
	}
}
