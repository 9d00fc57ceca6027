package assist

import (
	"context"
	"slices"

	"holdfast/acd"
)

// Erase deletes a customer's jobs, ended or not. It needs no model. What they used stays in the ledger.
func Erase(ctx context.Context, t *acd.Tenant, digest string) (deleted int, err error) {
	rows, err := t.Rows(ctx)
	if err != nil {
		return 0, err
	}
	var theirs []record
	for _, r := range jobs.All(rows, "") {
		if digest != "" && r.Customer == digest {
			theirs = append(theirs, r)
		}
	}
	for some := range slices.Chunk(theirs, jobsAtOnce) {
		if err := t.Transact(acd.WithoutRiders(ctx), func(tx *acd.Tx) error {
			for _, r := range some {
				jobs.Delete(tx, r.ID)
				waiting.Delete(tx, r.place())
			}
			return nil
		}); err != nil {
			return 0, err
		}
	}
	return len(theirs), nil
}
