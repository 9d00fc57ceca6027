package text

import (
	"cmp"
	"math"
	"slices"
)

// rarity is the root of the inverse document frequency.
func rarity(with, of int) float32 {
	return rounded(float32(math.Sqrt(1 + math.Log(float64(1+of)/float64(1+with)))))
}

// vectors are examples as TF-IDF, with a column for each feature that is kept.
type vectors struct {
	rows     [][]entry
	features []feature
	rarities []float32
	counts   []int
}

type entry struct {
	column uint32
	value  float32
}

func vectorsOf(kind Kind, examples []Example) *vectors {
	all, counts := make([][]feature, len(examples)), map[feature]int{}
	for i, e := range examples {
		s := e.sentence()
		all[i] = slices.Clone(featuresOf(s, feeling(s)))
		for _, f := range all[i] {
			counts[f]++
		}
	}
	set, columns := &vectors{}, map[feature]uint32{}
	for f, count := range counts {
		if count > 1 || len(examples) < plenty {
			set.features = append(set.features, f)
		}
	}
	// The common ones lie together, where the processor's cache holds them.
	slices.SortFunc(set.features, func(a, b feature) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for column, f := range set.features {
		columns[f], set.rarities, set.counts = uint32(column), append(set.rarities, rarity(counts[f], len(examples))), append(set.counts, counts[f])
	}
	unknown := rarity(0, len(examples))
	for i, features := range all {
		all[i] = nil
		var squares [families]float64
		row := make([]entry, 0, len(features))
		for _, f := range features {
			value := unknown
			if column, kept := columns[f]; kept {
				value = set.rarities[column]
				row = append(row, entry{column, value})
			}
			squares[f%families] += float64(value * value)
		}
		factors := scales(kind, squares)
		for i, e := range row {
			row[i].value *= factors[set.features[e.column]%families]
		}
		set.rows = append(set.rows, row)
	}
	return set
}
