package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/analytics/results"
	"holdfast/routing"
)

// openAlertLife bounds a list that consoles ask for each second, on a site where nobody acknowledges.
const openAlertLife = 7 * 24 * time.Hour

type recordsRequest struct {
	Scope
	RawBody []byte `contentType:"application/x-ndjson"`
}

type lettersRequest struct {
	Scope
	PastPaging
}

type qualityRequest struct {
	Scope
	PastPaging
	Queue string `query:"queue"`
	Agent string `query:"agent"`
	Rule  string `query:"rule"`
	State string `query:"state" enum:"open,all" default:"open" doc:"open lists those that nobody has acknowledged, by default of the last week, and of one rule in one conversation only the newest."`
}

// QualityAlerts is a page of alerts.
type QualityAlerts struct {
	List[results.QualityAlert]
	Stopped bool `json:"stopped" doc:"No process with the analytics role has run in the last minute, so alerts are not being raised."`
}

// MessageFilter is the part of a request that picks messages.
type MessageFilter struct {
	Scope
	Span
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" default:"20" minimum:"1" maximum:"200"`
	Queue  string `query:"queue"`
	Agent  string `query:"agent"`
	Topic  string `query:"topic"`
	Rule   string `query:"rule" doc:"One that the message met."`
}

type examplesRequest struct {
	MessageFilter
	Term   string `query:"term" maxLength:"200"`
	Sender string `query:"sender" enum:"customer,agent,bot" doc:"By default the customer, unless a rule is named."`
}

type resultRequest struct {
	Scope
	ID string `path:"id"`
}

// A ReplayRequest asks for one step of a replay.
type ReplayRequest struct {
	From   string `json:"from" minLength:"1" doc:"A date, or a time such as 2026-03-29T09:00. Without an offset it is in the site's time zone."`
	Cursor string `json:"cursor,omitempty" doc:"The next_cursor of the step before."`
}

type replayRequest struct {
	Scope
	Body ReplayRequest
}

func (s *server) resultRoutes() {
	route(s, supervisors.unscoped(), "POST /v1/analytics/records", "import-records", "Add other systems' messages and orders, as a JSON array or one to a line", s.importRecords, func(op *huma.Operation) {
		op.MaxBodyBytes, op.BodyReadTimeout = results.MaxBatchBytes, uploadTimeout
	})
	route(s, supervisors.unscoped(), "GET /v1/analytics/dead-letters", "list-dead-letters", "List the records that analytics refused, newest first", s.listDeadLetters)
	route(s, watchers, "GET /v1/analytics/alerts", "list-quality-alerts", "List the alerts on conversations, newest first", s.listQualityAlerts)
	route(s, supervisors, "POST /v1/analytics/alerts/{id}/acknowledge", "acknowledge-alert", "Close an alert, and the earlier ones that it stands for", s.acknowledgeAlert)
	route(s, watchers, "GET /v1/analytics/conversations", "list-conversations", "List the chats that have a matching message, newest first", s.listConversations)
	route(s, watchers, "GET /v1/analytics/conversations/{id}", "get-conversation", "Get the findings and alerts of a chat or a call, by its UUID or its id in another system", s.getConversation)
	route(s, supervisors, "GET /v1/analytics/examples", "list-examples", "List the messages of a topic, a term or a rule, newest first", s.listExamples)
	route(s, watchers, "GET /v1/analytics/events/{id}", "trace-event", "Get all that an event produced", s.traceEvent)
	route(s, admins, "POST /v1/analytics/replay", "replay", "Take one step of reprocessing the past by today's settings", s.replayStep)
	s.ruleRoutes()
}

// resultProblem returns nil for an error that is not of these routes.
func (s *server) resultProblem(err error) error {
	switch {
	case errors.Is(err, results.ErrNotFound):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, results.ErrBatchSize):
		return huma.NewError(http.StatusRequestEntityTooLarge, err.Error())
	case isAny(err, results.ErrBatchShape, acd.ErrRereadCursor):
		return invalid(err)
	case errors.Is(err, acd.ErrBusUnread):
		s.Log.Warn("analytics could not reach Kafka", zap.Error(err))
		return huma.Error503ServiceUnavailable("Kafka is unavailable; the request is safe to repeat")
	}
	return nil
}

// results returns the part of analytics that a request may read. It is off wherever history is.
func (s *server) results(ctx context.Context, in Scope, queue string) (results.Scope, past, error) {
	p, err := s.past(ctx, in, queue)
	if err == nil && s.Results == nil {
		err = huma.Error503ServiceUnavailable("analytics is off")
	}
	return results.Scope{Tenant: p.Tenant, Queues: p.Queues, Wordless: p.Wordless}, p, err
}

// auditWords records a reading of each conversation whose words an answer has, as for its transcript.
func auditWords[T any](ctx context.Context, s *server, items []T, words func(T) (contact, text string)) error {
	var contacts []string
	for _, item := range items {
		if contact, text := words(item); text != "" {
			contacts = append(contacts, contact)
		}
	}
	slices.Sort(contacts)
	return s.auditReading(ctx, slices.Compact(contacts)...)
}

func wordsFound(f results.Found) (contact, text string) { return f.Contact, f.Text }

