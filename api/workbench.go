package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/analytics/history"
	"holdfast/callout"
	"holdfast/plugin"
	"holdfast/routing"
	"holdfast/ticket"
)

// IDPath is the part of a request that names a ticket, an article or a canned reply.
type IDPath struct {
	Scope
	ID string `path:"id"`
}

type addition[T any] struct {
	Scope
	Body T
}

type revision[T any] struct {
	IDPath
	IfMatch string `header:"If-Match" doc:"Its ETag, or version, as it was read. If it has changed since, the answer is 412."`
	Body    T
}

func (s *server) workbenchRoutes() {
	s.articleRoutes()
	s.cannedRoutes()
	s.ticketRoutes()
	s.pluginRoutes()
}

// workbenchProblem returns nil for an error that is not the workbench's.
func workbenchProblem(err error) error {
	switch {
	case isAny(err, ticket.ErrNoTicket, errNoArticle, errNoReply, errNoPlugin):
		return huma.Error404NotFound(err.Error())
	case !errors.Is(err, plugin.ErrFailed):
		return nil
	case errors.Is(err, callout.ErrBusy):
		return tooSoon(err.Error(), time.Second)
	case errors.Is(err, callout.ErrLate):
		return huma.Error504GatewayTimeout(err.Error())
	}
	return huma.Error502BadGateway(err.Error())
}

// filled refuses a text that is only spaces.
func filled(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return invalid(fmt.Errorf("%s is blank", field))
	}
	return nil
}

// workedOn returns a contact that is the principal's to work on, though it may have just ended.
// An agent has one from its offer to the end of its wrap-up, which can outlast its record.
func (p Principal) workedOn(f *routing.Floor, key string) (*routing.Contact, error) {
	ct, a := f.Contact(key), f.Agent(p.Agent)
	switch {
	case a != nil && a.Activity == routing.WrappingUp && a.Last != nil && a.Last.Key == key:
		return cmp.Or(ct, &routing.Contact{Phase: routing.Ended, Call: routing.Call{Key: key, Caller: history.CallerOf(key), Queue: a.Last.Queue}}), nil
	case ct == nil:
	case p.Role != RoleAgent && p.seesQueue(homeQueue(ct)):
		return ct, nil
	case ct.Outbound && ct.AnsweredAt.IsZero(): // An agent can ask to call any number, and need not let it ring.
	case a != nil && (ct.ServedBy == a.ID || slices.ContainsFunc(ct.Offers, func(o routing.Offer) bool { return o.Agent == a.ID })):
		return ct, nil
	}
	return nil, routing.ErrNoContact
}

func (s *server) workedOn(ctx context.Context, in Scope, key string) (ct *routing.Contact, c routing.Config, err error) {
	_, viewErr := s.view(ctx, in, func(f *routing.Floor) {
		c = inForce(f)
		ct, err = principalOf(ctx).workedOn(f, key)
	})
	return ct, c, cmp.Or(viewErr, err)
}

// homeQueue is queueOf for a call too.
func homeQueue(ct *routing.Contact) string {
	if ct.Chat == nil {
		return ct.Queue
	}
	return queueOf(ct)
}

// customerOf is empty for a withheld number, and for a visitor whom nobody has vouched for.
func customerOf(ct *routing.Contact) string {
	if routing.Identifies(ct.Caller) || ct.Chat != nil && ct.Caller != routing.Anonymous {
		return ct.Caller
	}
	return ""
}
