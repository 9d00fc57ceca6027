package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/assist"
	"holdfast/routing"
)

// A JobRequest asks the model for help with a contact, a text, or both.
type JobRequest struct {
	Kind     assist.Kind `json:"kind" enum:"reply,summary,ticket"`
	Contact  string      `json:"contact,omitempty" maxLength:"500" doc:"A contact's key, or a chat's id. A call has no transcript, so it needs a text too."`
	Text     string      `json:"text,omitempty" doc:"A conversation, or a customer's question. With a contact, the agent's notes."`
	Customer string      `json:"customer,omitempty" maxLength:"128" doc:"Whose text it is, where no contact says: their number or id. It is masked, and erasing them deletes the job."`
	Name     string      `json:"name,omitempty" maxLength:"128" doc:"A name to mask, besides the contact's."`
}

type jobRequest struct {
	Scope
	Traceparent string `header:"traceparent" doc:"The job joins this W3C trace."`
	Body        JobRequest
}

func (s *server) submitJob(ctx context.Context, in *jobRequest) (*reply[assist.Job], error) {
	if s.Assist == nil {
		return nil, errAssistOff
	}
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	id, repeat, keyErr := makes(ctx, assist.NewID())
	if repeat { // The contact may have gone since.
		unaudited(ctx)
		job, err := s.Assist.Repeat(ctx, t, id)
		return &reply[assist.Job]{job}, err
	}
	r, err := s.material(ctx, in)
	if err = cmp.Or(err, keyErr); err != nil {
		return nil, err
	}
	parent := propagation.TraceContext{}.Extract(context.Background(), propagation.HeaderCarrier(http.Header{"Traceparent": {in.Traceparent}}))
	if span := trace.SpanContextFromContext(parent); span.IsValid() {
		r.TraceID = span.TraceID().String()
	}
	r.ID = id
	aim(ctx, id)
	note(ctx, "kind", r.Kind)
	job, err := s.Assist.Submit(ctx, t, r)
	switch {
	case errors.Is(err, assist.ErrBudget):
		err = tooSoon(err.Error(), assist.UntilTomorrow(t))
	case errors.Is(err, acd.ErrTableFull):
		err = tooSoon(err.Error(), 10*time.Second)
	}
	return &reply[assist.Job]{job}, err
}

// material collects what a job is about, as far as the principal may read it.
func (s *server) material(ctx context.Context, in *jobRequest) (assist.Request, error) {
	p, tenant, customer := principalOf(ctx), in.meant(ctx), strings.TrimSpace(in.Body.Customer)
	r := assist.Request{
		Kind: in.Body.Kind, By: p.actor(), Text: strings.TrimSpace(in.Body.Text),
		Customer: history.CustomerOf(tenant, customer), Name: in.Body.Name, IDs: []string{customer, p.Agent},
	}
	if in.Body.Contact != "" {
		ct, messages, err := s.transcript(ctx, in.Scope, in.Body.Contact)
		if err != nil {
			return r, err
		}
		// The job holds the contact's key, so it must go when that customer is erased.
		r.Contact, r.Queue, r.Customer = ct.Key, homeQueue(ct), cmp.Or(history.CustomerBehind(tenant, ct.Key, ct.Chat != nil), r.Customer)
		r.Messages, r.Name, r.IDs = messages, r.Name+" "+ct.CallerName, append(r.IDs, ct.Caller, ct.Channel, ct.ServedBy)
		if ct.Chat != nil {
			r.IDs = append(r.IDs, ct.Chat.Visitor)
		}
	}
	if r.Text == "" && len(r.Messages) == 0 {
		return r, invalid(errors.New("give a text, or the contact of a chat in which something has been said"))
	}
	return r, nil
}

// transcript returns a chat, live or past, with its messages, or a call that the principal works on.
func (s *server) transcript(ctx context.Context, in Scope, key string) (*routing.Contact, []*routing.Message, error) {
	if ct, _, err := s.workedOn(ctx, in, key); errors.Is(err, acd.ErrUnavailable) || err == nil && ct.Chat == nil {
		return ct, nil, err
	}
	id := key[strings.LastIndexByte(key, ':')+1:]
	if uuid.Validate(id) != nil {
		return nil, nil, routing.ErrNoContact
	}
	v, err := s.readChat(ctx, ChatPath{in, id})
	switch {
	case errors.Is(err, routing.ErrNoChat), err == nil && key != v.Key && key != v.Channel:
		err = routing.ErrNoContact
	case err == nil && !principalOf(ctx).hasChat(v.Contact):
		err = s.auditReading(ctx, v.Channel)
	}
	return v.Contact, v.Messages, err
}
