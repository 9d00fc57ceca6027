package api

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// A Role says what a user or a token may do.
type Role string

// The roles.
const (
	RoleAdmin      Role = "admin"
	RoleSupervisor Role = "supervisor"
	RoleAgent      Role = "agent"
	RoleReadOnly   Role = "read_only"
)

// A Grant is a role, and how far it reaches.
type Grant struct {
	Role   Role     `json:"role" required:"false" enum:"admin,supervisor,agent,read_only" doc:"For a new account, read_only by default."`
	Queues []string `json:"queues,omitempty" maxItems:"1000" doc:"Only these queues, with their callers and agents. All of them if absent. An admin has none."`
	Agent  string   `json:"agent,omitempty" doc:"The id of the holder's own agent. The agent role needs one."`
}

// A Principal is who a request comes from.
type Principal struct {
	Name string `json:"name"`
	Kind string `json:"kind" enum:"user,token"`
	Grant
	Tenant      string `json:"tenant"`
	EveryTenant bool   `json:"every_tenant" doc:"Only the cluster's admin token reaches other tenants."`
}

func (p Principal) equal(o Principal) bool {
	return p.actor() == o.actor() && p.Role == o.Role && p.Agent == o.Agent && slices.Equal(p.Queues, o.Queues)
}

// actor names a principal in the audit log. A user's name has no colon.
func (p Principal) actor() string {
	if p.Kind == tokenKind {
		return tokenKind + ":" + p.Name
	}
	return p.Name
}

// principalOf panics rather than let a request through that nobody authenticated.
func principalOf(ctx context.Context) Principal { return callerOf(ctx).Principal }

// An audience is who may call a route.
type audience struct {
	// roles is empty for a route that needs no credential.
	roles       []Role
	wholeTenant bool
	everyTenant bool
}

var (
	anyone       = audience{}
	everyRole    = audience{roles: []Role{RoleAdmin, RoleSupervisor, RoleAgent, RoleReadOnly}}
	watchers     = audience{roles: []Role{RoleAdmin, RoleSupervisor, RoleReadOnly}}
	staff        = audience{roles: []Role{RoleAdmin, RoleSupervisor, RoleAgent}}
	supervisors  = audience{roles: []Role{RoleAdmin, RoleSupervisor}}
	admins       = audience{roles: []Role{RoleAdmin}}
	clusterAdmin = audience{roles: []Role{RoleAdmin}, everyTenant: true}
)

// unscoped leaves out whoever is limited to some queues.
func (a audience) unscoped() audience {
	a.wholeTenant = true
	return a
}

func (a audience) public() bool { return len(a.roles) == 0 }

func (a audience) admit(p Principal) error {
	if slices.Contains(a.roles, p.Role) && (!a.wholeTenant || len(p.Queues) == 0) && (!a.everyTenant || p.EveryTenant) {
		return nil
	}
	return huma.Error403Forbidden("this needs " + a.String())
}

func (a audience) String() string {
	if a.everyTenant {
		return "the cluster's admin token"
	}
	var names []string
	for _, role := range a.roles {
		names = append(names, string(role))
	}
	text := "the role " + strings.Join(names, " or ")
	if a.wholeTenant {
		text += ", with no limit on queues"
	}
	return text
}

func forbidden(format string, args ...any) error {
	return huma.Error403Forbidden(fmt.Sprintf(format, args...))
}