func (s *server) importRecords(ctx context.Context, in *recordsRequest) (*reply[results.ImportReport], error) {
	scope, _, err := s.results(ctx, in.Scope, "")
	if err != nil {
		return nil, err
	}
	select { // One at a time, since this process may be routing calls.
	case s.importing <- struct{}{}:
		defer func() { <-s.importing }()
	case <-ctx.Done():
		return nil, tooSoon("another batch is being stored", time.Second)
	}
	report, err := s.Results.Import(ctx, scope.Tenant, in.RawBody)
	note(ctx, "stored", report.Stored)
	return &reply[results.ImportReport]{report}, err
}

func (s *server) listDeadLetters(ctx context.Context, in *lettersRequest) (*reply[List[results.DeadLetter]], error) {
	scope, p, err := s.results(ctx, in.Scope, "")
	if err != nil {
		return nil, err
	}
	page, err := in.page(p)
	if err != nil {
		return nil, err
	}
	return list(s.Results.DeadLetters(ctx, scope.Tenant, principalOf(ctx).EveryTenant, page))
}

func (s *server) listQualityAlerts(ctx context.Context, in *qualityRequest) (*reply[QualityAlerts], error) {
	scope, p, err := s.results(ctx, in.Scope, in.Queue)
	if err != nil {
		return nil, err
	}
	search := results.AlertSearch{Scope: scope, Rule: in.Rule, Agent: in.Agent, Open: in.State == "open"}
	if search.Page, err = in.page(p); err != nil {
		return nil, err
	}
	if search.Open && in.Span == (Span{}) {
		search.From = p.tenant.Now().Add(-openAlertLife)
	}
	var alerts QualityAlerts
	if alerts.Items, alerts.NextCursor, err = s.Results.Alerts(ctx, search); err != nil {
		return nil, err
	}
	if alerts.Stopped, err = s.Results.Stopped(ctx, scope.Tenant); err != nil {
		return nil, err
	}
	return &reply[QualityAlerts]{alerts}, auditWords(ctx, s, alerts.Items, func(a results.QualityAlert) (string, string) { return a.Contact, a.Text })
}

func (s *server) acknowledgeAlert(ctx context.Context, in *resultRequest) (*reply[results.QualityAlert], error) {
	scope, _, err := s.results(ctx, in.Scope, "")
	if err != nil {
		return nil, err
	}
	alert, err := s.Results.Acknowledge(ctx, scope, in.ID, principalOf(ctx).actor())
	return &reply[results.QualityAlert]{alert}, err
}

func (s *server) messageSearch(ctx context.Context, in MessageFilter) (search results.Search, err error) {
	scope, p, err := s.results(ctx, in.Scope, in.Queue)
	if err != nil {
		return search, err
	}
	search = results.Search{Scope: scope, Agent: in.Agent, Topic: in.Topic, Rule: in.Rule}
	search.Page, err = PastPaging{in.Span, in.Cursor, in.Limit}.page(p)
	return search, err
}

func (s *server) listConversations(ctx context.Context, in *MessageFilter) (*reply[List[results.ConversationSummary]], error) {
	search, err := s.messageSearch(ctx, *in)
	if err != nil {
		return nil, err
	}
	return list(s.Results.Conversations(ctx, search))
}

func (s *server) getConversation(ctx context.Context, in *resultRequest) (*reply[results.ConversationDetail], error) {
	scope, _, err := s.results(ctx, in.Scope, "")
	if err != nil {
		return nil, err
	}
	c, err := s.Results.Conversation(ctx, scope, in.ID)
	if err != nil {
		return nil, err
	}
	return &reply[results.ConversationDetail]{c}, auditWords(ctx, s, c.Findings, wordsFound)
}

func (s *server) listExamples(ctx context.Context, in *examplesRequest) (*reply[List[results.Found]], error) {
	search, err := s.messageSearch(ctx, in.MessageFilter)
	if err != nil {
		return nil, err
	}
	if search.Term, search.Sender = in.Term, in.Sender; in.Rule == "" {
		search.Sender = cmp.Or(in.Sender, string(routing.FromCustomer))
	}
	examples, next, err := s.Results.Examples(ctx, search)
	if err != nil {
		return nil, err
	}
	return list(examples, next, auditWords(ctx, s, examples, wordsFound))
}

func (s *server) traceEvent(ctx context.Context, in *resultRequest) (*reply[results.EventTrace], error) {
	scope, _, err := s.results(ctx, in.Scope, "")
	if err != nil {
		return nil, err
	}
	trace, err := s.Results.Trace(ctx, scope, in.ID)
	if err == nil && trace.Finding != nil {
		err = auditWords(ctx, s, []results.Found{*trace.Finding}, wordsFound)
	}
	return &reply[results.EventTrace]{trace}, err
}

func (s *server) replayStep(ctx context.Context, in *replayRequest) (*reply[results.ReplayProgress], error) {
	_, p, err := s.results(ctx, in.Scope, "")
	if err != nil {
		return nil, err
	}
	from, err := history.ParseTime(in.Body.From, p.config.Site.Location(), false)
	if err != nil {
		return nil, err
	}
	if from.IsZero() || from.After(p.tenant.Now()) {
		return nil, invalid(errors.New("from must be a time that has passed"))
	}
	if note(ctx, "from", from); in.Body.Cursor != "" { // The first step's entry stands for all.
		unaudited(ctx)
	}
	done, err := s.Results.Replay(ctx, p.tenant, from, in.Body.Cursor)
	return &reply[results.ReplayProgress]{done}, err
}
