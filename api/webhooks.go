package api

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/webhook"
)

// WebhookSettings are what an admin chooses for a webhook.
type WebhookSettings struct {
	URL         string   `json:"url" maxLength:"2048" doc:"A public https URL, or one that --webhook-allow covers."`
	Description string   `json:"description,omitempty" maxLength:"200"`
	Types       []string `json:"types,omitempty" nullable:"false" maxItems:"100" doc:"Types of event, or prefixes that end in *. None means all. Gaps and erasures are always sent."`
	Disabled    bool     `json:"disabled,omitempty" doc:"Events wait meanwhile, for up to 7 days."`
	SkipRefused bool     `json:"skip_refused,omitempty" doc:"Go on without an event that the endpoint keeps refusing while it takes others."`
}

// A Webhook is an endpoint that is sent the tenant's events, without its secret.
type Webhook struct {
	ID              string          `json:"id"`
	URL             string          `json:"url"`
	Description     string          `json:"description"`
	Types           []string        `json:"types" nullable:"false"`
	Disabled        bool            `json:"disabled"`
	SkipRefused     bool            `json:"skip_refused"`
	Version         string          `json:"version" doc:"For If-Match."`
	CreatedAt       time.Time       `json:"created_at"`
	State           string          `json:"state" enum:"working,failing,given_up,disabled"`
	Backlog         uint64          `json:"backlog" doc:"Commits that wait, each with any number of events."`
	LastDeliveredAt time.Time       `json:"last_delivered_at,omitzero" doc:"To within a minute."`
	Failure         *WebhookFailure `json:"failure,omitempty"`
	Skipped         int             `json:"skipped" doc:"Events that the endpoint kept refusing while it took others."`
	LastSkipped     *WebhookSkip    `json:"last_skipped,omitempty"`
}

// A WebhookSkip names an event that a webhook went on without.
type WebhookSkip struct {
	ID    string    `json:"id"`
	Type  string    `json:"type"`
	Time  time.Time `json:"time"`
	Error string    `json:"error"`
}

// A WebhookFailure is a spell in which the endpoint has taken nothing.
type WebhookFailure struct {
	Since    time.Time `json:"since"`
	Attempts int       `json:"attempts"`
	Error    string    `json:"error"`
	Next     time.Time `json:"next_attempt_at,omitzero" doc:"Absent once it is given up."`
}

// A NewWebhook is the only answer that holds a webhook's secret.
type NewWebhook struct {
	Webhook
	Secret string `json:"secret"`
}

// A WebhookTest is what came of a test event.
type WebhookTest struct {
	Delivered bool    `json:"delivered"`
	Status    int     `json:"status,omitempty" doc:"Absent if there was no answer."`
	Error     string  `json:"error,omitempty"`
	Seconds   float64 `json:"seconds"`
}

type webhookPath struct {
	Scope
	ID string `path:"id"`
}

type webhookRequest struct {
	Scope
	Body WebhookSettings
}

type webhookEdit struct {
	Scope
	ID      string `path:"id"`
	IfMatch string `header:"If-Match" doc:"The webhook's ETag, or version, as it was read. If it has been edited since, the answer is 412."`
	Body    WebhookSettings
}

func (s *server) webhookRoutes() {
	if s.Webhooks == nil {
		s.Webhooks = webhook.NewClient(nil)
	}
	route(s, admins, "GET /v1/webhooks", "list-webhooks", "List the tenant's webhooks, and how each fares", s.listWebhooks)
	route(s, admins, "POST /v1/webhooks", "create-webhook", "Make a webhook", s.createWebhook, created)
	route(s, admins, "GET /v1/webhooks/{id}", "get-webhook", "Get a webhook", s.getWebhook)
	route(s, admins, "PUT /v1/webhooks/{id}", "put-webhook", "Change a webhook, and try it again at once", s.putWebhook)
	route(s, admins, "DELETE /v1/webhooks/{id}", "delete-webhook", "Delete a webhook, with the events that wait for it", s.deleteWebhook)
	route(s, admins, "POST /v1/webhooks/{id}/test", "test-webhook", "Send a test event", s.testWebhook)
	route(s, admins, "GET /v1/webhook-types", "list-webhook-types", "List the types of event that a webhook may ask for", s.listWebhookTypes)
}

