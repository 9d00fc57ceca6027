package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"golang.org/x/text/unicode/norm"

	"holdfast/acd"
	"holdfast/routing"
)

var errNoUser = errors.New("no such user")

// users is keyed by name.
var users = acd.Table[user]{Name: "user", Limit: 200_000}

type user struct {
	Grant
	Password  password  `json:"password"`
	CreatedAt time.Time `json:"created_at"`
	EditedAt  time.Time `json:"edited_at"`
}

// A User is a person who signs in. A PUT accepts what GET returned.
type User struct {
	Name string `json:"name" required:"false" doc:"Letter case does not count. In a PUT, optional and equal to the path's."`
	Grant
	Password  string    `json:"password,omitempty" writeOnly:"true" minLength:"10" maxLength:"256" doc:"A new user needs one. In a PUT it ends the user's sessions."`
	CreatedAt time.Time `json:"created_at,omitzero" readOnly:"true"`
	Version   string    `json:"version,omitempty" doc:"Sent back in a PUT, it acts as If-Match."`
}

// UserPath is the part of a request that names a user.
type UserPath struct {
	Scope
	Name string `path:"name" doc:"The user's name, percent-encoded."`
}

type newUserRequest struct {
	Scope
	Body User
}

type userRequest struct {
	UserPath
	Condition
	Body User
}

type userRemoval struct {
	UserPath
	Condition
}

// userName is the one spelling of all the ways in which a name may be typed.
func userName(typed string) string {
	return strings.ToLower(strings.TrimSpace(norm.NFKC.String(typed)))
}

func (u user) present(name string) *versioned[User] {
	version := versionAt(u.EditedAt)
	return &versioned[User]{etag(version), User{Name: name, Grant: u.Grant, CreatedAt: u.CreatedAt, Version: version}}
}

func (u user) caller(tenant, name string) caller {
	return caller{Principal: Principal{Name: name, Kind: userKind, Grant: u.Grant, Tenant: tenant}, stamp: u.Password.seal("session")}
}

// check refuses a grant that is wrong in itself, or that adds to the old one a queue or an agent that there is not.
func (g Grant) check(f *routing.Floor, old Grant) error {
	switch {
	case g.Role == RoleAdmin && len(g.Queues) > 0:
		return invalid(errors.New("an admin cannot be limited to queues, since they could lift the limit; make them a supervisor"))
	case g.Role == RoleAgent && g.Agent == "":
		return invalid(errors.New("the agent role needs an agent's id"))
	case g.Agent != "" && g.Agent != old.Agent && f.Agent(g.Agent) == nil:
		return invalid(fmt.Errorf("agent: there is no agent %.128q", g.Agent))
	}
	config := inForce(f)
	for _, name := range g.Queues {
		if _, known := config.Queue(name); !known && !slices.Contains(old.Queues, name) {
			return invalid(fmt.Errorf("queues: there is no queue %.128q", name))
		}
	}
	return nil
}

func (g Grant) note(ctx context.Context) {
	note(ctx, "role", g.Role)
	if len(g.Queues) > 0 {
		note(ctx, "queues", g.Queues)
	}
	if g.Agent != "" {
		note(ctx, "agent", g.Agent)
	}
}

func (s *server) userRoutes() {
	route(s, admins, "GET /v1/users", "list-users", "List the tenant's users, by name", s.listUsers)
	route(s, admins, "POST /v1/users", "create-user", "Add a user", s.createUser, created, confidential)
	route(s, admins, "GET /v1/users/{name}", "get-user", "Get a user", s.getUser)
	route(s, admins, "PUT /v1/users/{name}", "put-user", "Replace a user's role, queues and agent, or their password, or both", s.putUser, confidential)
	route(s, admins, "DELETE /v1/users/{name}", "delete-user", "Remove a user, and end their sessions", s.deleteUser)
}

func (s *server) listUsers(ctx context.Context, in *listRequest) (*reply[List[User]], error) {
	rows, err := s.rows(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	return page(in.Paging, slices.Collect(users.Keys(rows, "")), func(name string) string { return name }, func(name string) User {
		u, _ := users.Get(rows, name)
		return u.present(name).Body
	})
}

func (s *server) getUser(ctx context.Context, in *UserPath) (*versioned[User], error) {
	rows, err := s.rows(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	name := userName(in.Name)
	if u, known := users.Get(rows, name); known {
		return u.present(name), nil
	}
	return nil, errNoUser
}

func (s *server) createUser(ctx context.Context, in *newUserRequest) (*versioned[User], error) {
	name := userName(in.Body.Name)
	switch err := routing.CheckName(name); {
	case err != nil:
		return nil, invalid(fmt.Errorf("name: %w", err))
	case strings.ContainsAny(name, ":/"):
		return nil, invalid(errors.New("name: it holds a colon or a slash"))
	case in.Body.Password == "":
		return nil, invalid(errors.New("a new user needs a password"))
	}
	in.Body.Role = cmp.Or(in.Body.Role, RoleReadOnly)
	return s.saveUser(ctx, in.Scope, name, in.Body, func(_ user, known bool) error {
		if known {
			return huma.Error409Conflict("a user has that name already")
		}
		return nil
	})
}

func (s *server) putUser(ctx context.Context, in *userRequest) (*versioned[User], error) {
	name := userName(in.Name)
	if in.Body.Name != "" && userName(in.Body.Name) != name {
		return nil, invalid(fmt.Errorf("the body's name, %.128q, is not the path's", in.Body.Name))
	}
	if g := in.Body.Grant; g.Role == "" && (in.Body.Password == "" || g.Queues != nil || g.Agent != "") {
		return nil, invalid(errors.New("give a role, with its queues and agent, or else only a password"))
	}
	return s.saveUser(ctx, in.Scope, name, in.Body, in.or(in.Body.Version).ofUser)
}

func (c Condition) ofUser(u user, known bool) error {
	if !known {
		return errNoUser
	}
	return c.check(versionAt(u.EditedAt))
}

func (s *server) saveUser(ctx context.Context, scope Scope, name string, next User, may func(old user, known bool) error) (out *versioned[User], err error) {
	aim(ctx, name)
	if next.Role != "" {
		next.note(ctx)
	}
	var hash password
	if next.Password != "" {
		note(ctx, "password", "set")
		if hash, err = s.hashers.hash(ctx, next.Password); err != nil {
			return nil, err
		}
	}
	err = s.transact(ctx, scope, func(tx *acd.Tx) error {
		u, known := users.Get(tx.Rows, name)
		if err := may(u, known); err != nil {
			return err
		}
		if next.Role != "" {
			if err := next.check(tx.Floor(), u.Grant); err != nil {
				return err
			}
			u.Grant = next.Grant
		}
		if u.EditedAt = tx.Rows.Now(); !known {
			u.CreatedAt = u.EditedAt
		}
		if next.Password != "" {
			u.Password = hash
			endSessions(tx, accountID(userKind, name))
			forgive(tx, accountID(userKind, name))
		}
		out = u.present(name)
		return users.Put(tx, name, u)
	})
	return out, err
}

func (s *server) deleteUser(ctx context.Context, in *userRemoval) (*struct{}, error) {
	name := userName(in.Name)
	aim(ctx, name)
	return nil, s.transact(ctx, in.Scope, func(tx *acd.Tx) error {
		if err := in.ofUser(users.Get(tx.Rows, name)); err != nil {
			return err
		}
		users.Delete(tx, name)
		endSessions(tx, accountID(userKind, name))
		return nil
	})
}
