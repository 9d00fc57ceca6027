package text

import (
	"math"
	"math/bits"
)

// A feature is the hash of something in a text. What is left on dividing it by families is its family.
type feature uint32

// The families of feature. A piece is a spelt word, a Chinese character or a symbol.
const (
	// ofPieces are single pieces and neighbours, and ofThrees three in a row that end in Chinese.
	ofPieces = iota
	ofThrees
	// ofLetters are parts of spelt words, which survive endings and slips of the finger.
	ofLetters
	// ofPairs are the stems of two pieces near each other, in either order. Those that end in Chinese matter more.
	ofPairs
	ofChinesePairs
	// ofClauses are pieces, apart from the same ones after a negation in their clause.
	ofClauses
	// ofWords are Chinese words and names.
	ofWords
	// ofFeeling are the steps that the lexicon's score has reached.
	ofFeeling
	families
)

// shares is each family's part of a vector, however many features it has. Like the sizes below, it was chosen by cross-validation.
var shares = map[Kind][families]float64{
	Topics:    {ofPieces: 1, ofThrees: 0.5, ofLetters: 1.2, ofPairs: 1, ofChinesePairs: 2, ofClauses: 0.1, ofWords: 0.5, ofFeeling: 0.02},
	Sentiment: {ofPieces: 1, ofThrees: 0.5, ofLetters: 1.2, ofPairs: 1, ofChinesePairs: 2, ofClauses: 0.5, ofWords: 0.5, ofFeeling: 0.1},
}

const (
	shortestGram, longestGram = 2, 5
	stemSize, pairReach       = 4, 8
	feelingSteps              = 4
)

// spread carries every bit of a hash into its highest ones.
const spread = 0x9e3779b97f4a7c15

func hashOf(text string) uint64 {
	hash := uint64(14695981039346656037) // FNV-1a
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * 1099511628211
	}
	return hash
}

func join(first, second uint64) uint64 { return first*spread + second }

func negates(piece string) bool {
	switch piece {
	case "不", "没", "not", "no", "never", "cannot", "cant", "dont", "doesnt", "didnt", "isnt", "wasnt", "wont", "hasnt", "havent":
		return true
	}
	return false
}

// featuresOf returns a sentence's features, once each. Models depend on it: see [modelVersion].
func featuresOf(s *sentence, feeling float64) []feature {
	all, stems := make([]feature, 0, 5*len(s.text)), make([]uint64, 0, 64)
	add := func(family feature, hash uint64) { all = append(all, feature(hash*spread>>35)*families+family) }
	var previous, neighbours, negated uint64
	for piece := range pieces(s.text) {
		text := s.text[piece.from:piece.to]
		hash := hashOf(text)
		if piece.kind == chinese {
			add(ofThrees, join(neighbours, hash))
		}
		previous, neighbours = hash, join(previous+1, hash)
		add(ofPieces, hash)
		add(ofPieces, neighbours)
		if piece.kind == symbol {
			negated = 0
			continue
		}
		if add(ofClauses, join(negated, hash)); negates(text) {
			negated = 1
		}
		pairs := feature(ofChinesePairs)
		if piece.kind == spelt {
			padded := " " + text + " "
			for from := range len(padded) {
				for to := from + shortestGram; to <= min(from+longestGram, len(padded)); to++ {
					add(ofLetters, hashOf(padded[from:to]))
				}
			}
			hash, pairs = hashOf(text[:min(len(text), stemSize)]), ofPairs
		}
		for _, other := range stems[max(0, len(stems)-pairReach):] {
			add(pairs, join(min(hash, other), max(hash, other)))
		}
		stems = append(stems, hash)
	}
	for _, w := range s.words {
		if w.kind == chinese || w.kind == name {
			add(ofWords, hashOf(s.text[w.from:w.to]))
		}
	}
	for step := 1; step <= feelingSteps && math.Abs(feeling) >= 0.2*float64(step)-0.1; step++ {
		add(ofFeeling, math.Float64bits(math.Copysign(float64(step), feeling))>>32)
	}
	return once(all)
}

// once drops repeats in place, several times faster than a map or a sort would.
func once(all []feature) []feature {
	seen, kept := make([]feature, 2<<bits.Len(uint(len(all)))), all[:0]
	for _, f := range all {
		slot := int(f/families) & (len(seen) - 1)
		for seen[slot] != 0 && seen[slot] != f+1 {
			slot = (slot + 1) & (len(seen) - 1)
		}
		if seen[slot] == 0 {
			seen[slot], kept = f+1, append(kept, f)
		}
	}
	return kept
}

// scales turns each family's sum of squares into the factor that gives it its share of a vector of length 1.
func scales(kind Kind, squares [families]float64) (factors [families]float32) {
	total, share := 0.0, shares[kind]
	for family, sum := range squares {
		if sum > 0 {
			total += share[family]
		}
	}
	for family, sum := range squares {
		if sum > 0 {
			factors[family] = float32(math.Sqrt(share[family] / total / sum))
		}
	}
	return factors
}
