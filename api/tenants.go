package api

import (
	"context"
	"fmt"

	"holdfast/acd"
)

// A Tenant is one site's share of the service.
type Tenant struct {
	Name string `json:"name"`
}

func (s *server) adminRoutes() {
	route(s, clusterAdmin, "GET /v1/tenants", "list-tenants", "List the tenants", s.listTenants)
	s.sessionRoutes()
	s.userRoutes()
	s.tokenRoutes()
}

func (s *server) listTenants(ctx context.Context, in *Paging) (*reply[List[Tenant]], error) {
	// The store knows of a tenant that this process has yet to load.
	names, err := s.Service.Store.Tenants(ctx, acd.DefaultTenant)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", acd.ErrUnavailable, err)
	}
	return page(*in, names, func(name string) string { return name }, func(name string) Tenant { return Tenant{name} })
}
