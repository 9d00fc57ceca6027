package history

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"holdfast/routing"
)

// maxRows bounds a report by interval and queue. It holds a month's half hours for 100 queues.
const maxRows = 150_000

// A Scope is the part of history that is asked about.
type Scope struct {
	Tenant string
	// Queues is empty for them all, and the menus too.
	Queues []string
	// Unmonitored leaves out of a contact that anyone listened to it.
	Unmonitored bool
	// Wordless leaves out of a chat what was written in it.
	Wordless bool
}

func (s Scope) has(queue string) bool { return len(s.Queues) == 0 || slices.Contains(s.Queues, queue) }

// A Question asks for a report. Service level follows Config, for past days too.
type Question struct {
	Scope
	Period
	Config *routing.Config
	// Medium is whose visits and work count. Empty is calls.
	Medium Medium
	// Witness, if set, is from the function of that name.
	Witness time.Time
}

// Coverage is the head of every report.
type Coverage struct {
	From          time.Time `json:"from"`
	To            time.Time `json:"to" doc:"The first moment after the period."`
	TimeZone      string    `json:"time_zone"`
	RecordedSince time.Time `json:"recorded_since,omitzero" doc:"History has nothing from before this."`
	Gaps          []Gap     `json:"gaps" nullable:"false" doc:"Unless it is empty, figures may be short."`

	// Each agent's last step counts from the horizon at the earliest, up to the time that it is known to hold.
	horizon, known int64
}

// A QueueRow is one queue's figures, or with no name their total.
type QueueRow struct {
	Queue         string  `json:"queue"`
	TargetSeconds float64 `json:"target_seconds" doc:"The service level's target. In a total, each queue counts by its own, and this is the site's."`
	Figures
	Work
}

// A QueueReport has a row for each queue that is configured or had any contact.
type QueueReport struct {
	Coverage
	Definition routing.Definition `json:"definition" doc:"Of service level."`
	Items      []QueueRow         `json:"items" nullable:"false"`
	Total      QueueRow           `json:"total"`
}

// An AgentRow is one agent's figures, or with no id their total.
type AgentRow struct {
	Agent string `json:"agent"`
	Work
	Time AgentTime `json:"time"`
}

// An AgentReport has a row for each agent who was logged in or was rung.
type AgentReport struct {
	Coverage
	Items []AgentRow `json:"items" nullable:"false"`
	Total AgentRow   `json:"total"`
}

// An IntervalRow is one interval's figures.
type IntervalRow struct {
	Start      time.Time `json:"start"`
	End        time.Time `json:"end"`
	Queue      string    `json:"queue,omitempty" doc:"Only with by_queue."`
	MayBeShort bool      `json:"may_be_short" doc:"A gap touches the interval."`
	Figures
	Work
	Time *AgentTime `json:"time,omitempty" doc:"All agents' time. Only in figures for all queues, since an agent's time belongs to none."`
}

// An IntervalReport has a row for every interval, or by queue for each that had any contact.
type IntervalReport struct {
	Coverage
	Definition routing.Definition `json:"definition" doc:"Of service level."`
	Items      []IntervalRow      `json:"items" nullable:"false"`
	Total      IntervalRow        `json:"total"`
}

// A group is sums by name, made on demand.
type group map[string]*sums

func (g group) of(name string) *sums {
	if g[name] == nil {
		g[name] = &sums{}
	}
	return g[name]
}

func (g group) names() []string { return slices.Sorted(maps.Keys(g)) }

// report runs a report's queries on one snapshot.
func (db *DB) report(ctx context.Context, q Question, queries func(*tx, Coverage) error) (c Coverage, err error) {
	err = db.view(ctx, func(t *tx) (err error) {
		if c, err = t.coverage(q, micro(db.Now())); err != nil {
			return err
		}
		return queries(t, c)
	})
	return c, err
}

// scanQueues passes on the rows that are in scope, each with its queue's service level.
func (t *tx) scanQueues(q Question, edges []int64, use func(interval int, queue string, stored []byte, level routing.ServiceLevel)) error {
	levels := map[string]routing.ServiceLevel{}
	return t.scan(q.Tenant, byQueue, edges, func(interval int, queue string, stored []byte) {
		level, known := levels[queue]
		if !known && q.has(queue) {
			level, known = q.Config.ServiceLevelOf(queue), true
			levels[queue] = level
		}
		if known && len(stored) > 0 {
			use(interval, queue, stored, level)
		}
	})
}

// Queues reports by queue.
func (db *DB) Queues(ctx context.Context, q Question) (r QueueReport, err error) {
	queues, total := group{}, sums{}
	r.Coverage, err = db.report(ctx, q, func(t *tx, _ Coverage) error {
		return t.scanQueues(q, q.whole(), func(_ int, queue string, stored []byte, level routing.ServiceLevel) {
			total.add(stored, q.Medium, level)
			queues.of(queue).add(stored, q.Medium, level)
		})
	})
	delete(queues, "")
	for i := range q.Config.Queues {
		if queue := q.Config.Queues[i].Name; q.has(queue) {
			queues.of(queue)
		}
	}
	row := func(queue string, s *sums) QueueRow {
		level := q.Config.ServiceLevelOf(queue)
		return QueueRow{queue, level.Target.Seconds(), s.figures(level), s.work()}
	}
	r.Definition, r.Items, r.Total = q.Config.ServiceLevelOf("").Definition, []QueueRow{}, row("", &total)
	for _, queue := range queues.names() {
		r.Items = append(r.Items, row(queue, queues[queue]))
	}
	r.trim()
	return r, err
}

