package cluster

import (
	"context"
	"time"

	"github.com/goccy/go-json"
	"github.com/google/uuid"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
)

// sendTimeout is how long whoever stored some findings waits for Kafka. Closing their minute sends those that are left.
const sendTimeout = 2 * time.Second

// clockLock names the advisory lock in PostgreSQL that writers of findings share, and that closing a minute takes alone.
// A row's lock would not do, since sharers may overtake one who waits for it. SQLite has one writer anyway.
const clockLock = 0x686f6c64636c6f63

// Closed implements results.Outbox.
func (n *Node) Closed(tx *database.Tx) (time.Time, error) {
	if tx.Postgres {
		if err := tx.Exec("SELECT pg_advisory_xact_lock_shared(?)", clockLock); err != nil {
			return time.Time{}, err
		}
	}
	return readClock(tx, "closed")
}

func readClock(tx *database.Tx, column string) (time.Time, error) {
	var at int64
	err := tx.Row("SELECT " + column + " FROM cluster_clock").Scan(&at)
	return database.Moment(at), err
}

func advanceClock(tx *database.Tx, column string, to time.Time) error {
	return tx.Exec("UPDATE cluster_clock SET "+column+" = ? WHERE "+column+" < ?", database.Micro(to), database.Micro(to))
}

// Put implements results.Outbox. One row holds all of a transaction's findings.
func (n *Node) Put(tx *database.Tx, fresh []finding.Finding) (send func(context.Context), err error) {
	id, due, messages, values := uuid.NewString(), fresh[0].Due, make([]acd.Message, len(fresh)), []byte{'['}
	for i, f := range fresh {
		if messages[i], err = Encode(f); err != nil {
			return nil, err
		}
		if values = append(append(values, messages[i].Value...), ','); f.Due.Before(due) {
			due = f.Due
		}
	}
	values[len(values)-1] = ']'
	send = func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, sendTimeout)
		defer cancel()
		if err := n.send(ctx, id, messages); err != nil {
			n.Log.Debug("findings stay in the outbox", zap.Error(err))
		}
	}
	return send, tx.Exec("INSERT INTO cluster_outbox (id, due, findings) VALUES (?, ?, ?)", id, database.Micro(due), string(values))
}

func (n *Node) send(ctx context.Context, id string, messages []acd.Message) error {
	if err := n.Bus.PublishFindings(ctx, messages); err != nil {
		return err
	}
	return n.DB.Write(ctx, func(tx *database.Tx) error { return tx.Exec("DELETE FROM cluster_outbox WHERE id = ?", id) })
}

// sweep sends every row that holds a finding due before a time. Nodes that sweep together pick different ones.
func (n *Node) sweep(ctx context.Context, before time.Time) error {
	for {
		var id, values string
		err := n.DB.Read(ctx, func(tx *database.Tx) error {
			return tx.Each([]any{&id, &values}, func() {}, `SELECT id, findings FROM cluster_outbox
				WHERE id = (SELECT id FROM cluster_outbox WHERE due < ? ORDER BY random() LIMIT 1)`, database.Micro(before))
		})
		if err != nil || id == "" {
			return err
		}
		messages, err := decodeRow(values)
		if err == nil {
			err = n.send(ctx, id, messages)
		}
		if err != nil {
			return err
		}
	}
}

func decodeRow(row string) (messages []acd.Message, err error) {
	var values []json.RawMessage
	if err := json.Unmarshal([]byte(row), &values); err != nil {
		return nil, err
	}
	for _, value := range values {
		var p published
		if err := json.Unmarshal(value, &p); err != nil {
			return nil, err
		}
		messages = append(messages, acd.Message{Key: p.ID, Value: value})
	}
	return messages, nil
}
