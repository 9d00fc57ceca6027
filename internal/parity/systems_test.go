//go:build real

package parity

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api/client"
	"holdfast/internal/testswitch/eslpeer"
	"holdfast/routing"
)

const theirs, ours = "mod_callcenter", "Holdfast"

// A router is the little that a script needs from a system, other than through phones.
type router interface {
	setState(agent string, state routing.State)
	// released reports whether the system knows that the agent's last ring or call is over.
	released(agent string) bool
}

type callcenter struct {
	t    *testing.T
	conn *eslpeer.Conn
}

func dialCallcenter(t *testing.T, s *site) callcenter {
	conn, err := eslpeer.Login(s.sw.ESL())
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return callcenter{t, conn}
}

func (c callcenter) api(command string) string {
	reply, err := c.conn.Command("api " + command)
	require.NoError(c.t, err)
	return strings.TrimSpace(reply.Body)
}

func (c callcenter) configure(command string) {
	require.Equal(c.t, "+OK", c.api("callcenter_config "+command))
}

func (c callcenter) setState(agent string, state routing.State) {
	status := map[routing.State]string{routing.Ready: "Available", routing.Paused: "On Break", routing.Offline: "Logged Out"}
	c.configure("agent set status " + agent + " '" + status[state] + "'")
}

func (c callcenter) released(agent string) bool {
	return c.api("callcenter_config agent get state "+agent) == "Waiting"
}

type holdfast struct {
	t   *testing.T
	api *client.Client
}

func (h holdfast) setState(agent string, state routing.State) {
	_, err := h.api.SetState(h.t.Context(), agent, state, "")
	require.NoError(h.t, err)
}

func (h holdfast) released(agent string) bool {
	a, err := h.api.Agent(h.t.Context(), agent)
	require.NoError(h.t, err)
	return a.Activity == routing.Idle || a.Activity == routing.WrappingUp
}
