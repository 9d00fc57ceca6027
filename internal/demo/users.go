package demo

import (
	"context"
	"crypto/rand"
	"strings"

	"holdfast/api"
)

// passwordLength is 60 bits, and short enough to type.
const passwordLength = 12

// AddUsers adds a user of each role, and returns them with their new passwords.
func (f *Floor) AddUsers(ctx context.Context) ([]api.User, error) {
	users := []api.User{
		{Name: "admin", Grant: api.Grant{Role: api.RoleAdmin, Agent: supervisor}},
		{Name: "supervisor", Grant: api.Grant{Role: api.RoleSupervisor, Agent: supervisor}},
		{Name: deskAgent, Grant: api.Grant{Role: api.RoleAgent, Agent: deskAgent}},
		{Name: "wall", Grant: api.Grant{Role: api.RoleReadOnly}},
	}
	for i := range users {
		users[i].Password = strings.ToLower(rand.Text()[:passwordLength])
		if _, err := f.api.AddUser(ctx, users[i]); err != nil {
			return nil, err
		}
	}
	return users, nil
}
