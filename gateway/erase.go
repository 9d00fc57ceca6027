package gateway

import (
	"context"
	"strings"

	"holdfast/acd"
)

// Erase drops the replies that a customer is still owed, and what links their platform's id to their chats.
// theirs judges a customer's id, or a contact's key.
func Erase(ctx context.Context, t *acd.Tenant, theirs func(id string) bool) error {
	rows, err := t.Rows(ctx)
	if err != nil {
		return err
	}
	var parcels, claims []string
	for key, p := range outbox.All(rows, "") {
		if theirs(p.Key) || theirs(strings.TrimSuffix(p.Key, ":"+p.Chat)) {
			parcels = append(parcels, key)
		}
	}
	for key, c := range visitors.All(rows, "") {
		if theirs(c.Customer) {
			claims = append(claims, key)
		}
	}
	return t.Transact(acd.WithoutRiders(ctx), func(tx *acd.Tx) error {
		for _, key := range parcels {
			outbox.Delete(tx, key)
		}
		for _, key := range claims {
			visitors.Delete(tx, key)
		}
		return nil
	})
}
