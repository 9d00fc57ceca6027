package api_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/routing"
)

func withKey(token, key string) []string {
	return []string{"Authorization", "Bearer " + token, "Idempotency-Key", key}
}

func (s site) tokenCount() int {
	return len(decode[api.List[api.Token]](s.t, s.expect(200, admin, "GET /v1/tokens", "")).Items)
}

func TestRepeatsOnAnyNodeGetTheFirstAnswer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	nodes, answers := []http.Handler{s.node(), s.node()}, make([]answer, 8)
	var repeats sync.WaitGroup
	for i := range answers {
		repeats.Go(func() {
			w := s.browser("192.0.2.1").at(nodes[i%2]).send("POST /v1/tokens", `{"name": "t"}`, withKey(admin, "1")...)
			answers[i] = answer{w.Header(), w.Body.String()}
		})
	}
	repeats.Wait()
	replayed := 0
	for _, a := range answers {
		require.Equal(t, answers[0].body, a.body)
		require.Equal(t, "application/json", a.header.Get("Content-Type"))
		replayed += len(a.header.Values("Idempotent-Replayed"))
	}
	require.Equal(t, len(answers)-1, replayed)
	secret := decode[api.NewToken](t, answers[0]).Secret
	s.expect(200, secret, "GET /v1/queues", "")
	s.requireNotStored(secret[strings.LastIndex(secret, "."):])
	require.Len(t, s.audits("create-token"), 1)
}

func TestAKeyIsOneCallersAndOneRequestsForAnHour(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b, other := s.browser("192.0.2.1"), s.token(api.RoleAdmin, "")
	b.expect(422, "POST /v1/tokens", `{"name": "t", "agent": "nobody"}`, withKey(admin, "1")...)
	b.expect(201, "POST /v1/tokens", `{"name": "t"}`, withKey(admin, "1")...)
	b.expect(422, "POST /v1/tokens", `{"name": "u"}`, withKey(admin, "1")...)
	b.expect(422, "POST /v1/users", `{"name": "t"}`, withKey(admin, "1")...)
	b.expect(409, "POST /v1/tokens", `{"name": "t"}`, withKey(other, "1")...)
	b.expect(422, "POST /v1/tokens", `{"name": "u"}`, withKey(admin, strings.Repeat("k", 256))...)
	b.expect(413, "POST /v1/tokens", strings.Repeat(" ", 2<<20), withKey(admin, "2")...)
	s.pass(time.Hour)
	b.expect(201, "POST /v1/tokens", `{"name": "u"}`, withKey(admin, "1")...)
	require.Equal(t, 3, s.tokenCount())
}

func TestARepeatAfterAnOutageMakesTheChangeOnce(t *testing.T) {
	t.Parallel()
	// A keyed request commits its claim, its change and its answer. The store goes down after one, or two.
	for commits, want := range map[int]int{1: 201, 2: 409} {
		s := newSite(t)
		b, left := s.browser("192.0.2.1"), commits
		s.Committed.Store(new(func(acd.Commit) {
			left--
			s.Outage.Store(left == 0)
		}))
		b.send("POST /v1/tokens", `{"name": "t"}`, withKey(admin, "1")...)
		s.Outage.Store(false)
		s.pass(time.Minute)
		repeat := b.expect(want, "POST /v1/tokens", `{"name": "t"}`, withKey(admin, "1")...)
		require.Equal(t, want == 409, strings.Contains(repeat.body, "was carried out"))
		require.Equal(t, 1, s.tokenCount())
	}
}

func TestARequestThatStalledYieldsToItsRepeat(t *testing.T) {
	t.Parallel()
	s, _ := talking(t)
	b := s.browser("192.0.2.1")
	s.Committed.Store(new(func(acd.Commit) {
		s.Committed.Store(nil)
		s.pass(time.Minute)
		b.expect(202, "POST /v1/contacts/k/monitor", `{"agent": "b", "mode": "listen"}`, withKey(admin, "1")...)
		s.change(func(c *routing.Change) { c.Refuse("k") }) // So that b could be rung again.
	}))
	require.Contains(t, b.expect(409, "POST /v1/contacts/k/monitor", `{"agent": "b", "mode": "listen"}`, withKey(admin, "1")...).body, "Idempotency-Key")
	require.Len(t, s.audits("monitor"), 1)
}