// Today returns each queue's figures since the site's midnight. It reads a few dozen small rows for each queue.
func (db *DB) Today(ctx context.Context, tenant string, config *routing.Config, medium Medium) (map[string]Figures, error) {
	r, err := db.Queues(ctx, Question{Scope: Scope{Tenant: tenant}, Period: Day(db.Now(), config.Site.Location()), Config: config, Medium: medium})
	today := map[string]Figures{}
	for _, row := range r.Items {
		today[row.Queue] = row.Figures
	}
	return today, err
}

// Agents reports by agent. In a report on some queues, work is that of those queues, and the
// agents are those who did any of it, or are members. Their time is always all of it.
func (db *DB) Agents(ctx context.Context, q Question, members map[string]bool) (r AgentReport, err error) {
	agents, total, worked := group{}, sums{}, map[string]bool{}
	var level routing.ServiceLevel // This sheet has no waits.
	r.Coverage, err = db.report(ctx, q, func(t *tx, covered Coverage) error {
		err := t.scan(q.Tenant, byAgent, q.whole(), func(_ int, row string, stored []byte) {
			if agent, queue, _ := strings.Cut(row, apart); len(stored) > 0 && (queue == "" || q.has(queue)) {
				agents.of(agent).add(stored, q.Medium, level)
				worked[agent] = worked[agent] || queue != ""
			}
		})
		if err != nil {
			return err
		}
		return t.wholeStretches(q.Tenant, q.whole(), covered, func(_ int, agent string, c counter, length int64) { agents.of(agent).count(c, length, level) })
	})
	r.Items = []AgentRow{}
	for _, agent := range agents.names() {
		if s := agents[agent]; len(q.Queues) == 0 || worked[agent] || members[agent] {
			r.Items = append(r.Items, AgentRow{agent, s.work(), s.time()})
			total.merge(s)
		}
	}
	r.Total = AgentRow{"", total.work(), total.time()}
	r.trim()
	return r, err
}

// Intervals reports by intervals of 15, 30 or 60 minutes, or else by day.
func (db *DB) Intervals(ctx context.Context, q Question, interval time.Duration, eachQueue bool) (r IntervalReport, err error) {
	edges, err := q.edges(interval)
	if err != nil {
		return r, err
	}
	intervals, total, rows := make([]group, len(edges)-1), sums{}, 0
	for i := range intervals {
		if intervals[i] = (group{}); !eachQueue {
			intervals[i].of("")
		}
	}
	site, timed := q.Config.ServiceLevelOf(""), len(q.Queues) == 0 && !eachQueue
	r.Coverage, err = db.report(ctx, q, func(t *tx, covered Coverage) error {
		err := t.scanQueues(q, edges, func(i int, queue string, stored []byte, level routing.ServiceLevel) {
			if total.add(stored, q.Medium, level); !eachQueue {
				intervals[i][""].add(stored, q.Medium, level)
			} else if queue != "" && rows <= maxRows {
				rows -= len(intervals[i])
				intervals[i].of(queue).add(stored, q.Medium, level)
				rows += len(intervals[i])
			}
		})
		if err != nil || !timed {
			return err
		}
		clock := func(i int, _ string, c counter, length int64) {
			intervals[i][""].count(c, length, site)
			total.count(c, length, site)
		}
		if err := t.wholeStretches(q.Tenant, edges, covered, clock); err != nil {
			return err
		}
		return t.scan(q.Tenant, allAgents, edges, func(i int, _ string, stored []byte) {
			for c, length := range decodeCounts(stored) {
				clock(i, "", c, length)
			}
		})
	})
	if rows > maxRows {
		return r, fmt.Errorf("%w gives more than %d rows; take a shorter one, longer intervals or fewer queues", ErrPeriod, maxRows)
	}
	row := func(from, to int64, queue string, s *sums) IntervalRow {
		out := IntervalRow{Start: q.local(from), End: q.local(to), Queue: queue, Figures: s.figures(site), Work: s.work()}
		if out.MayBeShort = r.short(out.Start, out.End); timed {
			out.Time = new(s.time())
		}
		return out
	}
	r.Definition, r.Items, r.Total = site.Definition, []IntervalRow{}, row(edges[0], edges[len(edges)-1], "", &total)
	for i, queues := range intervals {
		for _, queue := range queues.names() {
			r.Items = append(r.Items, row(edges[i], edges[i+1], queue, queues[queue]))
		}
	}
	r.trim()
	return r, err
}
