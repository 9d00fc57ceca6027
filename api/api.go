// Package api serves REST, MCP, health and metrics over HTTP.
//
// Every request under /v1 or to /mcp is authenticated, and held to its route's audience, before
// it is routed, so a new route cannot be left open. A handler reaches records only through
// a scope, which holds it to its principal's tenant, and shows them through a sight, which
// holds it to their queues. Every change carries its own audit entry.
//
// The callbacks of a tenant's View and Update hold its lock, and Update may
// repeat one. They only collect records, which are immutable; sorting and
// formatting come after.
package api

import (
	"context"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/analytics/results"
	"holdfast/analytics/series"
	"holdfast/api/console"
	"holdfast/assist"
	"holdfast/chat"
	"holdfast/plugin"
	"holdfast/ticket"
	"holdfast/webhook"
)

// maxBody bounds a JSON request. An agent with every skill allowed fits.
const maxBody = 1 << 20

// Options says what a handler serves.
type Options struct {
	Service *acd.Service
	Chats   *chat.Service
	// EraseReplies, if set, drops what the gateways hold for one customer.
	EraseReplies func(ctx context.Context, t *acd.Tenant, theirs func(id string) bool) error
	Metrics      prometheus.Gatherer
	// REST adds /v1 and /mcp to the routes that every role has.
	REST    bool
	Version string
	Log     *zap.Logger
	// History is nil where it is off.
	History *history.DB
	// Results and Series are nil where History is.
	Results *results.Store
	Series  *series.Store
	// Assist is nil where no model helps.
	Assist *assist.Service
	// Starting, if set, says that the process has yet to store its token and configuration.
	Starting func() bool
	// Webhooks checks URLs and sends test events. If it is nil, only public addresses pass.
	Webhooks *webhook.Client
	// RequestsPerMinute is each account's. Zero means DefaultRequestsPerMinute.
	RequestsPerMinute int
}

type server struct {
	Options
	mux *http.ServeMux
	api huma.API
	// parsing admits one configuration at a time, since a large one takes much memory.
	parsing chan struct{}
	// importing likewise admits one batch of records.
	importing chan struct{}
	// audiences says who may call each pattern.
	audiences map[string]audience
	origins   http.CrossOriginProtection
	hashers   *hashers
	// finding admits one search at a time for a tenant that a stranger names.
	finding chan struct{}
	boards  boards
	rates   rates
	// lines has, by pattern, a place for each keyed request that may be at the store.
	lines map[string]chan struct{}
	// largeReports has a place for each that may be in memory.
	largeReports chan struct{}
	tickets      *ticket.Register
	plugins      *plugin.Client
}

// Handler returns a process's HTTP routes.
func Handler(o Options) http.Handler {
	s := &server{
		Options: o, mux: http.NewServeMux(), parsing: make(chan struct{}, 1), importing: make(chan struct{}, 1),
		audiences: map[string]audience{}, hashers: newHashers(), finding: make(chan struct{}, 1),
		largeReports: make(chan struct{}, maxLargeReports), lines: map[string]chan struct{}{},
	}
	config := huma.DefaultConfig("Holdfast", o.Version)
	// The docs page would load from a CDN, and the hooks would add a $schema to every body.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	// A misspelt dry_run must not apply a file.
	config.RejectUnknownQueryParameters = true
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"token": {Type: "http", Scheme: "bearer"}, "session": {Type: "apiKey", In: "cookie", Name: sessionCookie},
	}
	config.Transformers = append(config.Transformers, withhold)
	s.api = humago.New(s.mux, config)

	s.mux.Handle("GET /metrics", promhttp.HandlerFor(o.Metrics, promhttp.HandlerOpts{ErrorLog: zap.NewStdLog(o.Log), ErrorHandling: promhttp.ContinueOnError}))
	s.healthRoutes()
	if o.REST {
		s.agentRoutes()
		s.queueRoutes()
		s.contactRoutes()
		s.conversationRoutes()
		s.chatRoutes()
		s.switchRoutes()
		s.configRoutes()
		s.settingRoutes()
		s.adminRoutes()
		s.floorRoutes()
		s.historyRoutes()
		s.reportRoutes()
		s.seriesRoutes()
		s.resultRoutes()
		s.webhookRoutes()
		s.workbenchRoutes()
		s.assistRoutes()
		s.mcpRoutes()
		console.Register(s.mux)
	}
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, pattern := s.mux.Handler(r)
	if s.REST && (strings.HasPrefix(r.URL.Path, "/v1/") || strings.Contains(pattern, "/v1/") || pattern == mcpPattern) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		var err error
		if r, err = s.admit(r, pattern); err != nil {
			s.refuse(w, pattern, err)
			return
		}
	}
	// net/http drops a parameter that it cannot read, and that may be the tenant.
	if _, err := url.ParseQuery(r.URL.RawQuery); err != nil {
		writeProblem(w, huma.Error400BadRequest("the query is malformed: "+err.Error()))
		return
	}
	if r.Header.Get("Content-Type") == "application/x-www-form-urlencoded" { // What curl -d calls JSON.
		r.Header.Set("Content-Type", "application/json")
	}
	if pattern == "" {
		w = &unrouted{ResponseWriter: w, rest: s.REST}
	}
	if r.Method != http.MethodPost || r.Header.Get(idempotencyHeader) == "" || s.audiences[pattern].public() || pattern == mcpPattern {
		s.mux.ServeHTTP(w, r)
	} else if err := s.once(w, r, pattern); err != nil {
		s.refuse(w, pattern, err)
	}
}

// A reply is a JSON body.
type reply[T any] struct{ Body T }

func seconds(s float64) time.Duration { return time.Duration(math.Round(s * float64(time.Second))) }

func created(op *huma.Operation) { op.DefaultStatus = http.StatusCreated }

// route registers "METHOD /path" for an audience, and turns its handler's errors into problems.
func route[I, O any](s *server, who audience, pattern, id, summary string, handle func(context.Context, *I) (*O, error), adjust ...func(*huma.Operation)) {
	method, path, _ := strings.Cut(pattern, " ")
	op := huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, MaxBodyBytes: maxBody}
	for _, change := range adjust {
		change(&op)
	}
	if s.audiences[pattern] = who; !who.public() {
		op.Security = []map[string][]string{{"token": {}}, {"session": {}}}
		op.Description = strings.TrimSpace(op.Description + " Needs " + who.String() + ".")
		op.Middlewares = append(op.Middlewares, beginTrail)
		if method == http.MethodPost {
			describeIdempotency(&op)
		}
	}
	huma.Register(s.api, op, func(ctx context.Context, in *I) (*O, error) {
		out, err := handle(ctx, in)
		if err == nil && !who.public() {
			err = s.endTrail(ctx, &op)
		}
		if err != nil {
			return nil, s.problem(id, err)
		}
		return out, nil
	})
}
