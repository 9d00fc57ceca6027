package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/plugin"
	"holdfast/routing"
)

var errNoPlugin = errors.New("there is no such plug-in for this contact's queue")

// A Plugin is one of the site's, without its address.
type Plugin struct {
	Name   string   `json:"name"`
	Title  string   `json:"title"`
	Queues []string `json:"queues" nullable:"false" doc:"Those whose contacts it serves. None means all."`
}

// An ActionRequest is a press of a card's button.
type ActionRequest struct {
	Action string `json:"action" maxLength:"128"`
	Value  string `json:"value,omitempty" maxLength:"1000"`
}

// PluginPath is the part of a request that names a plug-in and a contact.
type PluginPath struct {
	ContactPath
	Plugin string `path:"plugin"`
}

type actionRequest struct {
	PluginPath
	Body ActionRequest
	key  string
}

// Resolve reads the header, which route describes.
func (in *actionRequest) Resolve(ctx huma.Context) []error {
	in.key = ctx.Header(idempotencyHeader)
	return nil
}

func (s *server) pluginRoutes() {
	s.plugins = plugin.NewClient(s.Webhooks, s.Log)
	route(s, staff, "GET /v1/plugins", "list-plugins", "List the plug-ins", s.listPlugins)
	route(s, staff, "GET /v1/contacts/{key}/cards/{plugin}", "get-cards", "Get a plug-in's cards for a contact", s.getCards)
	route(s, staff, "POST /v1/contacts/{key}/actions/{plugin}", "run-action", "Run a plug-in's action for a contact, once. It needs an Idempotency-Key", s.runAction)
}

func (s *server) listPlugins(ctx context.Context, in *Scope) (*reply[List[Plugin]], error) {
	var c routing.Config
	_, err := s.view(ctx, *in, func(f *routing.Floor) { c = inForce(f) })
	all := []Plugin{}
	for _, p := range c.Plugins {
		if queues, theirs := principalOf(ctx).within(p.Queues); theirs {
			all = append(all, Plugin{p.Name, cmp.Or(p.Title, p.Name), queues})
		}
	}
	return list(all, "", err)
}

// addressed returns the plug-in that a request names, what to tell it, and the contact.
func (s *server) addressed(ctx context.Context, in PluginPath) (routing.Plugin, plugin.Request, *routing.Contact, error) {
	ct, c, err := s.workedOn(ctx, in.Scope, in.Key)
	if err != nil {
		return routing.Plugin{}, plugin.Request{}, nil, err
	}
	p, exists := c.Plugin(in.Plugin)
	if !exists || !p.Serves(homeQueue(ct)) {
		return p, plugin.Request{}, nil, errNoPlugin
	}
	who, medium := principalOf(ctx), "call"
	if ct.Chat != nil {
		medium = "chat"
	}
	return p, plugin.Request{
		Tenant: in.meant(ctx), User: plugin.User{Name: who.actor(), Role: string(who.Role), Agent: who.Agent},
		Contact: plugin.Contact{Key: ct.Key, Medium: medium, Customer: customerOf(ct), Name: ct.CallerName, Class: ct.Class, Queue: homeQueue(ct)},
	}, ct, nil
}

func (s *server) getCards(ctx context.Context, in *PluginPath) (*reply[plugin.Cards], error) {
	p, request, _, err := s.addressed(ctx, *in)
	if err != nil {
		return nil, err
	}
	cards, err := s.plugins.Cards(ctx, p, request)
	return &reply[plugin.Cards]{cards}, err
}

func (s *server) runAction(ctx context.Context, in *actionRequest) (*reply[plugin.ActionResult], error) {
	p, request, ct, err := s.addressed(ctx, in.PluginPath)
	switch {
	case err != nil:
		return nil, err
	case principalOf(ctx).Role == RoleAgent && slices.ContainsFunc(ct.Offers, func(o routing.Offer) bool { return o.Agent == principalOf(ctx).Agent && o.AnsweredAt.IsZero() }):
		return nil, forbidden("answer the contact first")
	case in.key == "":
		return nil, invalid(errors.New("an action needs an Idempotency-Key header, so that a repeat does not run it again"))
	case !slices.Contains(p.Actions, in.Body.Action):
		return nil, invalid(fmt.Errorf("the configuration lists no action %q for this plug-in", in.Body.Action))
	}
	request.Action, request.Value = in.Body.Action, in.Body.Value
	aim(ctx, ct.Key) // As a whole target, an erasure finds it.
	note(ctx, "plugin", p.Name)
	note(ctx, "action", request.Action)
	id := digest(strings.Join([]string{request.Tenant, request.User.Name, in.key, ct.Key, p.Name, request.Action, request.Value}, "\x00"))[:32]
	// The audit entry's commit also spends the key. So once anything may have been sent, no node sends it again.
	result, err := s.plugins.Act(ctx, p, id, request, func() error { return s.audit(ctx) })
	if err == nil && result.Outcome != plugin.Done {
		note(ctx, "outcome", result.Outcome)
		if err := s.audit(acd.WithoutRiders(ctx)); err != nil {
			s.Log.Warn("an action's outcome is missing from the audit log", zap.String("plugin", p.Name), zap.String("outcome", result.Outcome))
		}
	}
	return &reply[plugin.ActionResult]{result}, err
}
