package routing_test

import (
	"cmp"
	"maps"
	"slices"

	"holdfast/routing"
)

// referenceMatches is matching as the design states it, by scans of plain
// records. It shares no code with the index. Each match reads "contact>agent".
func referenceMatches(r routing.Records, limit int) (matches []string) {
	if r.Setup == nil {
		return nil
	}
	contacts := slices.SortedFunc(maps.Values(r.Contacts), func(a, b *routing.Contact) int {
		return cmp.Or(a.JoinedAt.Compare(b.JoinedAt), cmp.Compare(a.Key, b.Key))
	})
	taken := map[string]bool{}
	for _, ct := range contacts {
		if ct.Phase != routing.Waiting || ct.Stranded || len(matches) == limit {
			continue
		}
		var able []*routing.Agent
		for _, a := range r.Agents {
			free := !a.Removed && a.State == routing.Ready && a.Activity == routing.Idle && a.Until.IsZero()
			if free && !taken[a.ID] && mayTake(a, ct.Queue, r.Setup.Queues) {
				able = append(able, a)
			}
		}
		if len(able) == 0 {
			continue
		}
		best := slices.MinFunc(able, func(a, b *routing.Agent) int {
			return cmp.Or(
				cmp.Compare(slices.Index(ct.Tried, a.ID), slices.Index(ct.Tried, b.ID)),
				a.IdleSince.Compare(b.IdleSince),
				cmp.Compare(a.ID, b.ID),
			)
		})
		taken[best.ID] = true
		matches = append(matches, ct.Key+">"+best.ID)
	}
	return matches
}

func mayTake(a *routing.Agent, queue string, queues []routing.Queue) bool {
	i := slices.IndexFunc(queues, func(q routing.Queue) bool { return q.Name == queue })
	if i < 0 {
		return false
	}
	for skill, level := range queues[i].Skills {
		if a.Skills[skill] < level {
			return false
		}
	}
	return true
}

// matchesIn lists a change's offers in the reference's notation.
func matchesIn(c *routing.Change) (matches []string) {
	for _, e := range c.Events {
		if e.Type == routing.ContactOffered {
			matches = append(matches, e.Subject+">"+e.Data.(routing.ContactData).Agent)
		}
	}
	return matches
}
