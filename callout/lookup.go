package callout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"holdfast/routing"
)

const maxLookupReply = 64 << 10

// Lookups asks sites for their customers' classes. Calls and chats each have their own, so that neither takes the other's places.
type Lookups struct {
	client  Client
	log     *zap.Logger
	results *prometheus.CounterVec
}

// NewLookups returns one that shares its counter with any other in the registry.
func NewLookups(log *zap.Logger, metrics prometheus.Registerer) *Lookups {
	results := prometheus.NewCounterVec(prometheus.CounterOpts{Name: "holdfast_lookups_total", Help: "Customer lookups by their result."}, []string{"result"})
	if first, is := errors.AsType[prometheus.AlreadyRegisteredError](metrics.Register(results)); is {
		results = first.ExistingCollector.(*prometheus.CounterVec)
	}
	return &Lookups{log: log, results: results}
}

// Start asks about a customer whose class so far is not from a list. Its channel
// gives one answer by the deadline, which is empty if the site has none. It is nil if nothing was asked.
func (l *Lookups) Start(ctx context.Context, tenant string, rules *routing.Lookup, class, customer, dialled string) <-chan string {
	if rules == nil || class != routing.NewCustomer && class != routing.ReturningCustomer {
		return nil
	}
	place, err := l.client.Reserve(tenant, "lookup", Limits{rules.Timeout, rules.Concurrency, maxLookupReply})
	if err != nil {
		l.results.WithLabelValues("skipped").Inc()
		return nil
	}
	answer := make(chan string, 1)
	go func() {
		class, err := fetchClass(ctx, place, strings.NewReplacer("{number}", queryText(customer), "{dialled}", queryText(dialled)).Replace(rules.URL))
		if place.Release(); err != nil {
			class = ""
			l.results.WithLabelValues("failed").Inc()
			l.log.Warn("the customer lookup failed", zap.String("tenant", tenant), zap.Error(err))
		} else {
			l.results.WithLabelValues("answered").Inc()
		}
		answer <- class
	}()
	return answer
}

// Class is Start for a chat, which waits for the answer. A visitor whom nobody has vouched for is not asked about.
func (l *Lookups) Class(ctx context.Context, tenant string, rules *routing.Lookup, class, customer string) string {
	if customer == "" || customer == routing.Anonymous {
		return ""
	}
	if answer := l.Start(ctx, tenant, rules, class, customer, ""); answer != nil {
		return <-answer
	}
	return ""
}

// queryText is safe in a URL's path and in its query.
func queryText(text string) string {
	if text == "." || text == ".." {
		return strings.Repeat("%2E", len(text))
	}
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

func fetchClass(ctx context.Context, place *Place, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", errors.Unwrap(err) // The URL may hold a key.
	}
	reply, err := place.Do(request)
	var answer struct{ Class string }
	switch {
	case err != nil, reply.Status == http.StatusNotFound, reply.Status == http.StatusNoContent:
	case reply.Status != http.StatusOK:
		err = fmt.Errorf("status %d", reply.Status)
	default:
		if err = json.Unmarshal(reply.Body, &answer); err == nil && answer.Class != "" {
			err = routing.CheckName(answer.Class)
		}
	}
	return answer.Class, err
}
