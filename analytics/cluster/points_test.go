package cluster

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/finding"
)

// minute is 2026-01-05T09:00Z.
const minute = 29460060

// A tsdb notes what is put, unless it is told to answer otherwise.
type tsdb struct {
	mu     sync.Mutex
	status int
	puts   []put
}

func startTSDB(t *testing.T) (*rig, *tsdb) {
	r, db := newRig(t), &tsdb{status: http.StatusNoContent}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/put", func(w http.ResponseWriter, request *http.Request) {
		db.mu.Lock()
		defer db.mu.Unlock()
		var puts []put
		if json.NewDecoder(request.Body).Decode(&puts) == nil && db.status == http.StatusNoContent {
			db.puts = append(db.puts, puts...)
		}
		w.WriteHeader(db.status)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	r.Series = must(NewOpenTSDB(server.URL))
	return r, db
}

func (db *tsdb) answer(status int) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.status = status
}

func (db *tsdb) take() (puts []put) {
	db.mu.Lock()
	defer db.mu.Unlock()
	puts, db.puts = db.puts, nil
	return puts
}

func deliveries(points ...point) (batch []acd.Delivery) {
	for _, p := range points {
		batch = append(batch, acd.Delivery{Value: must(json.Marshal(p))})
	}
	return batch
}

func pointOf(due, at int64) point {
	return point{V: version, DueMinute: due, AtMinute: at, Labels: finding.Labels{Tenant: "acme"}, Metric: "messages", N: 1}
}

func tickOf(due int64) point { return point{V: version, DueMinute: due, AtMinute: due, Metric: "tick"} }

func TestAPointOfVersion1BecomesFiveSamples(t *testing.T) {
	r, db := startTSDB(t)
	const sample = `{"v":1,"due_minute":29460062,"at_minute":29460060,"tenant":"acme","queue":"sales","agent":"","topic":"退款",` +
		`"metric":"quality","n":2,"total":170.0,"squares":1.45E4,"low":80.0,"high":90.0}`
	require.NoError(t, r.WritePoints(t.Context(), []acd.Delivery{{Value: []byte("no point")}, {Value: []byte(sample)}}))
	const at = 1767603600002
	tags := map[string]string{"metric": "quality", "tenant": "acme", "queue": "sales", "topic": "退款"}
	require.Equal(t, []put{
		{"holdfast_count", at, 2, tags}, {"holdfast_sum", at, 170, tags}, {"holdfast_squares", at, 14500, tags},
		{"holdfast_min", at, 80, tags}, {"holdfast_max", at, 90, tags},
	}, db.take())
	require.ErrorContains(t, r.WritePoints(t.Context(), deliveries(point{V: 2})), "newer release")
}

func TestNoTwoSupplementsShareATimeAndASeries(t *testing.T) {
	first, lapped := pointOf(minute+1, minute).puts()[0], pointOf(minute+60_001, minute).puts()[0]
	require.Equal(t, first.Millis, lapped.Millis)
	require.NotEqual(t, first.Tags, lapped.Tags)
	require.Equal(t, int64(minute*60_000+59_999), pointOf(minute+59_999, minute).puts()[0].Millis)
}

func TestAMinuteIsMarkedAfterItsPointsAndIsNeverWrittenAgain(t *testing.T) {
	r, db := startTSDB(t)
	whole := deliveries(pointOf(minute, minute), tickOf(minute))
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusOK} {
		db.answer(status)
		require.ErrorContains(t, r.WritePoints(t.Context(), whole), http.StatusText(status))
	}
	db.answer(http.StatusNoContent)
	require.NoError(t, r.WritePoints(t.Context(), append(whole, whole...)))
	puts := db.take()
	require.Len(t, puts, 6)
	require.Equal(t, "holdfast_closed", puts[5].Metric)
	require.Equal(t, float64((minute+1)*60), puts[5].Value)

	other := New(r.Options)
	require.NoError(t, other.WritePoints(t.Context(), whole))
	require.Empty(t, db.take())
	require.NoError(t, other.WritePoints(t.Context(), deliveries(pointOf(minute+1, minute))))
	require.Len(t, db.take(), 5)
}

func TestAWrongURLIsRefusedWithoutQuotingIt(t *testing.T) {
	for _, address := range []string{"", "victoria:4242", "telnet://victoria:4242", "http://user:secret@victoria:port"} {
		_, err := NewOpenTSDB(address)
		require.EqualError(t, err, "the URL is not like http://HOST:4242")
	}
}
