package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/routing"
)

type tokenKey struct{}

func (s *server) authenticate(r *http.Request) (acd.Token, huma.StatusError) {
	// The default tenant holds the tokens. Until it loads, a good one would look bad.
	if s.starting() || s.Service.Tenant(acd.DefaultTenant) == nil {
		return acd.Token{}, huma.Error503ServiceUnavailable("this process has not reached its store yet")
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if secret = strings.TrimSpace(secret); secret == "" || !strings.EqualFold(scheme, "Bearer") {
		return acd.Token{}, huma.Error401Unauthorized("send a token, as Authorization: Bearer TOKEN")
	}
	token, known := s.Service.Authenticate(secret)
	if !known {
		return acd.Token{}, huma.Error401Unauthorized("the token is not valid")
	}
	return token, nil
}

// tokenOf panics rather than take an unauthenticated request for the admin's.
func tokenOf(ctx context.Context) acd.Token { return ctx.Value(tokenKey{}).(acd.Token) }

func isAdmin(token acd.Token) bool { return token.Tenant == "" }

// audit logs a change with the name of the token that made it.
func (s *server) audit(ctx context.Context, message string, fields ...zap.Field) {
	s.Log.Info(message, append(fields, zap.String("by", tokenOf(ctx).Name))...)
}

// A Scope is the part of a request that names its tenant.
type Scope struct {
	Tenant string `query:"tenant" doc:"The tenant. By default the token's own, or default for the admin's."`
}

// tenantName returns the tenant that the request means, if its token reaches that one.
func (in Scope) tenantName(ctx context.Context) (string, error) {
	token := tokenOf(ctx)
	name := cmp.Or(in.Tenant, token.Tenant, acd.DefaultTenant)
	if !isAdmin(token) && name != token.Tenant {
		return "", huma.Error403Forbidden(fmt.Sprintf("this token belongs to tenant %q", token.Tenant))
	}
	if err := routing.CheckTenant(name); err != nil {
		return "", invalid(err)
	}
	return name, nil
}

var errNoTenant = errors.New("no such tenant; applying a configuration or putting an agent creates one")

func (s *server) findTenant(ctx context.Context, in Scope) (*acd.Tenant, error) {
	name, err := in.tenantName(ctx)
	if err != nil {
		return nil, err
	}
	t, err := s.Service.Find(ctx, name)
	if err == nil && t == nil {
		err = errNoTenant
	}
	return t, err
}

// openTenant is findTenant, but creates the tenant if need be.
func (s *server) openTenant(ctx context.Context, in Scope) (*acd.Tenant, error) {
	name, err := in.tenantName(ctx)
	if err != nil {
		return nil, err
	}
	return s.Service.Open(ctx, name)
}

func (s *server) view(ctx context.Context, in Scope, read func(*routing.Floor)) (*acd.Tenant, error) {
	t, err := s.findTenant(ctx, in)
	if err != nil {
		return nil, err
	}
	return t, t.View(ctx, read)
}

func (s *server) update(ctx context.Context, in Scope, change func(*routing.Change) error) (*acd.Tenant, error) {
	t, err := s.findTenant(ctx, in)
	if err != nil {
		return nil, err
	}
	return t, t.Update(ctx, change)
}
