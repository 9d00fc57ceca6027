//go:build real

package journey

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/telephony"
	"holdfast/internal/testbrowser"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// password is every user's.
const password = "a long enough password"

// A centre is one process and a simulated switch, which hands it the numbers 5000 to 5009.
type centre struct {
	*testing.T
	hub *testcluster.Holdfast
	sw  telephony.Switch
}

func newCentre(t *testing.T, yaml string, flags ...string) *centre {
	t.Parallel()
	c := &centre{T: t, hub: testcluster.New(t, "holdfast", flags...)}
	c.sw = testswitch.Simulated(t).Start(testswitch.Options{Dialplan: testcluster.Dialplan(t, `^500\d$`, []string{c.hub.ESL})})
	c.hub.WithConfig(yaml)
	c.hub.WithSwitches(c.sw).Start()
	c.hub.Await("history has its first event, and so answers", func() error {
		return expect(c.hub.Metric(`holdfast_feed_events_total{consumer="history"}`) > 0, "empty")
	})
	return c
}

// request calls the API as the admin, and decodes the answer into out unless that is nil.
func (c *centre) request(method, path string, body, out any) {
	c.Helper()
	var text bytes.Buffer
	if body != nil {
		require.NoError(c, json.NewEncoder(&text).Encode(body))
	}
	request, err := http.NewRequestWithContext(c.Context(), method, c.hub.API.URL+path, &text)
	require.NoError(c, err)
	request.Header = http.Header{"Authorization": {"Bearer " + testcluster.Token}, "Content-Type": {"application/json"}}
	response, err := c.hub.API.HTTP.Do(request)
	require.NoError(c, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	require.NoError(c, err)
	require.Less(c, response.StatusCode, 300, "%s %s: %s", method, path, answer)
	if out != nil {
		require.NoError(c, json.Unmarshal(answer, out))
	}
}

type user struct {
	Name     string   `json:"name"`
	Role     string   `json:"role"`
	Agent    string   `json:"agent,omitempty"`
	Queues   []string `json:"queues,omitempty"`
	Password string   `json:"password"`
}

func (c *centre) addUser(u user) {
	c.Helper()
	u.Password = password
	c.request("POST", "/v1/users", u, nil)
}

// browse opens the console, with nobody signed in.
func (c *centre) browse(language testbrowser.Language) *testbrowser.Browser {
	c.Helper()
	return testbrowser.Open(c, c.hub.API.URL, language)
}

// signIn adds a user, and signs them in with a browser of their own.
func (c *centre) signIn(u user, language testbrowser.Language) *testbrowser.Browser {
	c.Helper()
	c.addUser(u)
	b := c.browse(language)
	name, secret, submit := "User name", "Password", "Sign in"
	if language == testbrowser.Chinese {
		name, secret, submit = "用户名", "密码", "登录"
	}
	b.Field(name).Fill(u.Name)
	b.Field(secret).Fill(password)
	b.Button(submit).Click()
	b.Role("navigation", "").Await()
	return b
}

// as signs in the user ROLE-1, in English.
func (c *centre) as(role string) *testbrowser.Browser {
	c.Helper()
	return c.signIn(user{Name: role + "-1", Role: role}, testbrowser.English)
}

type agent struct {
	telephony.Phone
	id string
}

// hire adds an agent, who is offline, and their phone.
func (c *centre) hire(id string, skills routing.Skills) agent {
	c.Helper()
	phone, err := c.sw.AddPhone(id)
	require.NoError(c, err)
	_, err = c.hub.API.PutAgent(c.Context(), routing.Profile{ID: id, Endpoint: phone.Endpoint(), Skills: skills})
	require.NoError(c, err)
	return agent{phone, id}
}

func (c *centre) ready(a agent) agent {
	c.Helper()
	_, err := c.hub.API.SetState(c.Context(), a.id, routing.Ready, "")
	require.NoError(c, err)
	return a
}

// dial returns once the caller has joined a queue.
func (c *centre) dial(from telephony.Party, number string) (telephony.Leg, api.Contact) {
	c.Helper()
	leg, err := c.sw.Dial(from, number)
	require.NoError(c, err)
	var found api.Contact
	testserver.Until(c, from.Number+" is in a queue", func() error {
		contacts, err := c.hub.API.Contacts(c.Context(), "")
		require.NoError(c, err)
		for _, found = range contacts {
			if found.Caller == from.Number && found.Queue != "" {
				return nil
			}
		}
		return fmt.Errorf("the contacts are %+v", contacts)
	})
	return leg, found
}

// takes has the agent answer their phone, and returns their leg once they and the other party hear each other.
func (c *centre) takes(a agent, other telephony.Leg) telephony.Leg {
	c.Helper()
	leg := testswitch.Rings(c, a)
	require.NoError(c, leg.Answer())
	testswitch.Talking(c, leg, other)
	return leg
}

// agentIs waits for the API to say so.
func (c *centre) agentIs(a agent, state routing.State, activity routing.Activity) (found api.Agent) {
	c.Helper()
	testserver.Until(c, fmt.Sprint(a.id, " is ", state, " and ", activity), func() (err error) {
		if found, err = c.hub.API.Agent(c.Context(), a.id); err == nil && (found.State != state || found.Activity != activity) {
			err = fmt.Errorf("they are %+v", found)
		}
		return err
	})
	return found
}

// expect makes a check for Until out of a condition, and what it was drawn from.
func expect(holds bool, seen any) error {
	if !holds {
		return fmt.Errorf("it is %+v", seen)
	}
	return nil
}
