package config

import (
	"cmp"
	"strconv"

	"holdfast/routing"
)

const wholeFile = "the file"

var (
	name     = checked(checkName)
	sound    = checked(checkSound)
	transfer = checked(checkTransfer)
	priority = duration(-routing.MaxPriority, routing.MaxPriority)
	skills   = skillsFrom(1)
	tenant   = checked(func(text string) string {
		if routing.CheckTenant(text) != nil {
			return "it must be 1 to 63 lower-case letters, digits, hyphens or underscores"
		}
		return ""
	})
)

func skillsFrom(least int) form[routing.Skills] {
	levels := mapOf[string]("skill", checkName, integer(least, routing.MaxLevel), routing.MaxSkills)
	return form[routing.Skills]{
		read: func(r *reader, n *node, what string) routing.Skills {
			if n.kind != mapping {
				r.fault(n.Position, "skills must give each skill a level, as in {refunds: 2}")
				return nil
			}
			return levels.read(r, n, what)
		},
		write: func(s routing.Skills) *node { return levels.write(s) },
	}
}

// fileFields has the file's zone before the schedules that fall back on it.
func fileFields(file *File, fallbackZone *string) []field {
	return []field{
		{key: "version", speltOut: true, read: func(*reader, *node) {}, write: func() *node { return literalNode(strconv.Itoa(Version)) }},
		optional("tenant", &file.Tenant, tenant),
		optional("time_zone", fallbackZone, zone),
		optional("site", &file.Site, site),
		optional("hours", &file.Hours, listOf(hours, 0, MaxHours)),
		optional("classes", &file.Classes, listOf(class, 0, MaxClasses)),
		optional("queues", &file.Queues, listOf(queue, 0, MaxQueues)),
		optional("numbers", &file.Numbers, listOf(number, 0, MaxNumbers)),
		optional("gateways", &file.Gateways, listOf(gateway, 0, maxGateways)),
		optional("departments", &file.Departments, listOf(department, 0, maxDepartments)),
		optional("plugins", &file.Plugins, listOf(plugin, 0, maxPlugins)),
		optional("analytics", &file.Analytics, analytics),
		optional("agents", &file.Agents, listOf(agent, 0, MaxAgents)),
	}
}

func (r *reader) file(root *node) (file File) {
	if !r.readable(root) {
		return file
	}
	o := r.fill(root, wholeFile, fileFields(&file, &r.zone))
	file.Site.TimeZone = cmp.Or(file.Site.TimeZone, r.zone)
	if n := o.fields["queues"]; n == nil && !o.misspelt || n != nil && n.kind == list && len(n.items) == 0 {
		r.fault(root.Position, "there are no queues; the file needs at least one")
	}
	// With no queue read at all, or a section misspelt, that fault explains the names that lead nowhere.
	if len(file.Queues) > 0 && !o.misspelt {
		r.resolveNames(&file.Config)
	}
	return file
}

// readable checks the version before anything else, since a newer file's keys would all look like mistakes.
func (r *reader) readable(root *node) bool {
	for _, p := range root.pairs {
		if p.key.text != "version" || p.value.kind == blank {
			continue
		}
		if version, _ := strconv.Atoi(p.value.text); version > Version {
			r.fault(p.value.Position, "version %d needs a newer Holdfast; this one reads version %d", version, Version)
			return false
		} else if version < 1 {
			r.fault(p.value.Position, "version must be %d", Version)
		}
	}
	return true
}
