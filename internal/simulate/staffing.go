package simulate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"holdfast/internal/config"
	"holdfast/routing"
)

// A Team is the agents whose profiles differ only in id, endpoint and position.
type Team struct {
	// Like is the first of them, or empty for a team that was made up for a queue which nobody serves.
	Like   string         `json:"like,omitempty"`
	Skills routing.Skills `json:"skills,omitempty"`
	Now    int            `json:"now"`
	Needed int            `json:"needed"`

	members []routing.Profile
}

// Staffing is enough agents to meet a goal, of whom none can be spared.
type Staffing struct {
	Goal   float64 `json:"goal"`
	Agents int     `json:"agents"`
	Teams  []Team  `json:"teams"`
}

type search struct {
	ctx     context.Context
	config  routing.Config
	calls   []Call
	options Options
	goal    float64
	teams   []Team
	// failed holds the queue that fell short with each set of sizes that has been too few.
	failed map[string]string
}

// FewestAgents resizes the configuration's teams until every queue just meets a service level, and returns
// the result with that staff. It scales all teams together, and then shrinks each in turn for as long as any will.
func FewestAgents(ctx context.Context, c routing.Config, calls []Call, goal float64, options Options) (*Staffing, *Result, error) {
	s := &search{ctx, c, calls, options, goal, teamsOf(c), map[string]string{}}
	largest := slices.MaxFunc(s.teams, func(a, b Team) int { return len(a.members) - len(b.members) })
	scaled := func(n int) (sizes []int) { // The largest team has n.
		for _, t := range s.teams {
			sizes = append(sizes, (n*len(t.members)+len(largest.members)-1)/len(largest.members))
		}
		return sizes
	}
	enough := len(largest.members)
	best, short, err := s.try(scaled(enough))
	for err == nil && short != "" {
		if sizes := scaled(enough); slices.Min(sizes) > best.mostBusy || 2*best.Agents > config.MaxAgents {
			return nil, nil, fmt.Errorf("queue %q falls short of %g%% even with %d agents; see to its shifts, hours, tiers and target", short, 100*goal, best.Agents)
		}
		enough *= 2
		best, short, err = s.try(scaled(enough))
	}
	// least finds the least n whose sizes meet the goal, given one that is enough. That is most often close, so it steps down before it bisects.
	least := func(enough int, sizesOf func(n int) []int) int {
		for tooFew, step := -1, 1; err == nil && tooFew+1 < enough; step *= 2 {
			n := max(enough-step, (tooFew+enough)/2)
			var result *Result
			if result, short, err = s.try(sizesOf(n)); short == "" {
				enough, best = n, result
			} else {
				tooFew = n
			}
		}
		return enough
	}
	sizes := scaled(least(enough, scaled))
	for i, unchanged := 0, 0; err == nil && unchanged < len(sizes); i = (i + 1) % len(sizes) {
		n := least(sizes[i], func(n int) []int { return slices.Replace(slices.Clone(sizes), i, i+1, n) })
		if unchanged++; n < sizes[i] {
			sizes[i], unchanged = n, 1
		}
	}
	if err != nil {
		return nil, nil, err
	}
	for i := range s.teams {
		s.teams[i].Needed = sizes[i]
	}
	return &Staffing{goal, best.Agents, s.teams}, best, nil
}

// try runs with teams of these sizes, and names the first queue that falls short, if any. Known failures get no result.
func (s *search) try(sizes []int) (result *Result, short string, err error) {
	if short := s.failed[fmt.Sprint(sizes)]; short != "" {
		return nil, short, nil
	}
	c := s.config
	c.Agents = nil
	for i, t := range s.teams {
		for n := range sizes[i] {
			p := t.members[n%len(t.members)]
			if n >= t.Now { // No configured id has a line end.
				p.ID += "\n" + strconv.Itoa(i) + "/" + strconv.Itoa(n)
			}
			c.Agents = append(c.Agents, p)
		}
	}
	if result, err = Run(s.ctx, c, s.calls, s.options); err != nil {
		return nil, "", err
	}
	for _, q := range result.Queues {
		if reached, defined := q.strictLevel(result.Definition); defined && reached < s.goal {
			s.failed[fmt.Sprint(sizes)] = q.Name
			return result, q.Name, nil
		}
	}
	return result, "", nil
}

// strictLevel counts those who timed out or overflowed as answered late. Most definitions
// leave them out, and by those, turning callers away would pass for good service.
func (q *QueueFigures) strictLevel(definition routing.Definition) (float64, bool) {
	tally := q.tally
	tally.Answered += q.TimedOut + q.Overflowed
	return routing.ServiceLevel{Definition: definition}.Of(tally)
}

func teamsOf(c routing.Config) (teams []Team) {
	known := map[string]int{}
	join := func(p routing.Profile) *Team {
		alike := p
		alike.ID, alike.Endpoint, alike.Tiers = "", "", map[string]routing.Tier{}
		for name, tier := range p.Tiers {
			if tier.Level > 1 {
				alike.Tiers[name] = routing.Tier{Level: tier.Level}
			}
		}
		text, _ := json.Marshal(alike) // A profile holds only strings and integers.
		if _, seen := known[string(text)]; !seen {
			known[string(text)], teams = len(teams), append(teams, Team{Like: p.ID, Skills: p.Skills})
		}
		t := &teams[known[string(text)]]
		t.members = append(t.members, p)
		return t
	}
	for _, p := range c.Agents {
		join(p).Now++
	}
	for _, name := range (config.File{Config: c}).Unserved() {
		q, _ := c.Queue(name)
		join(routing.Profile{Skills: q.Skills})
	}
	return teams
}
