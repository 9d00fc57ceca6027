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

// Assign returns the calls with their queues named as a configuration names them, in whatever case they
// were logged. Renames gives the queue for a logged name, and under "" the one for any that has none.
func Assign(calls []Call, c *routing.Config, renames map[string]string) ([]Call, error) {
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
			return nil, fmt.Errorf("--queue: there is no queue %q", renames[logged])
		}
	}
	if len(c.Queues) == 1 { // A log of one queue need not name it.
		names[""] = c.Queues[0].Name
	}
	queueOf, missing, changes := map[string]string{}, map[string]bool{}, false
	for _, call := range calls {
		if _, seen := queueOf[call.Queue]; seen {
			continue
		}
		queue := cmp.Or(renamed[fold(call.Queue)], find(call.Queue), renamed[""])
		if queueOf[call.Queue], changes = queue, changes || queue != call.Queue; queue == "" {
			missing[call.Queue] = true
		}
	}
	switch unknown := slices.Sorted(maps.Keys(missing)); {
	case missing[""]:
		return nil, fmt.Errorf("the log has no queue column; give one queue for all its calls, as in --queue %s", c.Queues[0].Name)
	case len(unknown) > 0:
		return nil, fmt.Errorf("it lacks these queues of the calls: %.40q; add them, or send their calls to another, as in --queue %q",
			unknown[:min(len(unknown), 20)], unknown[0]+"="+c.Queues[0].Name)
	case changes:
		calls = slices.Clone(calls)
		for i := range calls {
			calls[i].Queue = queueOf[calls[i].Queue]
		}
	}
	return calls, nil
}

func fold(name string) string { return strings.ToLower(norm.NFKC.String(name)) }
