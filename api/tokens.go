package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/acd"
	"holdfast/routing"
)

// adminToken names the default tenant's token that reaches every tenant.
const adminToken = "admin"

var errNoToken = errors.New("no such token")

// tokens is keyed by accountID.
var tokens = acd.Table[token]{Name: "token", Limit: 1000}

// A Token is a credential for a program, without its secret.
type Token struct {
	Name string `json:"name"`
	Grant
	CreatedAt time.Time `json:"created_at"`
}

// A token's secret is random, so a fast hash keeps it.
type token struct {
	Token
	Hash string `json:"hash"`
}

func (t token) caller(tenant string, c credential) caller {
	p := Principal{Name: t.Name, Kind: tokenKind, Grant: t.Grant, Tenant: tenant, EveryTenant: t.Name == adminToken}
	return caller{Principal: p, credential: c, stamp: digest(t.Hash)}
}

// A NewToken is the only answer that holds a token's secret.
type NewToken struct {
	Token
	Secret string `json:"secret"`
}

// A TokenRequest asks for a token.
type TokenRequest struct {
	Name string `json:"name"`
	Grant
}

type tokenRequest struct {
	Scope
	Body TokenRequest
}

type tokenPath struct {
	Scope
	Name string `path:"name" doc:"The token's name, percent-encoded."`
}

func (s *server) tokenRoutes() {
	route(s, admins, "GET /v1/tokens", "list-tokens", "List the tenant's tokens", s.listTokens)
	route(s, admins, "POST /v1/tokens", "create-token", "Make a token", s.createToken, created)
	route(s, admins, "DELETE /v1/tokens/{name}", "revoke-token", "Revoke a token, and end its sessions", s.revokeToken)
}

func (s *server) listTokens(ctx context.Context, in *listRequest) (*reply[List[Token]], error) {
	rows, err := s.rows(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	var all []Token
	for _, t := range tokens.All(rows, "") {
		if t.Name != adminToken {
			all = append(all, t.Token)
		}
	}
	return page(in.Paging, all, func(t Token) string { return t.Name }, func(t Token) Token { return t })
}

func (s *server) createToken(ctx context.Context, in *tokenRequest) (*reply[NewToken], error) {
	if err := checkTokenName(in.Body.Name); err != nil {
		return nil, err
	}
	id := accountID(tokenKind, in.Body.Name)
	in.Body.Role = cmp.Or(in.Body.Role, RoleReadOnly)
	out := NewToken{Token{Name: in.Body.Name, Grant: in.Body.Grant}, in.meant(ctx) + "." + id + "." + rand.Text()}
	aim(ctx, out.Name)
	out.note(ctx)
	err := s.transact(ctx, in.Scope, func(tx *acd.Tx) error {
		if _, taken := tokens.Get(tx.Rows, id); taken {
			return huma.Error409Conflict("a token has that name already; revoke it, or choose another")
		}
		if err := out.check(tx.Floor(), Grant{}); err != nil {
			return err
		}
		out.CreatedAt = tx.Rows.Now()
		return tokens.Put(tx, id, token{out.Token, digest(out.Secret)})
	})
	return &reply[NewToken]{out}, err
}

func (s *server) revokeToken(ctx context.Context, in *tokenPath) (*struct{}, error) {
	if err := checkTokenName(in.Name); err != nil {
		return nil, err
	}
	return nil, s.transact(ctx, in.Scope, func(tx *acd.Tx) error {
		id := accountID(tokenKind, in.Name)
		if !tokens.Delete(tx, id) {
			return errNoToken
		}
		endSessions(tx, id)
		return nil
	})
}

func checkTokenName(name string) error {
	if name == adminToken {
		return forbidden("the admin token cannot be replaced or removed here; set HOLDFAST_ADMIN_TOKEN and restart")
	}
	if err := routing.CheckName(name); err != nil {
		return invalid(fmt.Errorf("name: %w", err))
	}
	return nil
}

// StoreAdminToken stores the token that reaches every tenant, unless there is one
// that it may not replace. It reports whether the stored one then has this secret.
func StoreAdminToken(ctx context.Context, service *acd.Service, secret string, replace bool) (ours bool, err error) {
	t, err := service.Open(ctx, acd.DefaultTenant)
	if err != nil {
		return false, err
	}
	err = t.Transact(ctx, func(tx *acd.Tx) error {
		id, hash := accountID(tokenKind, adminToken), digest(secret)
		old, known := tokens.Get(tx.Rows, id)
		if ours = !known || replace || old.Hash == hash; !ours || old.Hash == hash {
			return nil
		}
		return tokens.Put(tx, id, token{Token{adminToken, Grant{Role: RoleAdmin}, tx.Rows.Now()}, hash})
	})
	return ours, err
}
