// Package plugin asks a site's endpoints for cards, and has them run actions.
//
// Requests are signed as webhooks are, and go only where webhooks may. Its
// errors are fit for an agent to read: they name no address. The log has the rest.
package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"holdfast/callout"
	"holdfast/routing"
	"holdfast/webhook"
)

// format is the version of requests and of cards.
const format = 1

var (
	// ErrFailed is wrapped by whatever keeps a plug-in from answering, with callout's error if there is one.
	ErrFailed = errors.New("the plug-in failed")

	errUnreached = errors.New("it could not be reached; the server's log says why")
	errBroken    = errors.New("the connection to it broke; the server's log says why")
)

// A Request is the body that a plug-in is sent.
type Request struct {
	Version int `json:"version"`
	// Type is "cards" or "action".
	Type    string  `json:"type"`
	Tenant  string  `json:"tenant"`
	Plugin  string  `json:"plugin"`
	Contact Contact `json:"contact"`
	User    User    `json:"user"`
	Action  string  `json:"action,omitempty"`
	Value   string  `json:"value,omitempty"`
}

// A Contact is whom a request is about.
type Contact struct {
	Key    string `json:"key"`
	Medium string `json:"medium"`
	// Customer is empty for a withheld number, and for a visitor whom nobody has vouched for.
	Customer string `json:"customer"`
	Name     string `json:"name,omitempty"`
	Class    string `json:"class,omitempty"`
	Queue    string `json:"queue,omitempty"`
}

// A User is who asks.
type User struct {
	Name  string `json:"name"`
	Role  string `json:"role"`
	Agent string `json:"agent,omitempty"`
}

// A Client calls every tenant's plug-ins.
type Client struct {
	calls callout.Client
	log   *zap.Logger
}

// NewClient returns one that reaches what webhooks do.
func NewClient(reach *webhook.Client, log *zap.Logger) *Client {
	return &Client{calls: callout.Client{Transport: reach}, log: log}
}

func (c *Client) reserve(p routing.Plugin, r Request) (*callout.Place, error) {
	if p.Secret == routing.HiddenSecret {
		return nil, fmt.Errorf("%w: its configuration came from an export, and lacks its secret", ErrFailed)
	}
	place, err := c.calls.Reserve(r.Tenant, p.Name, callout.Limits{Timeout: p.Timeout, Concurrency: p.Concurrency, MaxReply: maxReply})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return place, nil
}

func (c *Client) post(ctx context.Context, place *callout.Place, p routing.Plugin, id string, r Request) (callout.Reply, error) {
	r.Version, r.Plugin = format, p.Name
	body, _ := json.Marshal(r) // Its types are plain.
	request, err := webhook.NewRequest(ctx, p.URL, p.Secret, id, body)
	if err != nil {
		return callout.Reply{}, errors.New("its URL or its secret is malformed")
	}
	if r.Action == "" {
		webhook.Repeatable(request)
	}
	reply, err := place.Do(request)
	if err != nil && ctx.Err() == nil {
		c.log.Warn("a plug-in failed", zap.String("tenant", r.Tenant), zap.String("plugin", p.Name), zap.Error(err))
	}
	switch op, is := errors.AsType[*net.OpError](err); {
	case err == nil, errors.Is(err, callout.ErrLate), errors.Is(err, callout.ErrTooLarge):
		return reply, err
	case is && op.Op == "dial":
		return reply, errUnreached
	}
	return reply, errBroken
}

// Cards asks what a plug-in has to show.
func (c *Client) Cards(ctx context.Context, p routing.Plugin, r Request) (Cards, error) {
	place, err := c.reserve(p, r)
	if err != nil {
		return Cards{}, err
	}
	defer place.Release()
	r.Type = "cards"
	cards := Cards{Cards: []Card{}}
	reply, err := c.post(ctx, place, p, uuid.NewString(), r)
	switch {
	case err != nil, reply.Status == http.StatusNoContent:
	case reply.Status != http.StatusOK:
		err = fmt.Errorf("it answered %d", reply.Status)
	default:
		if cards, err = readCards(reply.Body, p.Actions); err != nil {
			err = fmt.Errorf("its answer is refused: %w", err)
		}
	}
	if err != nil {
		return Cards{}, fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return cards, nil
}

// The outcomes of an action.
const (
	Done    = "done"
	Failed  = "failed"
	Unknown = "unknown"
)

// An ActionResult is what came of an action.
type ActionResult struct {
	Outcome string `json:"outcome" enum:"done,failed,unknown" doc:"Unknown means that it may have run: check before asking again."`
	Message string `json:"message"`
}

// Act sends an action once, under an id by which the plug-in can tell a repeat. It calls
// commit first, once nothing else can refuse it. An error means that nothing was sent.
func (c *Client) Act(ctx context.Context, p routing.Plugin, id string, r Request, commit func() error) (ActionResult, error) {
	place, err := c.reserve(p, r)
	if err != nil {
		return ActionResult{}, err
	}
	defer place.Release()
	if err := commit(); err != nil {
		return ActionResult{}, err
	}
	r.Type = "action"
	reply, err := c.post(ctx, place, p, id, r)
	var said struct{ Message string }
	_ = json.Unmarshal(reply.Body, &said) // The status is the outcome, and a message is optional.
	message := fmt.Sprintf("%.*s", maxValue, said.Message)
	switch {
	case errors.Is(err, errUnreached):
		return ActionResult{Failed, err.Error()}, nil
	case err != nil:
		return ActionResult{Unknown, err.Error()}, nil
	case reply.Status/100 == 2:
		return ActionResult{Done, message}, nil
	case message == "":
		message = fmt.Sprintf("it answered %d", reply.Status)
	}
	if reply.Status/100 == 4 {
		return ActionResult{Failed, message}, nil
	}
	return ActionResult{Unknown, message}, nil
}
