package ticket

import (
	"context"
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
)

const (
	// deletedAtOnce keeps each commit, and its hold on the tenant's lock, short. It counts rows.
	deletedAtOnce = 100
	// expiryCheck is how soon a change of retention is seen to, and expiryInterval how often it is applied anyway.
	expiryCheck, expiryInterval = 10 * time.Second, time.Hour
)

// Erase deletes a customer's tickets, whatever their status, since any of their text may tell of the customer.
func (g *Register) Erase(ctx context.Context, t *acd.Tenant, digest string) (deleted int, err error) {
	rows, err := t.Rows(ctx)
	if err != nil {
		return 0, err
	}
	var ids []string
	for _, b := range g.Find(t.Name(), rows, func(b Brief) bool { return digest != "" && b.Digest == digest }) {
		ids = append(ids, b.ID)
	}
	return len(ids), deleteAll(acd.WithoutRiders(ctx), t, ids, func(record) bool { return true })
}

// Expire deletes the solved and closed tickets that nobody has touched since a time. Unfinished work never expires.
func Expire(ctx context.Context, t *acd.Tenant, before time.Time) error {
	due := func(r record) bool { return (r.Status == Solved || r.Status == Closed) && r.UpdatedAt.Before(before) }
	var ids []string
	for id, r := range tickets.All(t.PeekRows(), "") {
		if due(r) {
			ids = append(ids, id)
		}
	}
	return deleteAll(ctx, t, ids, due)
}

func deleteAll(ctx context.Context, t *acd.Tenant, ids []string, still func(record) bool) error {
	for done := 0; len(ids) > 0; ids = ids[done:] {
		if err := t.Transact(ctx, func(tx *acd.Tx) error {
			rows := 0
			for done = 0; done < len(ids) && done < deletedAtOnce && rows < deletedAtOnce; done++ {
				if r, found := tickets.Get(tx.Rows, ids[done]); found && still(r) {
					rows += Delete(tx, r.ID)
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// Retain applies each tenant's retention, until ctx ends. Processes take turns at it.
func Retain(ctx context.Context, service *acd.Service) error {
	service.EachTenant(ctx, func(t *acd.Tenant) {
		t.InTurn(ctx, "ticket-retention", func(ctx context.Context) {
			var applied time.Duration
			for next := t.Now(); ctx.Err() == nil; {
				if c := t.Config(); c != nil && c.Site.Retention > 0 && (c.Site.Retention != applied || t.Now().After(next)) {
					if err := Expire(ctx, t, t.Now().Add(-c.Site.Retention)); err == nil {
						applied, next = c.Site.Retention, t.Now().Add(expiryInterval)
					} else if ctx.Err() == nil {
						service.Log.Warn("old tickets are yet to be deleted", zap.String("tenant", t.Name()), zap.Error(err))
					}
				}
				select {
				case <-time.After(expiryCheck):
				case <-ctx.Done():
				}
			}
		})
	})
	return nil
}
