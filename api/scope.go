package api

import (
	"cmp"
	"context"
	"errors"

	"holdfast/acd"
	"holdfast/routing"
)

// A Scope is the part of a request that names its tenant.
type Scope struct {
	Tenant string `query:"tenant" doc:"The tenant. By default the caller's own. Only the cluster's admin token can name another."`
}

func (in Scope) meant(ctx context.Context) string { return cmp.Or(in.Tenant, principalOf(ctx).Tenant) }

// tenantName returns the tenant that the request means, if its principal reaches that one.
func (in Scope) tenantName(ctx context.Context) (string, error) {
	p, name := principalOf(ctx), in.meant(ctx)
	if !p.EveryTenant && name != p.Tenant {
		return "", forbidden("this %s belongs to tenant %q", p.Kind, p.Tenant)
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

func (s *server) rows(ctx context.Context, in Scope) (acd.Rows, error) {
	t, err := s.findTenant(ctx, in)
	if err != nil {
		return acd.Rows{}, err
	}
	return t.Rows(ctx)
}

func (s *server) transact(ctx context.Context, in Scope, change func(*acd.Tx) error) error {
	t, err := s.findTenant(ctx, in)
	if err != nil {
		return err
	}
	return t.Transact(ctx, change)
}
