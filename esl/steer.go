package esl

import (
	"net"
	"slices"
	"strings"

	"holdfast/acd"
)

// noteDoor works out which of the dialplan's nodes this one is: by the host that the switch connected to, and if need be the port.
func (c *call) noteDoor(data *message) {
	nodes := strings.Split(data.variable(varNodes), "|")
	mine := slices.DeleteFunc(slices.Clone(nodes), func(node string) bool { return !strings.HasPrefix(node, data.variable("socket_host")+":") })
	if _, port, _ := net.SplitHostPort(c.conn.socket.LocalAddr().String()); len(mine) > 1 {
		mine = slices.DeleteFunc(mine, func(node string) bool { return !strings.HasSuffix(node, ":"+port) })
	}
	if len(mine) == 1 && len(nodes) > 1 {
		c.tenant.NoteDoor(c.state.Switch, acd.Door{Address: mine[0], Of: len(nodes)})
	}
}

// Steer implements acd.Switches. The variable lapses by itself, so that it cannot outlast every worker.
func (s *Switches) Steer(core, tenant, address string) error {
	if !nodeAddress.MatchString(address) {
		address = ""
	}
	variable := "holdfast_first_" + tenant
	commands := []string{api("sched_del", variable), api("global_setvar", variable+"="+address)}
	if address != "" {
		commands = append(commands, api("sched_api", "+15", variable, "global_setvar", variable+"="))
	}
	_, err := s.eval(core, commands...)
	return err
}
