package callout_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"holdfast/callout"
	"holdfast/routing"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func get(t *testing.T, address string, timeout time.Duration) (callout.Reply, error) {
	place, err := new(callout.Client).Reserve("t", "e", callout.Limits{Timeout: timeout, Concurrency: 1, MaxReply: 10})
	require.NoError(t, err)
	defer place.Release()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	return place.Do(request)
}

func TestAFullEndpointRefusesAtOnceAndSparesTheOthers(t *testing.T) {
	var c callout.Client
	one := callout.Limits{Concurrency: 1}
	place, err := c.Reserve("t", "slow", one)
	require.NoError(t, err)
	_, err = c.Reserve("t", "slow", one)
	require.ErrorIs(t, err, callout.ErrBusy)
	place.Release()
	for _, lane := range [][2]string{{"t", "slow"}, {"t", "other"}, {"other", "slow"}} {
		_, err = c.Reserve(lane[0], lane[1], one)
		require.NoError(t, err, lane)
	}
}

func TestACallIsBoundedInTimeSizeAndPlace(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			w.Header().Set("Location", "/0123456789")
			w.WriteHeader(http.StatusFound)
		case "/dripping":
			w.(http.Flusher).Flush()
			fallthrough
		case "/silent":
			<-r.Context().Done()
		default:
			_, _ = fmt.Fprint(w, r.URL.Path[1:])
		}
	})
	for _, path := range []string{"/silent", "/dripping"} {
		_, err := get(t, site+path, 50*time.Millisecond)
		require.ErrorIs(t, err, callout.ErrLate, path)
	}
	reply, err := get(t, site+"/0123456789", time.Minute)
	require.NoError(t, err)
	require.Equal(t, "0123456789", string(reply.Body))
	_, err = get(t, site+"/0123456789a", time.Minute)
	require.ErrorIs(t, err, callout.ErrTooLarge)
	reply, err = get(t, site+"/moved", time.Minute)
	require.NoError(t, err)
	require.Equal(t, http.StatusFound, reply.Status)
}

func TestAChatGetsItsClassOrNoneByTheDeadline(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if customer := r.URL.Query().Get("n"); customer == "slow" {
			<-r.Context().Done()
		} else {
			_, _ = fmt.Fprintf(w, `{"class": %q}`, strings.ToUpper(customer))
		}
	})
	registry := prometheus.NewRegistry()
	callout.NewLookups(zap.NewNop(), registry) // The node's.
	l := callout.NewLookups(zap.NewNop(), registry)
	class := func(sofar, customer string, timeout time.Duration) string {
		return l.Class(t.Context(), "t", &routing.Lookup{URL: site + "?n={number}", Timeout: timeout, Concurrency: 1}, sofar, customer)
	}
	require.Empty(t, class(routing.NewCustomer, "slow", 50*time.Millisecond))
	require.Equal(t, "A&N=B C", class(routing.ReturningCustomer, "a&n=b c", time.Minute))
	require.Empty(t, class(routing.NewCustomer, "bad\t", time.Minute))
	require.Empty(t, class("listed", "a", time.Minute))
	require.Empty(t, class(routing.NewCustomer, routing.Anonymous, time.Minute))
	families, err := registry.Gather()
	require.NoError(t, err)
	require.Len(t, families[0].Metric, 2, "answered and failed")
}
