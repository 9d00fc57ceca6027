package api

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"time"

	"holdfast/acd"
)

const (
	sessionCookie = "holdfast_session"
	// sessionLife outlasts a double shift, so that nobody is signed out during a call.
	sessionLife = 18 * time.Hour
	displayLife = 365 * 24 * time.Hour
	// maxSessions bounds one account's sessions. Past it, the one nearest its end goes.
	maxSessions = 100
)

// sessions is keyed by accountID, a slash, and the hash of the cookie.
var sessions = acd.Table[session]{Name: "session", Limit: 500_000}

// A session holds no grant: its account is read at every request.
type session struct {
	Kind    string    `json:"kind"`
	Name    string    `json:"name"`
	Stamp   string    `json:"stamp"`
	Display bool      `json:"display,omitempty"`
	Expires time.Time `json:"expires"`
}

// A Session says who is calling.
type Session struct {
	Principal
	Display   bool      `json:"display" doc:"It is a wall display's, and read-only whatever its account's role."`
	ExpiresAt time.Time `json:"expires_at,omitzero" doc:"Absent for a bearer token."`
}

type sessionReply struct {
	Cookies []http.Cookie `header:"Set-Cookie"`
	Body    Session
}

type signOutReply struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

func (c caller) present() Session { return Session{c.Principal, c.display, c.expires} }

func (c credential) sessionKey() string {
	_, account := c.parts()
	return account + "/" + digest(c.secret)
}

// resume finds the caller whose cookie this is.
func resume(rows acd.Rows, c credential) (who caller, valid bool) {
	tenant, account := c.parts()
	held, known := sessions.Get(rows, c.sessionKey())
	if u, found := users.Get(rows, held.Name); found && held.Kind == userKind {
		who = u.caller(tenant, held.Name)
	} else if t, found := tokens.Get(rows, account); found {
		who = t.caller(tenant, c)
	}
	if !known || who.stamp != held.Stamp {
		return caller{}, false
	}
	return held.of(who, c)
}

// of returns an account's caller as this session has them. To an agent, a display would be a promotion.
func (s session) of(who caller, c credential) (_ caller, valid bool) {
	who.credential, who.display, who.expires = c, s.Display, s.Expires
	if valid = !s.Display || who.Role != RoleAgent; s.Display {
		who.Role, who.Agent, who.EveryTenant = RoleReadOnly, "", false
	}
	return who, valid
}

// beginSession stores a new session for an account's caller, and returns them as it has them.
func beginSession(tx *acd.Tx, who caller, display bool) (caller, error) {
	account, life := accountID(who.Kind, who.Name), sessionLife
	if display {
		life = displayLife
	}
	c := credential{secret: who.Tenant + "." + account + "." + rand.Text(), cookie: true}
	s := session{Kind: who.Kind, Name: who.Name, Stamp: who.stamp, Display: display, Expires: tx.Rows.Now().Add(life)}
	who, valid := s.of(who, c)
	if !valid {
		return who, forbidden("an agent cannot sign a display in")
	}
	if keys := slices.Collect(sessions.Keys(tx.Rows, account+"/")); len(keys) >= maxSessions {
		sessions.Delete(tx, slices.MinFunc(keys, func(a, b string) int {
			x, _ := sessions.Get(tx.Rows, a)
			y, _ := sessions.Get(tx.Rows, b)
			return x.Expires.Compare(y.Expires)
		}))
	}
	return who, sessions.PutUntil(tx, c.sessionKey(), s, s.Expires)
}

func endSessions(tx *acd.Tx, account string) {
	for key := range sessions.Keys(tx.Rows, account+"/") {
		sessions.Delete(tx, key)
	}
}

func (s *server) sessionRoutes() {
	route(s, anyone, "POST /v1/session", "sign-in", "Sign in with a password or a token, and get a session's cookie", s.signIn, created, confidential)
	route(s, everyRole, "GET /v1/session", "get-session", "Say who is calling", func(ctx context.Context, _ *Scope) (*reply[Session], error) {
		return &reply[Session]{callerOf(ctx).present()}, nil
	})
	route(s, everyRole, "DELETE /v1/session", "sign-out", "End the cookie's session", s.signOut)
	route(s, everyRole, "PUT /v1/session/password", "change-password", "Change one's own password, and end one's other sessions", s.changePassword, confidential)
}

func (s *server) signOut(ctx context.Context, in *struct {
	Scope
	Browser
}) (*signOutReply, error) {
	who := callerOf(ctx)
	err := s.transact(ctx, Scope{}, func(tx *acd.Tx) error {
		sessions.Delete(tx, who.sessionKey())
		return nil
	})
	return &signOutReply{in.cookie(sessionCookie, "", -time.Second)}, err
}
