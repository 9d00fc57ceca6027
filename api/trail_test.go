package api_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
)

func auditsIn(entries []acd.Entry) (all []acd.Audit) {
	for _, entry := range entries {
		for _, e := range must(acd.DecodeEvents(entry.Events)) {
			var a acd.Audit
			if e.Type == "holdfast.audit" && json.Unmarshal(e.Data, &a) == nil {
				all = append(all, a)
			}
		}
	}
	return all
}

func (s site) audits(action string) []acd.Audit {
	return slices.DeleteFunc(auditsIn(s.log()), func(a acd.Audit) bool { return a.Action != action })
}

func TestEveryChangeCarriesOneAuditEntryAndNoSecret(t *testing.T) {
	for _, r := range rules {
		t.Run(r.request(""), func(t *testing.T) {
			t.Parallel()
			s := guarded(t)
			before := len(s.log())
			if strings.Contains(r.route, "/v1/contacts/") {
				s.grantWishes()
			}
			status, _ := s.status(admin, r.request(""), r.body)
			after := s.log()[before:]
			if len(after) == 0 {
				return
			}
			require.Less(t, status, 300)
			require.Len(t, auditsIn(after[:1]), 1, "the first commit")
			require.Len(t, auditsIn(after), 1)
			entry := auditsIn(after)[0]
			require.Equal(t, "token:admin", entry.Actor)
			for _, secret := range []string{dialPassword, "new password", admin, "user/9", "crm.example/"} {
				require.NotContains(t, string(must(json.Marshal(entry))), secret)
			}
		})
	}
}

func TestAnAuditEntrySaysWhoDidWhatToWhom(t *testing.T) {
	s := guarded(t)
	s.addUser("lead", api.RoleSupervisor)
	b := s.signedIn("lead")
	b.expect(202, "POST /v1/contacts/k/monitor", `{"agent": "b", "mode": "listen"}`)
	b.expect(409, "POST /v1/contacts/w/monitor", `{"agent": "b", "mode": "listen"}`)
	require.Equal(t, []acd.Audit{{Actor: "lead", Role: "supervisor", Action: "monitor", Target: "k", Detail: map[string]any{"agent": "b", "mode": "listen"}}}, s.audits("monitor"))

	b.expect(200, "PUT /v1/config/queues/billing", `{skills: {billing: 1}, wrap_up: 9s}`)
	require.Equal(t, map[string]any{"changed": []any{"wrap_up"}}, s.audits("put-config-queues")[0].Detail)
	require.Equal(t, map[string]any{"from": "192.0.2.1", "display": false}, s.audits("sign-in")[0].Detail)

	before := s.head()
	s.expect(200, admin, "PUT /v1/config?dry_run", queues)
	b.expect(200, "PUT /v1/agents/b/state", `{"state": "ready"}`)
	require.Equal(t, before, s.head(), "nothing changed")
}
