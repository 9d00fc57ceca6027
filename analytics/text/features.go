package text

import (
	"math"
	"slices"
)

// A feature is the hash of something in a text. Its lowest bits are its family.
type feature uint32

// The families of feature. Each is scaled apart, so that the many small ones do not drown the few large.
const (
	// ofWords are words and their neighbours. Each Chinese character is a word here, so no dictionary can change a model's answers.
	ofWords = iota
	// ofLetters are parts of words, which survive endings and slips of the finger.
	ofLetters
	// ofPairs are two words near each other.
	ofPairs
	ofThrees
	families
)

var (
	ShortGram, LongGram = 2, 5
	PairReach, HanReach = 8, 2
	StemSize            = 4
	FamilyWeight        = [families]float64{1, 1, 1, 1}
)

// spread carries every bit of a hash into its highest ones.
const spread = 0x9e3779b97f4a7c15

// mix is a step of FNV-1a.
func mix(hash, next uint64) uint64 { return (hash ^ next) * 1099511628211 }

func hashOf(text string) uint64 {
	hash := uint64(14695981039346656037)
	for i := range len(text) {
		hash = mix(hash, uint64(text[i]))
	}
	return hash
}

// featuresOf returns those of a plain text, sorted and once each. Models depend on it: see [modelVersion].
func featuresOf(text string) []feature {
	all, stems := make([]feature, 0, 4*len(text)), make([]uint64, 0, 64)
	add := func(family feature, hash uint64) {
		all = append(all, feature(hash*spread>>34)*families+family)
	}
	var previous, pair uint64
	for piece := range pieces(text) {
		word := text[piece.from:piece.to]
		hash := hashOf(word)
		add(ofWords, hash)
		if piece.kind == chinese {
			add(ofThrees, mix(pair*31, hash))
		}
		pair = mix(previous*31, hash)
		add(ofWords, pair)
		previous = hash
		switch piece.kind {
		case spelt:
			padded := " " + word + " "
			for from := range len(padded) {
				for to := from + ShortGram; to <= min(from+LongGram, len(padded)); to++ {
					add(ofLetters, hashOf(padded[from:to]))
				}
			}
			hash = hashOf(word[:min(len(word), StemSize)])
			for _, other := range stems[max(0, len(stems)-PairReach):] {
				add(ofPairs, mix(min(hash, other)*31, max(hash, other)))
			}
			stems = append(stems, hash)
		case chinese:
			for _, other := range stems[max(0, len(stems)-HanReach):] {
				add(ofPairs, mix(min(hash, other)*31, max(hash, other)))
			}
			stems = append(stems, hash)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// scales turns each family's sum of squares into the factor that gives it its share of a vector of length 1.
func scales(squares [families]float64) (factors [families]float32) {
	total := 0.0
	for family, sum := range squares {
		if sum > 0 {
			total += FamilyWeight[family]
		}
	}
	for family, sum := range squares {
		if sum > 0 {
			factors[family] = float32(math.Sqrt(FamilyWeight[family] / total / sum))
		}
	}
	return factors
}
