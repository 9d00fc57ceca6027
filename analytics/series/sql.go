package series

import (
	"fmt"
	"slices"
	"strings"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
)

// A sheet is one way of keeping a window's points: by queue, and by the labels whose bits it has.
// A query reads the smallest that serves it. These numbers are stored.
type sheet int64

const (
	withAgents sheet = 1 << iota
	withTopics
)

// in returns the sheet that serves for this one in windows of a span. In a minute an agent has hardly more than one topic.
func (s sheet) in(span int64) sheet {
	if s == withAgents && span == minute {
		return withAgents | withTopics
	}
	return s
}

func (s Selection) sheet() (needed sheet) {
	if s.By.Agent || len(s.Agents) > 0 {
		needed |= withAgents
	}
	if s.By.Topic || len(s.Topics) > 0 {
		needed |= withTopics
	}
	return needed
}

// A label is a column, and a tag in VictoriaMetrics.
type label struct {
	name    string
	grouped bool
	only    []string
}

func (s Selection) labels() []label {
	return []label{{"metric", true, s.Metrics}, {"queue", s.By.Queue, s.Queues}, {"agent", s.By.Agent, s.Agents}, {"topic", s.By.Topic, s.Topics}}
}

// windowsAtOnce bounds the length of a statement.
const windowsAtOnce = 500

// fill reads the pieces of a shelf that the database has, and takes their rows from a budget.
func (s Selection) fill(tx *database.Tx, from shelf, pieces []*piece, left *budget) error {
	var windows []string
	for i, p := range pieces {
		for _, start := range p.starts {
			windows = append(windows, fmt.Sprintf("(%d, %d)", i, start))
		}
	}
	query, args := s.statement(from, tx.Postgres)
	var i int
	var r row
	for part := range slices.Chunk(windows, windowsAtOnce) {
		err := tx.Each([]any{&i, &r.Metric, &r.Queue, &r.Agent, &r.Topic, &r.Count, &r.Sum, &r.Squares, &r.Min, &r.Max},
			func() { pieces[i].rows, *left = append(pieces[i].rows, r), *left-1 },
			fmt.Sprintf("WITH w (piece, start) AS (VALUES %s)%s LIMIT %d", strings.Join(part, ","), query, *left+1), args...)
		if err != nil {
			return err
		}
		if *left < 0 {
			return database.Refuse(errTooManyPoints)
		}
	}
	return nil
}

// statement adds up the windows w for each piece and series.
func (s Selection) statement(from shelf, postgres bool) (query string, args []any) {
	columns, groups, filters := "piece", "piece", ""
	var values []any
	for _, l := range s.labels() {
		if l.grouped {
			columns, groups = columns+", "+l.name, groups+", "+l.name
		} else {
			columns += ", ''"
		}
		if len(l.only) > 0 {
			filters, values = filters+" AND "+l.name+" IN "+database.Placeholders(len(l.only)), append(values, database.Values(l.only)...)
		}
	}
	if from.source == fromPoints {
		points := eachWindow(postgres, "series_points", "f.tenant = ? AND f.span = ? AND f.start = w.start AND f.sheet = ?"+filters, "metric")
		return " SELECT " + columns + ", CAST(sum(samples) AS BIGINT), sum(total), sum(squares), min(lowest), max(highest)" + points + " GROUP BY " + groups,
			append([]any{s.Tenant, from.span, int64(s.sheet().in(from.span))}, values...)
	}
	findings := eachWindow(postgres, "findings", fmt.Sprintf("f.tenant = ? AND f.at >= w.start AND f.at < w.start + %d", from.span), "at")
	each := "json_each(f.vals)"
	if postgres {
		each = "json_each_text(f.vals::json)"
	}
	samples := "SELECT piece, v.key AS metric, queue, agent, topic, CAST(v.value AS DOUBLE PRECISION) AS value" + findings + " CROSS JOIN " + each + " v"
	args = []any{s.Tenant}
	if len(s.Metrics) == 0 || slices.Contains(s.Metrics, finding.ReplySeconds) {
		samples += " UNION ALL SELECT piece, '" + finding.ReplySeconds + "', queue, agent, topic, " + replyTime + findings + " WHERE f.sender = 'agent' AND f.late = 0 AND f.contact <> ''"
		args = append(args, s.Tenant)
	}
	// Unless materialized, a reply's time is worked out for each use of it. PostgreSQL takes an underflow for an error.
	return ", samples AS MATERIALIZED (" + samples + ") SELECT " + columns + `,
			count(*), sum(value), sum(CASE WHEN abs(value) > 1e-100 THEN value * value ELSE 0 END), min(value), max(value)
		FROM samples WHERE value IS NOT NULL` + filters + " GROUP BY " + groups, append(args, values...)
}

// eachWindow seeks a table's rows f once for each window w. Both forms leave the planner no choice: PostgreSQL
// cannot tell how few rows a window has, and with a plain join would read all of a tenant's. The order is the index's.
func eachWindow(postgres bool, table, condition, order string) string {
	if postgres {
		return " FROM w CROSS JOIN LATERAL (SELECT * FROM " + table + " f WHERE " + condition + " ORDER BY " + order + " OFFSET 0) f"
	}
	return " FROM w CROSS JOIN " + table + " f ON " + condition
}
