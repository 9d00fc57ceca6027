package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"holdfast/routing"
)

// MostNamed is how many of a log's queues one message lists.
const MostNamed = 20

// Assign returns the calls with their queues named as a configuration names them, in whatever case they
// were logged. Renames gives the queue for a logged name, and under "" the one for the strays, which have none.
func Assign(calls []Call, c *routing.Config, renames map[string]string) (assigned []Call, strays []string, err error) {
	names := map[string]string{}
	for _, q := range c.Queues {
		names[fold(q.Name)] = q.Name
	}
	for _, q := range c.Queues {
		names[q.Name] = q.Name
	}
	find := func(name string) string { return cmp.Or(names[name], names[fold(name)]) }
	renamed := map[string]string{}
	for _, logged := range slices.Sorted(maps.Keys(renames)) {
		if renamed[fold(logged)] = find(renames[logged]); find(renames[logged]) == "" {
			return nil, nil, fmt.Errorf("--queue: there is no queue %q", renames[logged])
		}
	}
	if len(c.Queues) == 1 { // A log of one queue need not name it.
		names[""] = c.Queues[0].Name
	}
	queueOf, changes := map[string]string{}, false
	for _, call := range calls {
		if _, seen := queueOf[call.Queue]; seen {
			continue
		}
		queue := cmp.Or(renamed[fold(call.Queue)], find(call.Queue))
		if queue == "" {
			queue, strays = renamed[""], append(strays, call.Queue)
		}
		queueOf[call.Queue], changes = queue, changes || queue != call.Queue
	}
	slices.Sort(strays)
	switch lost := len(strays) > 0 && renamed[""] == ""; {
	case lost && strays[0] == "":
		return nil, nil, fmt.Errorf("the log has no queue column; give one queue for all its calls, as in --queue %s", c.Queues[0].Name)
	case lost:
		return nil, nil, fmt.Errorf("it lacks these queues of the calls: %.40q; add them, or send their calls to another, as in --queue %q",
			strays[:min(len(strays), MostNamed)], strays[0]+"="+c.Queues[0].Name)
	case changes:
		calls = slices.Clone(calls)
		for i := range calls {
			calls[i].Queue = queueOf[calls[i].Queue]
		}
	}
	return calls, strays, nil
}

func fold(name string) string { return strings.ToLower(norm.NFKC.String(name)) }
