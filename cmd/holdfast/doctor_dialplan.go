package main

import (
	"errors"
	"fmt"
	"slices"

	"holdfast/esl"
	"holdfast/internal/config"
)

func (c *switchCheck) checkDialplan(file config.File) {
	reprint := "print the extensions with `holdfast dialplan --tenant " + file.Tenant + " ...`, put them in the switch's dialplan, and run reloadxml"
	installations, err := c.exam.Installations(file.Tenant)
	switch {
	case errors.Is(err, esl.ErrDialplanUnread):
		c.warn(c.subject, "the dialplan goes unchecked: "+err.Error(), "check it with a call")
		return
	case err != nil:
		c.failMidway(err)
		return
	case len(installations) == 0:
		c.fail(c.subject, "the loaded dialplan has no extensions for tenant "+file.Tenant, reprint)
		return
	}
	var numbers []string
	for _, n := range file.Numbers {
		numbers = append(numbers, n.Number)
	}
	matched := map[string]bool{}
	for _, in := range installations {
		c.checkInstallation(in, reprint)
		for _, number := range in.Matched(numbers) {
			matched[number] = true
		}
		if name, taken := in.Shadow(numbers); len(taken) > 0 {
			c.warn(c.subject, fmt.Sprintf("in context %s, the earlier extension %q takes %s", in.Within, name, some(taken)), "move Holdfast's extensions above it, and run reloadxml")
		}
	}
	if unmatched := slices.DeleteFunc(numbers, func(number string) bool { return matched[number] }); len(unmatched) > 0 {
		c.fail(c.subject, "the extensions do not match the configured number "+some(unmatched), "widen --numbers: "+reprint)
	} else if len(matched) > 0 {
		c.ok(c.subject, "the extensions match "+counted(len(matched), "configured number"))
	}
}

func (c *switchCheck) checkInstallation(in esl.Installation, reprint string) {
	these := "the extensions in context " + in.Within
	switch {
	case !in.Whole || len(in.Nodes) == 0:
		c.fail(c.subject, these+" are incomplete or out of order", reprint)
	case in.Context != in.Within:
		c.fail(c.subject, fmt.Sprintf("%s were printed for context %q, so a caller whose node dies is lost", these, in.Context), "give --context "+in.Within+": "+reprint)
	case !in.Current:
		c.warn(c.subject, these+" were edited, or printed by another version", reprint)
	default:
		c.ok(c.subject, these+" are loaded, with nodes "+some(in.Nodes))
	}
	for _, node := range in.Nodes {
		if isLoopback(node) && !isLoopback(c.address.String()) {
			c.skip(c.subject, "node "+node+" is on the switch's own loopback: run doctor there, with a loopback --switch")
		} else {
			c.nodes = append(c.nodes, node)
		}
	}
}
