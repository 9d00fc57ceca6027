package api_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
)

const password = "correct horse"

// A browser keeps cookies, and hands its requests straight to a node, as if from an address of its own.
type browser struct {
	t       *testing.T
	node    http.Handler
	address string
	cookies map[string]*http.Cookie
}

// node returns another API process on the same store.
func (s site) node() http.Handler { return api.Handler(s.Peer(s.t)) }

func (s site) browser(address string) *browser {
	return &browser{s.t, api.Handler(s.Options), address, map[string]*http.Cookie{}}
}

func (b *browser) at(node http.Handler) *browser { return &browser{b.t, node, b.address, b.cookies} }

// send takes headers as names and values.
func (b *browser) send(route, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	req, w := httptest.NewRequestWithContext(b.t.Context(), method, path, strings.NewReader(body)), httptest.NewRecorder()
	req.RemoteAddr = b.address + ":50000"
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	for _, cookie := range b.cookies {
		req.AddCookie(cookie)
	}
	b.node.ServeHTTP(w, req)
	for _, cookie := range w.Result().Cookies() {
		if b.cookies[cookie.Name] = cookie; cookie.MaxAge < 0 {
			delete(b.cookies, cookie.Name)
		}
	}
	return w
}

func (b *browser) expect(status int, route, body string, headers ...string) answer {
	b.t.Helper()
	w := b.send(route, body, headers...)
	require.Equal(b.t, status, w.Code, "%s: %s", route, w.Body)
	return answer{w.Header(), w.Body.String()}
}

func (b *browser) signIn(status int, name, password string) answer {
	b.t.Helper()
	return b.expect(status, "POST /v1/session", fmt.Sprintf(`{"name": %q, "password": %q}`, name, password))
}

func (s site) addUser(name string, role api.Role) {
	s.t.Helper()
	s.expect(201, admin, "POST /v1/users", fmt.Sprintf(`{"name": %q, "password": %q, "role": %q, "agent": "a"}`, name, password, role))
}

func (s site) signedIn(name string) *browser {
	s.t.Helper()
	b := s.browser("192.0.2.1")
	b.signIn(201, name, password)
	return b
}

// pass moves the store's clock on, and waits until the first node has read it.
func (s site) pass(d time.Duration) {
	tenant := s.Options.Service.Tenant(acd.DefaultTenant)
	then := tenant.Now().Add(d)
	s.Skew.Add(int64(d))
	require.Eventually(s.t, func() bool { return tenant.Now().After(then) }, 30*time.Second, 10*time.Millisecond)
}

func (s site) log() []acd.Entry {
	return must(s.Options.Service.Store.Read(context.Background(), acd.DefaultTenant, 0, 10_000, 0))
}

// requireNotStored checks every record and event that the default tenant has ever had.
func (s site) requireNotStored(secrets ...string) {
	s.t.Helper()
	for _, entry := range s.log() {
		for _, secret := range secrets {
			require.NotContains(s.t, fmt.Sprintf("%s %s", entry.Writes, entry.Events), secret)
		}
	}
}
