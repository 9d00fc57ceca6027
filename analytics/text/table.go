package text

import "math/bits"

// A row has a feature's rarity, and its range of the model's weights. An empty one has no rarity.
type row struct {
	feature  feature
	rarity   float32
	from, to uint32
}

// A table holds rows by open addressing. A message looks up hundreds of features, which are hashes already.
type table []row

func tableFor(rows int) table { return make(table, 2<<bits.Len(uint(rows))) }

// at returns a feature's row, or the empty one where it belongs.
func (t table) at(f feature) *row {
	for slot := int(f / families); ; slot++ {
		if r := &t[slot&(len(t)-1)]; r.feature == f || r.rarity == 0 {
			return r
		}
	}
}
