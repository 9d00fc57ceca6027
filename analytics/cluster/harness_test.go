package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/analytics/pipeline"
	"holdfast/analytics/results"
	"holdfast/routing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A rig is a node and its store, on a bus that notes what is published.
type rig struct {
	*Node
	t     *testing.T
	store *results.Store
	bus   *notingBus
}

func newRig(t *testing.T) *rig {
	return rigOn(t, "sqlite:"+filepath.Join(t.TempDir(), "history.db"))
}

func rigOn(t *testing.T, url string) *rig {
	past := must(history.Open(history.Options{URL: url}))
	t.Cleanup(func() { require.NoError(t, past.Close()) })
	r := &rig{t: t, bus: new(notingBus)}
	r.Node = New(Options{DB: past.Database, Bus: r.bus})
	r.store = results.New(results.Options{
		History: past, Outbox: r.Node, Pipeline: pipeline.New(pipeline.Options{Settings: pipeline.Fixed(routing.Analytics{})}),
	})
	return r
}

// record is another system's message.
func record(id string, at time.Time) []byte {
	return fmt.Appendf(nil, `{"type":"message","id":%q,"conversation":"c","from":"customer","text":"hello","time":%d}`, id, at.UnixMilli())
}

// take gives the node an import that was sent as it happened.
func (r *rig) take(id string, at time.Time) {
	r.t.Helper()
	require.NoError(r.t, taker(r.store)(r.t.Context(), []acd.Delivery{{Value: record(id, at), Sent: at, Imported: true}}))
}

type notingBus struct {
	Bus
	mu   sync.Mutex
	down bool
	sent []published
}

func (b *notingBus) PublishFindings(_ context.Context, findings []acd.Message) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.down {
		return errors.New("no broker answers")
	}
	return b.note(findings...)
}

// PublishTick works even when findings fail, so that a tick that comes too early shows.
func (b *notingBus) PublishTick(_ context.Context, tick acd.Message) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.note(tick)
}

func (b *notingBus) note(messages ...acd.Message) error {
	for _, m := range messages {
		var p published
		if err := json.Unmarshal(m.Value, &p); err != nil {
			return err
		}
		b.sent = append(b.sent, p)
	}
	return nil
}
