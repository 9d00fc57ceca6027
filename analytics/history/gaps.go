package history

import (
	"slices"
	"time"

	"holdfast/routing"
)

// A Gap is a time for which figures may be short.
type Gap struct {
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
	Cause string    `json:"cause" doc:"A gap event's cause; or behind, for events that are yet to be recorded; or expired, for a time that retention has removed."`
}

const (
	// gapReach is how long before it a gap event is taken to speak of, when nothing says.
	gapReach = 60 * second
	// maxLag is how far history may trail the floor before reports say so.
	maxLag = 15 * time.Second
	// maxGaps bounds a report's list. Past it, the last one takes in the rest.
	maxGaps = 100
)

func (w *writer) recordGaps(gaps []Gap) error {
	var rows [][]any
	for _, g := range gaps {
		at := micro(g.To)
		since := at - gapReach
		if (g.Cause == "backlog_full" || g.Cause == "trimmed") && w.latest != 0 { // The loss began where this database left off.
			since = min(since, w.latest)
		}
		rows = append(rows, []any{w.tenant, at, g.Cause, since})
	}
	return w.Insert("gaps (tenant, at, cause, since)", rows, "DO NOTHING")
}

// Witness returns the time of the newest event that the floor shows, of those that history should have by now.
// A history that lacks it is behind, wherever the events are held up.
func Witness(f *routing.Floor, now time.Time) (newest time.Time) {
	due := now.Add(-maxLag)
	note := func(at time.Time) {
		if at.After(newest) && at.Before(due) {
			newest = at
		}
	}
	for a := range f.Agents() {
		note(moment(a.Sequence))
	}
	for ct := range f.Contacts() {
		note(ct.ArrivedAt)
	}
	return newest
}

// coverage says how much of a period history has.
func (t *tx) coverage(q Question, now int64) (c Coverage, err error) {
	tenant, p := q.Tenant, q.Period
	c = Coverage{From: p.From, To: p.To, TimeZone: p.From.Location().String(), Gaps: []Gap{}, known: now}
	from, to := micro(p.From), micro(p.To)
	add := func(since, until int64, cause string) {
		if since < to && until > from {
			c.Gaps = append(c.Gaps, Gap{p.local(max(since, from)), p.local(min(until, to)), cause})
		}
	}
	var earliest, latest, since, at int64
	var cause string
	err = t.Each([]any{&earliest, &latest, &c.horizon}, func() {
		add(from, c.horizon, "expired")
		if sensible(earliest) {
			c.RecordedSince = p.local(max(earliest, c.horizon))
		}
	}, "SELECT earliest, latest, horizon FROM tenants WHERE tenant = ?", tenant)
	if err != nil {
		return c, err
	}
	err = t.Each([]any{&since, &at, &cause}, func() { add(since, at, cause) },
		"SELECT since, at, cause FROM gaps WHERE tenant = ? AND at > ? AND since < ? ORDER BY at, cause", tenant, from, to)
	if latest < micro(q.Witness) {
		c.known = latest
		add(latest, now, "behind")
	}
	return c, err
}

func (c *Coverage) short(from, to time.Time) bool {
	return slices.ContainsFunc(c.Gaps, func(g Gap) bool { return g.From.Before(to) && g.To.After(from) })
}

func (c *Coverage) trim() {
	for len(c.Gaps) > maxGaps {
		last, dropped := &c.Gaps[len(c.Gaps)-2], c.Gaps[len(c.Gaps)-1]
		if c.Gaps = c.Gaps[:len(c.Gaps)-1]; dropped.From.Before(last.From) {
			last.From = dropped.From
		}
		last.To = dropped.To
	}
}
