package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"

	"holdfast/esl"
	"holdfast/internal/config"
	"holdfast/routing"
)

// neededModules serve every call. Sounds may need others.
var neededModules = []string{"mod_dptools", "mod_dialplan_xml", "mod_tone_stream"}

// A switchCheck gathers the findings about one switch.
type switchCheck struct {
	findings
	subject string
	address esl.Address
	exam    *esl.Exam
	// nodes are those in its dialplan that this machine can try.
	nodes []string
}

func (d *doctor) checkSwitches(ctx context.Context, file config.File) (f findings) {
	addresses, err := d.switchAddresses()
	if err != nil {
		f.fail("switch", err.Error(), "correct --switch")
	} else if len(addresses) == 0 {
		f.warn("switch", "no --switch is set, so no switch is checked, and a call that outlives its node cannot be confirmed", "give --switch esl://:PASSWORD@HOST:PORT for each")
	}
	checks := make([]switchCheck, len(addresses))
	var running sync.WaitGroup
	for i, address := range addresses {
		checks[i] = switchCheck{subject: "switch " + address.String(), address: address}
		running.Go(func() { checks[i].run(ctx, file) })
	}
	running.Wait()
	var nodes []string
	for _, c := range checks {
		f, nodes = append(f, c.findings...), append(nodes, c.nodes...)
	}
	slices.Sort(nodes)
	return append(f, checkNodes(ctx, slices.Compact(nodes))...)
}

func (c *switchCheck) run(ctx context.Context, file config.File) {
	var err error
	switch c.exam, err = c.address.Examine(ctx); {
	case errors.Is(err, esl.ErrPassword):
		c.fail(c.subject, err.Error(), "put the password from its event_socket.conf.xml into --switch")
	case errors.Is(err, esl.ErrNoCommands):
		c.fail(c.subject, err.Error(), loadModules("mod_commands"))
	case err != nil && strings.Contains(err.Error(), "apply-inbound-acl"):
		c.fail(c.subject, err.Error(), "add this host to the list that apply-inbound-acl names in event_socket.conf.xml, and run reloadacl")
	case err != nil:
		c.fail(c.subject, "unreachable: "+err.Error(), "start FreeSWITCH, and see listen-ip and listen-port in its event_socket.conf.xml")
	}
	if err != nil {
		return
	}
	defer c.exam.Close()
	c.ok(c.subject, "reached and logged in")
	for _, step := range []func(){c.checkAbilities, func() { c.checkSounds(file.Config) }} {
		before := len(c.findings)
		if step(); c.exam.Err() != nil {
			c.findings = c.findings[:before] // They rest on answers that never came.
			c.failMidway(c.exam.Err())
			return
		}
	}
	c.checkDialplan(file)
}

func (c *switchCheck) failMidway(err error) {
	c.fail(c.subject, "it stopped answering: "+err.Error(), "see the switch's log and load, and run doctor again")
}

func loadModules(names ...string) string {
	return "add " + strings.Join(names, " and ") + " to modules.conf.xml, and run load " + strings.Join(names, ", load ")
}

func (c *switchCheck) checkAbilities() {
	if missing := slices.DeleteFunc(slices.Clone(neededModules), c.exam.HasModule); len(missing) > 0 {
		c.fail(c.subject, "not loaded: "+some(missing), loadModules(missing...))
	} else {
		c.ok(c.subject, "the needed modules are loaded")
	}
	if c.exam.Expands() {
		c.ok(c.subject, "API expansion is on")
	} else {
		c.fail(c.subject, "API expansion is off, so no call can be taken", "set api-expansion to true in switch.conf.xml, and run fsctl api_expansion on")
	}
}

// checkSounds names a sound by its use, since its own text may hold a password.
func (c *switchCheck) checkSounds(setup routing.Config) {
	uses := listSounds(setup)
	found := 0
	for _, sound := range slices.Sorted(maps.Keys(uses)) {
		err := c.exam.FindSound(sound)
		text := fmt.Sprint(some(uses[sound]), ": ", err)
		switch module, lacksModule := errors.AsType[esl.ModuleError](err); {
		case err == nil:
			found++
		case errors.Is(err, esl.ErrUnchecked):
			c.skip(c.subject, text)
		case lacksModule:
			c.fail(c.subject, text, loadModules(string(module)))
		default:
			c.fail(c.subject, text, "install it on this switch (a stream in local_stream.conf.xml), or correct the configuration")
		}
	}
	if found > 0 {
		c.ok(c.subject, fmt.Sprintf("found %d of %s", found, counted(len(uses), "sound")))
	}
}

func checkNodes(ctx context.Context, nodes []string) findings {
	results := make([]findings, len(nodes))
	var probes sync.WaitGroup
	for i, node := range nodes {
		probes.Go(func() {
			switch err := esl.ProbeNode(ctx, node); {
			case err == nil:
				results[i].ok("node "+node, "accepts connections from this machine")
			case errors.Is(err, esl.ErrTurnedAway):
				results[i].warn("node "+node, "listens, and turns this machine away",
					"nothing, if this is not a switch's machine; otherwise add it to the node's --esl-allow, or raise --max-calls")
			default:
				results[i].fail("node "+node, err.Error(), "start the node with this --esl-listen, or print the dialplan again with the right --nodes")
			}
		})
	}
	probes.Wait()
	return slices.Concat(results...)
}

// isLoopback reports whether HOST:PORT means the machine that says it.
func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
