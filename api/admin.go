package api

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/routing"
)

// A Tenant is one site's share of the service.
type Tenant struct {
	Name string `json:"name"`
}

// A Token is a credential, without its secret.
type Token struct {
	Name   string `json:"name"`
	Tenant string `json:"tenant,omitempty" doc:"Absent for the admin's, which reaches every tenant."`
}

// A NewToken is the only answer that holds a token's secret.
type NewToken struct {
	Token
	Secret string `json:"secret"`
}

// A TokenRequest asks for a token.
type TokenRequest struct {
	Name   string `json:"name"`
	Tenant string `json:"tenant,omitempty" default:"default"`
}

type tokenPath struct {
	Name string `path:"name" doc:"The token's name, percent-encoded."`
}

func (s *server) adminRoutes() {
	route(s, "GET /v1/tenants", "list-tenants", "List the tenants", s.listTenants, s.adminOnly)
	route(s, "GET /v1/tokens", "list-tokens", "List the tokens", s.listTokens, s.adminOnly)
	route(s, "POST /v1/tokens", "create-token", "Make a token, in place of any with its name", s.createToken, s.adminOnly,
		func(op *huma.Operation) { op.DefaultStatus = http.StatusCreated })
	route(s, "DELETE /v1/tokens/{name}", "revoke-token", "Revoke a token", s.revokeToken, s.adminOnly)
}

func (s *server) adminOnly(op *huma.Operation) {
	op.Description = "Needs the admin token."
	op.Middlewares = append(op.Middlewares, func(ctx huma.Context, next func(huma.Context)) {
		if !isAdmin(tokenOf(ctx.Context())) {
			_ = huma.WriteErr(s.api, ctx, http.StatusForbidden, "this needs the admin token") // If this fails, the client has gone.
			return
		}
		next(ctx)
	})
}

func (s *server) listTenants(ctx context.Context, in *Paging) (*reply[List[Tenant]], error) {
	// The store knows of a tenant that this process has yet to load.
	names, err := s.Service.Store.Tenants(ctx, acd.DefaultTenant)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", acd.ErrUnavailable, err)
	}
	return page(*in, names, func(name string) string { return name }, func(name string) Tenant { return Tenant{name} })
}

func (s *server) listTokens(_ context.Context, in *Paging) (*reply[List[Token]], error) {
	return page(*in, s.Service.Tokens(), func(t acd.Token) string { return t.Name }, func(t acd.Token) Token { return Token{t.Name, t.Tenant} })
}

func (s *server) createToken(ctx context.Context, in *struct{ Body TokenRequest }) (*reply[NewToken], error) {
	token := NewToken{Token(in.Body), rand.Text()}
	if err := checkTokenName(token.Name); err != nil {
		return nil, err
	}
	// This also refuses the empty tenant, which would make a second admin.
	if err := routing.CheckTenant(token.Tenant); err != nil {
		return nil, invalid(err)
	}
	if err := s.Service.PutToken(ctx, token.Name, token.Tenant, token.Secret); err != nil {
		return nil, err
	}
	s.audit(ctx, "made a token", zap.String("name", token.Name), zap.String("tenant", token.Tenant))
	return &reply[NewToken]{token}, nil
}

func (s *server) revokeToken(ctx context.Context, in *tokenPath) (*struct{}, error) {
	if err := checkTokenName(in.Name); err != nil {
		return nil, err
	}
	if err := s.Service.RevokeToken(ctx, in.Name); err != nil {
		return nil, err
	}
	s.audit(ctx, "revoked a token", zap.String("name", in.Name))
	return nil, nil
}

func checkTokenName(name string) error {
	if name == acd.AdminToken {
		return huma.Error403Forbidden("the admin token cannot be replaced or removed here; set HOLDFAST_ADMIN_TOKEN and restart")
	}
	if err := routing.CheckName(name); err != nil {
		return invalid(fmt.Errorf("name: %w", err))
	}
	return nil
}
