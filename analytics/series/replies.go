package series

import (
	"database/sql"
	"slices"
	"strings"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
)

// The reply window puts a chat's messages that were not late in the order of due, at and id. An agent's
// message is a reply if the customer has written since an agent or the bot last did. Its time runs from the first
// of those messages that is among their last 100, and due in one of the last 1440 minutes, which is as much as Flink remembers.
// Each step below is one seek in an index, so a long chat costs no more for each message than a short one.
// SQLite seeks by a row value's later parts only if they are expressions, and not bare columns.

// replyTime is that of an agent's message f, in seconds. It is null unless that is a reply.
const replyTime = `(
	SELECT CAST(CASE WHEN run.at < f.at THEN f.at - run.at ELSE 0 END AS DOUBLE PRECISION) / 1000000 FROM (
		SELECT q.due, q.at, q.id FROM findings q
		WHERE q.tenant = f.tenant AND q.contact = f.contact AND q.late = 0 AND q.sender = 'customer'
			AND (q.due, q.at, q.id) < (f.due, f.at + 0, f.id || '') AND (q.due, q.at, q.id) > (
				SELECT coalesce(max(last.due), 0), coalesce(max(last.at), 0), coalesce(max(last.id), '') FROM (
					SELECT a.due, a.at, a.id FROM findings a
					WHERE a.tenant = f.tenant AND a.contact = f.contact AND a.late = 0 AND a.sender IN ('agent', 'bot') AND (a.due, a.at, a.id) < (f.due, f.at + 0, f.id || '')
					ORDER BY a.due DESC, a.at DESC, a.id DESC LIMIT 1
				) last
			)
		ORDER BY q.due DESC, q.at DESC, q.id DESC LIMIT 100
	) run WHERE f.due / 60000000 - run.due / 60000000 < 1440 ORDER BY run.due, run.at, run.id LIMIT 1
)`

// eachNextAnswer passes on the time of the answer that follows each message, since no other's reply time can depend on it.
// One before the horizon is left as it is: its window's findings may be gone before that is rolled up again.
func eachNextAnswer(tx *database.Tx, tenant string, findings []finding.Finding, use func(at int64)) error {
	var places [][]any
	for _, f := range findings {
		if f.From != "" && f.Contact != "" && !f.Late {
			places = append(places, []any{f.Contact, database.Micro(f.Due), database.Micro(f.At), f.ID})
		}
	}
	const place = "(?, CAST(? AS BIGINT), CAST(? AS BIGINT), ?)"
	var at, horizon sql.NullInt64
	for part := range slices.Chunk(places, database.MaxValues/4) {
		err := tx.Each([]any{&at, &horizon}, func() {
			if at.Valid && at.Int64 >= horizon.Int64 {
				use(at.Int64)
			}
		}, `WITH m (contact, due, at, id) AS (VALUES `+strings.Repeat(place+",", len(part)-1)+place+`) SELECT (
				SELECT a.at FROM findings a
				WHERE a.tenant = ? AND a.contact = m.contact AND a.late = 0 AND a.sender IN ('agent', 'bot') AND (a.due, a.at, a.id) > (m.due, m.at + 0, m.id || '')
				ORDER BY a.due, a.at, a.id LIMIT 1
			), (SELECT horizon FROM analytics_tenants WHERE tenant = ?) FROM m`, append(slices.Concat(part...), tenant, tenant)...)
		if err != nil {
			return err
		}
	}
	return nil
}
