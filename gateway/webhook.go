package gateway

import (
	"context"
	"errors"
	"net/http"
	"slices"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"holdfast/chat"
	"holdfast/routing"
	"holdfast/webhook"
)

// takeWebhook takes what a platform's bridge has signed.
func (s *server) takeWebhook(ctx context.Context, r *request, body []byte) error {
	verifier, err := standardwebhooks.NewWebhook(r.gateway.Secret)
	if err != nil {
		return err
	}
	if err := verifier.Verify(body, r.Header); err != nil {
		return unproven("signature", err.Error())
	}
	var in struct {
		sender
		post
	}
	if err := decode(body, &in); err != nil {
		return err
	}
	var v chat.View
	if in.isMessage() {
		if v, err = s.hear(ctx, r, in.sender, in.message()); errors.Is(err, routing.ErrChatEnded) {
			err = &refusal{status: http.StatusConflict, code: reasonOf(v.Outcome), detail: "the queue takes no chats just now, and the message was not kept"}
		}
	} else {
		v, err = s.performFor(ctx, r, in.sender, in.act)
	}
	if err != nil {
		return err
	}
	return r.reply(struct {
		Chat string `json:"chat"`
		standing
	}{v.Channel, standingOf(v)})
}

func (s *server) performFor(ctx context.Context, r *request, from sender, a act) (chat.View, error) {
	if err := from.check(); err != nil {
		return chat.View{}, err
	}
	if err := s.limits.spend(r.messagesOf(from.Visitor)); err != nil {
		return chat.View{}, err
	}
	rows, err := r.tenant.Rows(ctx)
	if err != nil {
		return chat.View{}, err
	}
	c, _ := visitors.Get(rows, visitorKey(r.gateway.Name, from.Visitor))
	return s.perform(ctx, r, c.Chat, a)
}

// finalStatuses refuse the one event. Any other may be the endpoint's own trouble, and pass.
var finalStatuses = []int{http.StatusBadRequest, http.StatusGone, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}

func postParcel(ctx context.Context, client *webhook.Client, g routing.Gateway, tenant string, p parcel) result {
	a := client.Post(ctx, g.URL, g.Secret, p.event(tenant))
	return result{Attempt: a, final: slices.Contains(finalStatuses, a.Status)}
}