func presentWebhook(h webhook.Standing) Webhook {
	return Webhook{
		ID: h.ID, URL: h.URL, Description: h.Description, Types: append([]string{}, h.Types...), Disabled: h.Disabled, Version: h.Version,
		CreatedAt: h.CreatedAt, State: h.State, Backlog: h.Backlog, LastDeliveredAt: h.DeliveredAt, Failure: (*WebhookFailure)(h.Failure),
		SkipRefused: h.SkipRefused, Skipped: h.Skipped, LastSkipped: (*WebhookSkip)(h.LastSkipped),
	}
}

func (s *server) webhooks(ctx context.Context, in Scope) ([]webhook.Standing, error) {
	t, err := s.findTenant(ctx, in)
	if err != nil {
		return nil, err
	}
	return webhook.List(ctx, t)
}

func (s *server) findWebhook(ctx context.Context, in webhookPath) (webhook.Standing, error) {
	all, err := s.webhooks(ctx, in.Scope)
	if i := slices.IndexFunc(all, func(h webhook.Standing) bool { return h.ID == in.ID }); i >= 0 {
		return all[i], nil
	}
	return webhook.Standing{}, cmp.Or(err, webhook.ErrNoHook)
}

func (s *server) listWebhooks(ctx context.Context, in *listRequest) (*reply[List[Webhook]], error) {
	all, err := s.webhooks(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	return page(in.Paging, all, func(h webhook.Standing) string { return versionAt(h.CreatedAt) + h.ID }, presentWebhook)
}

func (s *server) getWebhook(ctx context.Context, in *webhookPath) (*versioned[Webhook], error) {
	h, err := s.findWebhook(ctx, *in)
	return &versioned[Webhook]{etag(h.Version), presentWebhook(h)}, err
}

// checkWebhook also notes the settings for the audit log, without the URL's path, which may be a secret.
func (s *server) checkWebhook(ctx context.Context, in WebhookSettings) (webhook.Settings, error) {
	settings, err := s.Webhooks.Check(webhook.Settings(in))
	if err != nil {
		return settings, invalid(err)
	}
	u, _ := url.Parse(settings.URL) // It has just been checked.
	note(ctx, "host", u.Host)
	note(ctx, "types", append([]string{}, settings.Types...))
	note(ctx, "disabled", settings.Disabled)
	if settings.SkipRefused {
		note(ctx, "skip_refused", true)
	}
	return settings, nil
}

func (s *server) createWebhook(ctx context.Context, in *webhookRequest) (*reply[NewWebhook], error) {
	settings, err := s.checkWebhook(ctx, in.Body)
	if err != nil {
		return nil, err
	}
	h := webhook.New(settings)
	aim(ctx, h.ID)
	var added webhook.Standing
	err = s.transact(ctx, in.Scope, func(tx *acd.Tx) (err error) {
		added, err = webhook.Add(tx, h)
		return err
	})
	return &reply[NewWebhook]{NewWebhook{presentWebhook(added), h.Secret}}, err
}

func (s *server) putWebhook(ctx context.Context, in *webhookEdit) (*versioned[Webhook], error) {
	settings, err := s.checkWebhook(ctx, in.Body)
	if err == nil {
		err = s.transact(ctx, in.Scope, func(tx *acd.Tx) error {
			was, err := webhook.Edit(tx, in.ID, settings)
			return cmp.Or(err, Condition{IfMatch: in.IfMatch}.check(was.Version))
		})
	}
	if err != nil {
		return nil, err
	}
	return s.getWebhook(ctx, &webhookPath{in.Scope, in.ID})
}

func (s *server) deleteWebhook(ctx context.Context, in *webhookPath) (*struct{}, error) {
	return nil, s.transact(ctx, in.Scope, func(tx *acd.Tx) error { return webhook.Delete(tx, in.ID) })
}

func (s *server) testWebhook(ctx context.Context, in *webhookPath) (*reply[WebhookTest], error) {
	h, err := s.findWebhook(ctx, *in)
	if err == nil {
		err = s.audit(ctx)
	}
	if err != nil {
		return nil, err
	}
	began := time.Now()
	a := s.Webhooks.Test(ctx, in.meant(ctx), h.Hook)
	return &reply[WebhookTest]{WebhookTest{a.Error == "", a.Status, a.Error, time.Since(began).Seconds()}}, nil
}

func (s *server) listWebhookTypes(ctx context.Context, in *listRequest) (*reply[List[string]], error) {
	if _, err := in.tenantName(ctx); err != nil {
		return nil, err
	}
	same := func(name string) string { return name }
	return page(in.Paging, webhook.Types(), same, same)
}
