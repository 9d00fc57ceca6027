package series

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"holdfast/analytics/database"
)

const (
	// termSample is how many of a period's newest findings are searched for terms.
	termSample = 20_000
	maxTerms   = 20
)

// A RisingTerm counts once for each conversation, so that one customer cannot raise it.
type RisingTerm struct {
	Term          string  `json:"term"`
	Conversations int64   `json:"conversations" doc:"Among the period's newest 20,000 findings."`
	Expected      float64 `json:"expected" doc:"How many its share in the baseline would have given."`
}

// risingTerms reads findings, and nothing is kept of it: terms are customers' words, which an erasure must reach.
func (s *Store) risingTerms(ctx context.Context, v, baseline View) ([]RisingTerm, error) {
	leave, err := s.admit(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	rising := []RisingTerm{}
	err = s.snapshot(ctx, v.Tenant, func(p planner) error {
		now, err := countTerms(p.tx, v)
		if err != nil {
			return err
		}
		before, err := countTerms(p.tx, baseline)
		for term, count := range now {
			if expected, is := rise(share{count, now[""]}, share{before[term], before[""]}); is {
				rising = append(rising, RisingTerm{term, count, expected})
			}
		}
		return err
	})
	slices.SortFunc(rising, func(a, b RisingTerm) int {
		return cmp.Or(cmp.Compare(float64(b.Conversations)-b.Expected, float64(a.Conversations)-a.Expected), strings.Compare(a.Term, b.Term))
	})
	return rising[:min(len(rising), maxTerms)], err
}

// countTerms counts the conversations in which customers used each term with no topic, and under "" all in which they wrote.
func countTerms(tx *database.Tx, v View) (map[string]int64, error) {
	args, theirs := []any{v.Tenant, database.Micro(v.From), database.Micro(v.To), termSample}, ""
	if len(v.Queues) > 0 {
		args, theirs = append(args, database.Values(Selection{Queues: v.Queues}.storable().Queues)...), " AND queue IN "+database.Placeholders(len(v.Queues))
	}
	each := "json_each(said.terms) t"
	if tx.Postgres {
		each = "json_array_elements_text(said.terms::json) t (value)"
	}
	var term string
	var count int64
	counts := map[string]int64{}
	return counts, tx.Each([]any{&term, &count}, func() { counts[term] = count }, `WITH said AS MATERIALIZED (
			SELECT contact, topic, terms FROM (
				SELECT contact, queue, topic, terms, sender, late FROM findings WHERE tenant = ? AND at >= ? AND at < ? ORDER BY at DESC LIMIT ?
			) newest WHERE sender = 'customer' AND late = 0`+theirs+`
		) SELECT t.value, count(DISTINCT said.contact) FROM said CROSS JOIN `+each+` WHERE said.topic = '' AND t.value <> '' GROUP BY t.value
		UNION ALL SELECT '', count(DISTINCT contact) FROM said`, args...)
}
