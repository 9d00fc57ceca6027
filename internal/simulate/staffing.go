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

// mostTraded is the most teams among which trades are tried, since the runs grow as the square of their number.
const mostTraded = 6

type search struct {
	ctx     context.Context
	config  routing.Config
	calls   []Call
	options Options
	goal    float64
	teams   []Team
	tried   map[string]verdict
	// err ends the search: after it, nothing is enough.
	err error
}

type verdict struct {
	// short names the first queue that misses the goal, if any.
	short    string
	mostBusy int
}

// FewestAgents resizes the configuration's teams until every queue just meets a service level, and returns the result
// with that staff. It scales all teams together, shrinks each in turn, and then trades more in one team for still fewer in others.
func FewestAgents(ctx context.Context, c routing.Config, calls []Call, goal float64, options Options) (*Staffing, *Result, error) {
	s := &search{ctx: ctx, config: c, calls: calls, options: options, goal: goal, teams: teamsOf(c), tried: map[string]verdict{}}
	sizes := s.shrink(s.scale(), 0)
	for i := 0; i < len(sizes) && len(sizes) > 1 && len(sizes) <= mostTraded; i++ {
		if traded := s.trade(sizes, i); sum(traded) < sum(sizes) {
			sizes, i = traded, -1
		}
	}
	if s.err != nil {
		return nil, nil, s.err
	}
	for i := range s.teams {
		s.teams[i].Needed = sizes[i]
	}
	result, err := s.run(sizes)
	return &Staffing{goal, sum(sizes), s.teams}, result, err
}

// trade adds to a team, one agent at a time, until the total falls or the others cannot spare as many.
// It goes on through equal totals, since the first agent with more skills often replaces just one with fewer.
func (s *search) trade(sizes []int, team int) []int {
	for {
		next := s.shrink(resized(sizes, team, sizes[team]+1), team+1)
		if sum(next) < sum(sizes) {
			return next
		}
		if sum(next) > sum(sizes) || next[team] <= sizes[team] {
			return sizes
		}
		sizes = next
	}
}

// scale returns the least sizes that are enough and keep the teams' proportions.
func (s *search) scale() []int {
	largest := len(slices.MaxFunc(s.teams, func(a, b Team) int { return len(a.members) - len(b.members) }).members)
	scaled := func(n int) (sizes []int) { // The largest team has n.
		for _, t := range s.teams {
			sizes = append(sizes, (n*len(t.members)+largest-1)/largest)
		}
		return sizes
	}
	tooFew, n := -1, largest
	for ; !s.enough(scaled(n)) && s.err == nil; tooFew, n = n, 2*n {
		// If every team always had someone to spare, more would not help.
		sizes := scaled(n)
		if v := s.tried[fmt.Sprint(sizes)]; slices.Min(sizes) > v.mostBusy || 2*sum(sizes) > config.MaxAgents {
			s.err = fmt.Errorf("queue %q falls short of %.4g%% even with %d agents; see to its shifts, hours, tiers and target", v.short, 100*s.goal, sum(sizes))
		}
	}
	return scaled(s.least(tooFew, n, scaled))
}

// shrink takes from each team in turn, starting at one, until none has anyone to spare.
func (s *search) shrink(sizes []int, first int) []int {
	for turn, unchanged := first, 0; unchanged < len(sizes); turn++ {
		i := turn % len(sizes)
		n := s.least(-1, sizes[i], func(n int) []int { return resized(sizes, i, n) })
		if unchanged++; n < sizes[i] {
			sizes, unchanged = resized(sizes, i, n), 1
		}
	}
	return sizes
}

// least finds the least n whose sizes are enough. It is most often near the top, so this steps down before it bisects.
func (s *search) least(tooFew, enough int, sizesOf func(n int) []int) int {
	for step := 1; s.err == nil && tooFew+1 < enough; step *= 2 {
		if n := max(enough-step, (tooFew+enough)/2); s.enough(sizesOf(n)) {
			enough = n
		} else {
			tooFew = n
		}
	}
	return enough
}

func (s *search) enough(sizes []int) bool {
	v, known := s.tried[fmt.Sprint(sizes)]
	if !known && s.err == nil {
		var result *Result
		if result, s.err = s.run(sizes); s.err != nil {
			return false
		}
		for _, q := range slices.Backward(result.Queues) {
			if reached, defined := q.strictLevel(result.Definition); defined && reached < s.goal {
				v.short = q.Name
			}
		}
		v.mostBusy = result.mostBusy
		s.tried[fmt.Sprint(sizes)] = v
	}
	return s.err == nil && v.short == ""
}

func (s *search) run(sizes []int) (*Result, error) {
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
	return Run(s.ctx, c, s.calls, s.options)
}

func resized(sizes []int, team, n int) []int {
	return slices.Replace(slices.Clone(sizes), team, team+1, n)
}

func sum(sizes []int) (total int) {
	for _, n := range sizes {
		total += n
	}
	return total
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
