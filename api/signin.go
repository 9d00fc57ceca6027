package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"holdfast/acd"
)

// knownCookie shows that a browser has had the user's present password. It grants nothing but an allowance of its own.
const knownCookie = "holdfast_known"

// A SignIn has a name and a password, or else a token.
type SignIn struct {
	Tenant   string `json:"tenant,omitempty" maxLength:"256" doc:"The user's tenant, if it is not default."`
	Name     string `json:"name,omitempty" maxLength:"256"`
	Password string `json:"password,omitempty" maxLength:"256"`
	Token    string `json:"token,omitempty" maxLength:"4096"`
	Display  bool   `json:"display,omitempty" doc:"Stay signed in for a year, read-only."`
}

// A PasswordChange is a user's own.
type PasswordChange struct {
	Current string `json:"current" maxLength:"256"`
	New     string `json:"new" minLength:"10" maxLength:"256"`
}

// Browser is the part of a request that says where it comes from.
type Browser struct {
	network, proof string
	secure         bool
}

// Resolve takes an https Origin as TLS too, since a proxy may have ended that.
func (b *Browser) Resolve(ctx huma.Context) []error {
	b.network, b.secure = network(ctx.RemoteAddr()), ctx.TLS() != nil || strings.HasPrefix(ctx.Header("Origin"), "https://")
	if cookie, err := huma.ReadCookie(ctx, knownCookie); err == nil {
		b.proof = cookie.Value
	}
	return nil
}

func (b *Browser) cookie(name, value string, life time.Duration) http.Cookie {
	return http.Cookie{Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, Secure: b.secure, SameSite: http.SameSiteStrictMode}
}

// welcome answers with a new session, and marks the browser as known if that took a password.
func (b *Browser) welcome(who caller, now time.Time, p password) *sessionReply {
	out := &sessionReply{[]http.Cookie{b.cookie(sessionCookie, who.secret, who.expires.Sub(now))}, who.present()}
	if who.Kind == userKind && !who.display {
		out.Cookies = append(out.Cookies, b.cookie(knownCookie, p.seal(knownCookie), displayLife))
	}
	return out
}

type signInRequest struct {
	Browser
	Body SignIn
}

type passwordRequest struct {
	Scope
	Browser
	Body PasswordChange
}

var errWrongPassword = errors.New("the name or the password is wrong")

// A proof is a password that was right, and the tries that it cost.
type proof struct {
	password
	spent []allowance
}

func (p proof) refund(tx *acd.Tx) {
	for _, a := range p.spent {
		a.spend(tx, -1)
	}
}

func (s *server) signIn(ctx context.Context, in *signInRequest) (out *sessionReply, err error) {
	var who caller
	var proved proof
	switch body := in.Body; {
	case (body.Token == "") == (body.Name == "" || body.Password == ""):
		return nil, invalid(errors.New("give a name and a password, or else a token"))
	case body.Token != "":
		who, err = identify(ctx, credential{secret: strings.TrimSpace(body.Token)}, s.latest)
	default:
		who, proved, err = s.prove(ctx, cmp.Or(userName(body.Tenant), acd.DefaultTenant), userName(body.Name), body.Password, in.network, in.proof)
	}
	if errors.Is(err, errWrongPassword) {
		err = huma.Error401Unauthorized(err.Error())
	}
	if err != nil {
		return nil, err
	}
	err = s.Service.Tenant(who.Tenant).Transact(ctx, func(tx *acd.Tx) error {
		proved.refund(tx)
		tx.Audit(acd.Audit{Actor: who.actor(), Role: string(who.Role), Action: "sign-in", Detail: map[string]any{"from": in.network, "display": in.Body.Display}})
		seated, err := beginSession(tx, who, in.Body.Display)
		out = in.welcome(seated, tx.Rows.Now(), proved.password)
		return err
	})
	return out, err
}

// prove checks a password. A name or a tenant that there is not takes the same steps as one
// that there is. The try is paid for first, so that guesses made at once on many nodes all count.
func (s *server) prove(ctx context.Context, tenant, name, text, from, known string) (who caller, proved proof, err error) {
	t, err := s.claimedTenant(ctx, tenant)
	if err != nil {
		return who, proved, err
	}
	if t == nil { // No user's name has a slash.
		t, name = s.Service.Tenant(acd.DefaultTenant), tenant+"/"+name
	}
	rows, err := t.Rows(ctx)
	if err != nil {
		return who, proved, err
	}
	u, exists := users.Get(rows, name)
	if !exists {
		u.Password = unsetPassword()
	}
	asking := asker{stranger: from}
	if same(known, u.Password.seal(knownCookie)) && exists {
		asking = asker{account: tenant + "/" + name}
	}
	who, proved = u.caller(tenant, name), proof{u.Password, allowances(accountID(userKind, name), asking.stranger)}
	if err := throttled(rows, proved.spent); err != nil {
		return who, proved, err
	}
	err = s.hashers.do(ctx, asking, func() error {
		var last bool
		if err := t.Transact(ctx, func(tx *acd.Tx) error {
			last = false
			for _, a := range proved.spent {
				last = a.spend(tx, 1) || last
			}
			return throttled(tx.Rows, proved.spent)
		}); err != nil || proved.matches(text) {
			return err
		}
		if last && exists { // Any other name may be a password, typed in the wrong place.
			s.Log.Warn("throttling wrong passwords", zap.String("tenant", tenant), zap.String("user", name), zap.String("from", from))
		}
		return errWrongPassword
	})
	return who, proved, err
}

func (s *server) changePassword(ctx context.Context, in *passwordRequest) (out *sessionReply, err error) {
	who := callerOf(ctx)
	if who.Kind != userKind || who.display {
		return nil, huma.Error409Conflict("only a user who has signed in, and not as a display, has a password to change")
	}
	rows, err := s.rows(ctx, Scope{})
	if err != nil {
		return nil, err
	}
	u, _ := users.Get(rows, who.Name)
	// The session shows that the browser is known. Paying for a try is no change to audit.
	_, proved, err := s.prove(acd.WithoutRiders(ctx), who.Tenant, who.Name, in.Body.Current, in.network, u.Password.seal(knownCookie))
	if errors.Is(err, errWrongPassword) {
		err = invalid(errors.New("the current password is wrong"))
	}
	if err != nil {
		return nil, err
	}
	hash, err := s.hashers.hash(ctx, in.Body.New)
	if err != nil {
		return nil, err
	}
	aim(ctx, who.Name)
	err = s.transact(ctx, Scope{}, func(tx *acd.Tx) error {
		u, known := users.Get(tx.Rows, who.Name)
		if !known || u.Password.Salt != proved.Salt {
			return huma.Error409Conflict("an admin has just changed this user")
		}
		u.Password = hash
		proved.refund(tx)
		endSessions(tx, accountID(userKind, who.Name))
		seated, err := beginSession(tx, u.caller(who.Tenant, who.Name), false)
		out = in.welcome(seated, tx.Rows.Now(), hash)
		return cmp.Or(err, users.Put(tx, who.Name, u))
	})
	return out, err
}
