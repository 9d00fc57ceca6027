package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/acd"
)

// The kinds of account.
const (
	userKind  = "user"
	tokenKind = "token"
)

// A credential is a bearer token or a session's cookie. Each is TENANT.ACCOUNT.RANDOM,
// so that finding it is one look-up. Only the admin token is whatever the site chose.
type credential struct {
	secret string
	cookie bool
}

func (c credential) parts() (tenant, account string) {
	tenant, rest, _ := strings.Cut(c.secret, ".")
	account, _, _ = strings.Cut(rest, ".")
	return tenant, account
}

// A caller is a principal, and how they proved it.
type caller struct {
	Principal
	credential
	// stamp changes whenever the account's secret does.
	stamp   string
	display bool
	expires time.Time
}

type callerKey struct{}

func callerOf(ctx context.Context) caller { return ctx.Value(callerKey{}).(caller) }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

const accountIDLength = 24

// accountID is a name in a form that is safe in a key, a header and a cookie.
func accountID(kind, name string) string { return digest(kind + ":" + name)[:accountIDLength] }

func credentialOf(r *http.Request) (credential, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if secret = strings.TrimSpace(secret); secret != "" && strings.EqualFold(scheme, "Bearer") {
		return credential{secret: secret}, nil
	}
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		return credential{secret: cookie.Value, cookie: true}, nil
	}
	return credential{}, huma.Error401Unauthorized("sign in, or send a token as Authorization: Bearer TOKEN")
}

// A reader returns a tenant's tables, if there is such a tenant.
type reader func(ctx context.Context, tenant string) (rows acd.Rows, found bool, err error)

// latest reads what the store holds now, so that a revocation on one node counts at once on all.
func (s *server) latest(ctx context.Context, tenant string) (rows acd.Rows, found bool, err error) {
	t, err := s.claimedTenant(ctx, tenant)
	if t == nil {
		return rows, false, err
	}
	rows, err = t.Rows(ctx)
	return rows, err == nil, err
}

func (s *server) lastSeen(_ context.Context, tenant string) (rows acd.Rows, found bool, err error) {
	if t := s.Service.Tenant(tenant); t != nil {
		return t.PeekRows(), true, nil
	}
	return rows, false, nil
}

// claimedTenant finds the tenant that a stranger names, or nil. They take turns to ask the store, which routing needs.
func (s *server) claimedTenant(ctx context.Context, name string) (*acd.Tenant, error) {
	if t := s.Service.Tenant(name); t != nil {
		return t, nil
	}
	select {
	case s.finding <- struct{}{}:
		defer func() { <-s.finding }()
	case <-ctx.Done():
		return nil, acd.ErrUnavailable
	}
	return s.Service.Find(ctx, name)
}

// identify says whose a credential is.
func identify(ctx context.Context, c credential, read reader) (caller, error) {
	tenant, account := c.parts()
	if c.cookie {
		rows, found, err := read(ctx, tenant)
		if err != nil {
			return caller{}, err
		}
		if found {
			if who, valid := resume(rows, c); valid {
				return who, nil
			}
		}
		return caller{}, huma.Error401Unauthorized("the session has ended; sign in again")
	}
	places := [][2]string{{acd.DefaultTenant, accountID(tokenKind, adminToken)}}
	if len(account) == accountIDLength {
		places = [][2]string{{tenant, account}, places[0]}
	}
	for _, place := range places {
		rows, found, err := read(ctx, place[0])
		if err != nil {
			return caller{}, err
		}
		if !found {
			continue
		}
		if t, known := tokens.Get(rows, place[1]); known && same(t.Hash, digest(c.secret)) {
			return t.caller(place[0], c), nil
		}
	}
	return caller{}, huma.Error401Unauthorized("the token is not valid")
}

// recheck returns a request's principal as they are now. It needs no store, so a stream can ask at every step.
func (s *server) recheck(ctx context.Context) (Principal, error) {
	who, err := identify(ctx, callerOf(ctx).credential, s.lastSeen)
	return who.Principal, err
}

// admit authenticates a request, and holds it to its account's rate and the audience of its route.
func (s *server) admit(r *http.Request, pattern string) (*http.Request, error) {
	// The default tenant holds the admin token. Until it loads, a good one would look bad.
	if s.starting() || s.Service.Tenant(acd.DefaultTenant) == nil {
		return r, huma.Error503ServiceUnavailable("this process has not reached its store yet")
	}
	if s.origins.Check(r) != nil {
		return r, forbidden("a page of another origin cannot send this request")
	}
	who, declared := s.audiences[pattern]
	if declared && who.public() {
		return r, nil
	}
	c, err := credentialOf(r)
	if err != nil {
		return r, err
	}
	from, err := identify(r.Context(), c, s.latest)
	if err != nil {
		return r, err
	}
	if err := s.spend(from.Principal); err != nil {
		return r, err
	}
	r = r.WithContext(context.WithValue(r.Context(), callerKey{}, from))
	if pattern == "" { // The mux refuses it.
		return r, nil
	}
	if !declared {
		return r, errNoRoute
	}
	if err := who.admit(from.Principal); err != nil {
		return r, err
	}
	_, err = Scope{r.URL.Query().Get("tenant")}.tenantName(r.Context())
	return r, err
}
