package api

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// shiftStep is how often every agent's shifts are judged. It is counted on the cluster's clock, so nodes agree.
const shiftStep = 10 * time.Second

// A picture is a tenant's floor at one instant. It shares the floor's records, and nothing in it changes.
type picture struct {
	time  time.Time
	stale bool
	setup *routing.Setup
	// codes holds each queue's wrap-up codes, and bySkill the queues by one skill that each needs, or by "".
	codes   map[string][]string
	bySkill map[string][]*routing.Queue
	site    *Site
	level   routing.ServiceLevel

	agents   map[string]*seat
	contacts map[string]*routing.Contact
	queues   map[string]*LiveQueue
	alerts   map[string]*Alert
	// today is nil without history.
	today map[string]acd.Day
}

// A seat is an agent, with what follows from the configuration and the clock.
type seat struct {
	*routing.Agent
	queues []string
	absent bool
}

// A glance is all that a picture takes from a floor while routing waits.
type glance struct {
	setup     *routing.Setup
	agents    []*routing.Agent
	contacts  []*routing.Contact
	summaries []routing.QueueSummary
}

// glanceAt has the last picture only to size its lists.
func glanceAt(f *routing.Floor, last *picture) glance {
	const room = 64
	return glance{
		setup: f.Setup(), summaries: f.Summary(),
		agents:   slices.AppendSeq(make([]*routing.Agent, 0, len(last.agents)+room), f.Agents()),
		contacts: slices.AppendSeq(make([]*routing.Contact, 0, len(last.contacts)+room), f.Contacts()),
	}
}

// nextPicture takes a picture, and reuses what it can of the last.
func nextPicture(t *acd.Tenant, last *picture) *picture {
	var g glance
	t.Peek(func(f *routing.Floor) { g = glanceAt(f, last) })
	p := &picture{
		time: t.Now(), stale: !t.Connected(), setup: g.setup, codes: last.codes, bySkill: last.bySkill, site: last.site, level: last.level,
		agents: make(map[string]*seat, len(g.agents)), contacts: make(map[string]*routing.Contact, len(g.contacts)),
		queues: map[string]*LiveQueue{}, alerts: map[string]*Alert{}, today: t.Today(),
	}
	if p.site == nil || p.setup != last.setup {
		p.configure()
	}
	for _, a := range g.agents {
		p.agents[a.ID] = p.seat(a, last)
	}
	for _, ct := range g.contacts {
		p.contacts[ct.Key] = ct
	}
	for i := range g.summaries {
		p.queues[g.summaries[i].Name] = p.presentQueue(&g.summaries[i])
	}
	for _, a := range t.Alerts() {
		if q := p.queues[a.Queue]; q != nil {
			p.alerts[a.ID()] = new(presentAlert(a))
			q.Overloaded = q.Overloaded || a.Kind == routing.Overloaded || a.Kind == routing.Unstaffed
		}
	}
	return p
}

func (p *picture) configure() {
	config := cmp.Or(p.setup, &routing.Setup{}).Config
	p.level = config.ServiceLevelOf("")
	p.codes, p.bySkill, p.site = map[string][]string{}, map[string][]*routing.Queue{}, new(presentSite(config))
	for i, q := range config.Queues {
		skill := ""
		for needed, level := range q.Skills {
			if level > 0 {
				skill = needed
			}
		}
		p.codes[q.Name], p.bySkill[skill] = q.WrapUpCodes, append(p.bySkill[skill], &config.Queues[i])
	}
}

func (p *picture) presentQueue(q *routing.QueueSummary) *LiveQueue {
	limits := q.Thresholds(p.setup.Site)
	out := &LiveQueue{Queue: presentQueue(q, p.setup, p.time), Thresholds: Thresholds{
		Waiting: limits.Waiting, LongestWaitSeconds: limits.LongestWait.Seconds(), ServiceLevel: limits.ServiceLevel, Abandonment: limits.Abandonment,
	}}
	if p.today != nil {
		out.Today, out.ChatsToday = presentDay(p.today[q.Name], p.level)
	}
	return out
}

// seat returns the agent's last seat itself, unless something in it has changed.
func (p *picture) seat(a *routing.Agent, last *picture) *seat {
	was, step := last.agents[a.ID], p.time.Truncate(shiftStep)
	if was == nil || p.setup != last.setup {
		return &seat{a, p.queuesOf(a), a.Absent(step)}
	}
	if was.Agent == a && (step.Equal(last.time.Truncate(shiftStep)) || was.absent == a.Absent(step)) {
		return was
	}
	if maps.Equal(a.Skills, was.Skills) {
		return &seat{a, was.queues, a.Absent(step)}
	}
	return &seat{a, p.queuesOf(a), a.Absent(step)}
}

func (p *picture) queuesOf(a *routing.Agent) []string {
	names := []string{}
	for _, skill := range slices.AppendSeq([]string{""}, maps.Keys(a.Skills)) {
		for _, q := range p.bySkill[skill] {
			if a.Skills.Meet(q.Skills) {
				names = append(names, q.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// Setup and Contact let a sight read the picture as it would a floor.
func (p *picture) Setup() *routing.Setup               { return p.setup }
func (p *picture) Contact(key string) *routing.Contact { return p.contacts[key] }

func (p *picture) presentSeat(s *seat, v sight) LiveAgent {
	shown := v.masked(p, s.Agent)
	out := LiveAgent{Agent: v.presentAgent(shown), Queues: v.ownQueues(s.queues), Absent: s.absent}
	if shown.Last != nil {
		out.WrapUpCodes = p.codes[shown.Last.Queue]
	}
	return out
}

// total sums today over a principal's queues.
func (p *picture) total(who Principal) (calls, chats *Today) {
	if p.today == nil {
		return nil, nil
	}
	var sum acd.Day
	for name, day := range p.today {
		if who.seesQueue(name) {
			sum.Calls.Add(day.Calls)
			sum.Chats.Add(day.Chats)
		}
	}
	return presentDay(sum, p.level)
}
