// Package seriestest makes findings, and says in plain Go what series they must give.
package seriestest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"holdfast/analytics/finding"
)

// Tenants are those of Generate's findings. The first has most of them.
var Tenants = []string{"default", "acme"}

var (
	queues = []string{"sales", "refunds"}
	agents = []string{"agent-1001", "agent-1002", "agent-1003"}
	// Topics holds text that would break a query if it were pasted into one.
	Topics = []string{"", "delivery", "退款", `it's "a.*|b" \ {x}, 100%?`}
)

// Generate returns n findings from a start to a length after it, by Due. They hold ties, late findings, and chats
// of a log that came afterwards. Their values are whole quarters, whose sums are exact in any order.
func Generate(seed uint64, start time.Time, length time.Duration, n int) []finding.Finding {
	r := rand.New(rand.NewPCG(seed, 1))
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	between := func(from, to time.Time) time.Time {
		return from.Add(time.Duration(r.Int64N(int64(to.Sub(from))))).Truncate(time.Millisecond)
	}
	var all []finding.Finding
	for end := start.Add(length); len(all) < n; {
		chat := finding.Finding{V: finding.Version, Contact: fmt.Sprintf("chat-%d-%d", seed, len(all))}
		chat.Labels = finding.Labels{Tenant: Tenants[r.IntN(5)/4], Queue: pick(queues), Agent: pick(agents)}
		at, imported := between(start, end), time.Time{}
		if r.IntN(5) == 0 {
			imported = between(at, end)
		}
		for range 1 + r.IntN(12) {
			if len(all) == n || !at.Before(end) {
				break
			}
			f := say(r, chat)
			f.ID, f.At, f.Due, f.Topic = fmt.Sprintf("%04x-%d-%d", r.IntN(1<<16), seed, len(all)), at.UTC(), at.UTC(), pick(Topics)
			if imported.After(at) {
				f.Due = imported.UTC()
			}
			if r.IntN(12) == 0 {
				f.Late, f.Values, f.Due = true, map[string]float64{"late": 1}, between(f.Due, end).UTC()
			}
			if all = append(all, f); r.IntN(8) == 0 {
				chat.Agent = pick(agents)
			}
			at = at.Add(time.Duration(r.IntN(200)*min(1, r.IntN(6))) * 250 * time.Millisecond)
		}
	}
	slices.SortFunc(all, inOrder)
	return all
}

// say makes something happen in a chat.
func say(r *rand.Rand, f finding.Finding) finding.Finding {
	f.Kind, f.Type, f.Values = finding.Message, "chat.message", map[string]float64{"messages": 1}
	switch roll := r.IntN(20); {
	case roll < 9:
		f.From, f.Values["sentiment"] = "customer", float64(r.IntN(9)-4)/4
	case roll < 16:
		f.From, f.Values["quality"] = "agent", float64(r.IntN(101))
	case roll < 17:
		f.From = "bot"
	case roll < 18:
		f.Kind, f.Type, f.Values = finding.Step, "contact.ended", map[string]float64{"ended": 1}
	default:
		f.Kind, f.Type, f.Values = finding.Step, "contact.answered", map[string]float64{"answered": 1, "wait_seconds": float64(r.IntN(400)) / 4}
	}
	return f
}

func inOrder(a, b finding.Finding) int {
	return cmp.Or(a.Due.Compare(b.Due), a.At.Compare(b.At), strings.Compare(a.ID, b.ID))
}

// Deliver returns findings shuffled, with about a third of them repeated.
func Deliver(seed uint64, findings []finding.Finding) []finding.Finding {
	r, all := rand.New(rand.NewPCG(seed, 2)), slices.Clone(findings)
	for range len(findings) / 3 {
		all = append(all, findings[r.IntN(len(findings))])
	}
	r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}
