package api

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"holdfast/acd"
)

// A trail is a request's entry in the audit log. It rides in the commit of each change
// that the request makes, so neither can be stored without the other.
type trail struct {
	entry  acd.Audit
	tenant string
	// settled means that the entry has been committed, or that nothing needs one.
	settled bool
	// apart means that the entry had a commit of its own, so later changes carry none.
	apart bool
}

type trailKey struct{}

func trailOf(ctx context.Context) *trail { return ctx.Value(trailKey{}).(*trail) }

// note adds a detail to the request's audit entry. It comes before the change, and never takes a secret.
func note(ctx context.Context, key string, value any) { trailOf(ctx).entry.Detail[key] = value }

// aim names what the request acts on, where its path does not.
func aim(ctx context.Context, target string) { trailOf(ctx).entry.Target = target }

// changedKeys lists the keys whose values differ between two JSON objects. The values may be secrets.
func changedKeys(before, after any) []string {
	var sides [2]map[string]string
	for i, object := range []any{before, after} {
		var fields map[string]json.RawMessage
		text, _ := json.Marshal(object) // Only our own types come here. One that is no object has no keys.
		_ = json.Unmarshal(text, &fields)
		sides[i] = mapValues(fields, func(value json.RawMessage) string { return string(value) })
	}
	return differing(sides[0], sides[1])
}

// unaudited says that a request changes nothing, whatever its method.
func unaudited(ctx context.Context) { trailOf(ctx).settled = true }

// beginTrail is the middleware of every route that needs a credential.
func beginTrail(c huma.Context, next func(huma.Context)) {
	p, op := principalOf(c.Context()), c.Operation()
	var targets []string
	for _, param := range op.Parameters {
		if param.In == "path" {
			targets = append(targets, c.Param(param.Name))
		}
	}
	t := &trail{tenant: c.Query("tenant"), settled: op.Method == http.MethodGet, entry: acd.Audit{
		Actor: p.actor(), Role: string(p.Role), Action: op.OperationID, Target: strings.Join(targets, "/"), Detail: map[string]any{},
	}}
	if errandOf(c.Context()) != nil {
		t.entry.Detail["via"] = "mcp"
	}
	next(huma.WithContext(c, acd.WithRider(context.WithValue(c.Context(), trailKey{}, t), t.ride)))
}

func (t *trail) ride(tx *acd.Tx) error {
	if t.settled, t.tenant = true, tx.Tenant; !tx.Empty() && !t.apart {
		t.addTo(tx)
	}
	return nil
}

func (t *trail) addTo(tx *acd.Tx) {
	entry := t.entry
	entry.Detail = maps.Clone(entry.Detail)
	tx.Audit(entry)
}

// audit commits the request's entry now. It is for what must not happen unless it is recorded, and is no commit itself.
func (s *server) audit(ctx context.Context) error {
	t := trailOf(ctx)
	t.apart = true
	return s.transact(ctx, Scope{t.tenant}, func(tx *acd.Tx) error {
		t.addTo(tx)
		return nil
	})
}

// endTrail records a request that has succeeded, unless its change did.
func (s *server) endTrail(ctx context.Context, op *huma.Operation) error {
	t := trailOf(ctx)
	if !t.settled {
		if err := s.audit(ctx); err != nil {
			return err
		}
	}
	if op.Method != http.MethodGet || t.apart {
		s.Log.Info("done", zap.String("action", t.entry.Action), zap.String("target", t.entry.Target), zap.String("by", t.entry.Actor),
			zap.String("tenant", Scope{t.tenant}.meant(ctx)))
	}
	return nil
}
