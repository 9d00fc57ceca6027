// Package gateway is the customer's side of chat: the widget, the signed webhook and WeChat.
//
// Its routes face the Internet. They all lie under Prefix and share nothing with the REST API. A request is
// held to its limits, and its signature checked, from memory, before it may cost the store anything.
//
// A widget's visitor pulls: their token names their chat, so any node serves them (widget.go). A
// platform pushes and is pushed to: a row names each visitor's chat (visitor.go), and what they are
// owed goes from the log to an outbox (collect.go), and from there to the platform (deliver.go).
package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/chat"
	"holdfast/routing"
)

const (
	// Prefix begins the path of every route.
	Prefix = "/chat/"
	// maxBody fits the longest message with every character escaped.
	maxBody = 128 << 10
	// requestTimeout bounds the arrival of a body, and then the work on it.
	requestTimeout = 15 * time.Second
	// freshness bounds the age of a signed request or a ticket. It is well within
	// the time for which an ended chat is remembered, so a replay meets its first.
	freshness = 5 * time.Minute
)

// Options says what a handler serves.
type Options struct {
	Service *acd.Service
	Chats   *chat.Service
	// Proxies are those whose X-Forwarded-For is believed.
	Proxies []netip.Prefix
	Log     *zap.Logger
	Metrics prometheus.Registerer
}

type server struct {
	Options
	mux       *http.ServeMux
	limits    limits
	answers   *prometheus.CounterVec
	warnProxy sync.Once
}

// A request is one to a gateway that exists.
type request struct {
	*http.Request
	w       http.ResponseWriter
	tenant  *acd.Tenant
	gateway routing.Gateway
}

// Handler serves every tenant's gateways, under Prefix.
func Handler(o Options) http.Handler {
	s := &server{Options: o, mux: http.NewServeMux()}
	s.answers = promauto.With(o.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "holdfast_gateway_requests_total", Help: "Requests to gateways, by status.",
	}, []string{"tenant", "gateway", "status"})
	s.widgetRoutes()
	s.route(routing.WebhookGateway, "POST", "messages", bounded(s.takeWebhook))
	s.route(routing.WeChatGateway, "GET", "wechat", verifyWeChatURL)
	s.route(routing.WeChatGateway, "POST", "wechat", bounded(s.takeWeChat))
	return s.mux
}

func (s *server) route(kind routing.GatewayKind, method, path string, handle func(*request) error) {
	s.mux.HandleFunc(method+" "+Prefix+"{tenant}/{gateway}/"+path, func(w http.ResponseWriter, hr *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		r := &request{Request: hr, w: w, tenant: s.Service.Tenant(hr.PathValue("tenant"))}
		if r.tenant != nil {
			r.gateway, _ = r.tenant.Config().Gateway(hr.PathValue("gateway"))
		}
		var err error
		switch {
		case s.Service.Tenant(acd.DefaultTenant) == nil:
			s.refuse(r, acd.ErrUnavailable)
			return
		case r.gateway.Kind != kind:
			s.refuse(r, &refusal{status: http.StatusNotFound, code: "no_gateway", detail: "there is no " + string(kind) + " gateway at this address"})
			return
		case r.gateway.LacksSecret():
			err = &refusal{status: http.StatusServiceUnavailable, code: "no_secret", detail: "the gateway was applied from an export, and needs its secrets"}
		default:
			err = handle(r)
		}
		status := http.StatusOK
		if err != nil {
			status = s.refuse(r, err)
		}
		s.answers.WithLabelValues(r.tenant.Name(), r.gateway.Name, strconv.Itoa(status)).Inc()
	})
}

// bounded gives a handler its request's body, and a deadline.
func bounded(handle func(context.Context, *request, []byte) error) func(*request) error {
	return func(r *request) error {
		control := http.NewResponseController(r.w)
		_ = control.SetReadDeadline(time.Now().Add(requestTimeout)) // Else the server's own holds.
		body, err := io.ReadAll(http.MaxBytesReader(r.w, r.Body, maxBody))
		if _, large := errors.AsType[*http.MaxBytesError](err); large {
			return &refusal{status: http.StatusRequestEntityTooLarge, code: "too_large", detail: "a body is at most 128 KiB"}
		} else if err != nil {
			return invalid("the body did not arrive")
		}
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		return handle(ctx, r, body)
	}
}

func decode(body []byte, into any) error {
	if err := json.Unmarshal(body, into); err != nil {
		return invalid("the body is not the JSON expected: " + err.Error())
	}
	return nil
}

func (r *request) reply(body any) error {
	r.w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(r.w).Encode(body) // A client that has gone will ask again.
	return nil
}

// fresh reports whether a time in Unix seconds is about now.
func (r *request) fresh(stamp string) bool {
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	return err == nil && math.Abs(float64(r.tenant.Now().Unix())-float64(seconds)) <= freshness.Seconds()
}
