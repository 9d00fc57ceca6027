package results

import (
	"time"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
)

const (
	// Other stands for the labels of a finding that would have made one series too many.
	Other = "(other)"
	// labelLife is how long a set of labels keeps its place without being used, and labelTouch how often its use is noted.
	labelLife, labelTouch = 30 * 24 * time.Hour, 24 * time.Hour
)

// A labelSet is one combination of queue, agent and topic. Other systems' are counted apart, so that no import crowds out Holdfast's own.
type labelSet struct {
	imported bool
	digest   string
}

func setOf(it *item) labelSet {
	return labelSet{it.imported, database.Digest(it.Queue, it.Agent, it.Topic)}
}

// A labeller holds findings to the cap on series, within one transaction.
type labeller struct {
	*writer
	// used has the sets that are known to have a place, and counts how many do, once that has been asked.
	used   map[labelSet]int64
	counts map[bool]int
}

func (l *labeller) apply(items []*item) error {
	var set labelSet
	var used int64
	err := l.EachIn([]any{&set.imported, &set.digest, &used}, func() { l.used[set] = used },
		"SELECT imported, labels, used FROM label_sets WHERE tenant = ? AND imported IN (0, 1) AND labels IN", distinct(items, func(it *item) string { return setOf(it).digest }), l.tenant)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, it := range items {
		set := setOf(it)
		used, placed := l.used[set]
		if !placed {
			if placed, err = l.place(it.imported); err != nil {
				return err
			}
		}
		if !placed {
			fold(&it.Labels, it.imported)
			l.store.capped.Inc()
		} else if used < database.Micro(l.now.Add(-labelTouch)) {
			l.used[set] = database.Micro(l.now)
			rows = append(rows, []any{l.tenant, flag(set.imported), set.digest, l.used[set]})
		}
	}
	return l.Insert("label_sets (tenant, imported, labels, used)", rows, database.Replacing("tenant, imported, labels", "used"))
}

// place takes a place for a new set, if there is one.
func (l *labeller) place(imported bool) (bool, error) {
	count, known := l.counts[imported]
	if !known {
		if err := l.Row("SELECT count(*) FROM label_sets WHERE tenant = ? AND imported = ?", l.tenant, flag(imported)).Scan(&count); err != nil {
			return false, err
		}
	}
	l.counts[imported] = count + 1
	return count < l.settings.MaxSeries, nil
}

// fold leaves Holdfast's own queues, which the configuration bounds, and which decide who sees a finding.
func fold(labels *finding.Labels, imported bool) {
	folded := []*string{&labels.Agent, &labels.Topic}
	if imported {
		folded = append(folded, &labels.Queue)
	}
	for _, label := range folded {
		if *label != "" {
			*label = Other
		}
	}
}
