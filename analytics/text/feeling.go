package text

import (
	"math"
	"strings"
)

// A sense is what a phrase does to a sentiment. One that does nothing hides the shorter phrases inside it.
type sense struct {
	value float64
	// boost multiplies the value that follows, and lets a negation reach it.
	boost float64
	// negates turns the value that follows, and contrasts halves all before it.
	negates, contrasts bool
}

// senses has a row for each heading of words/sentiment.txt.
var senses = map[string]sense{
	"furious": {value: -4}, "unhappy": {value: -2}, "trouble": {value: -1},
	"polite": {value: 1}, "pleased": {value: 2}, "delighted": {value: 3},
	"more": {boost: 1.5}, "less": {boost: 0.6}, "between": {boost: 1},
	"not": {negates: true}, "but": {contrasts: true}, "neutral": {},
}

const (
	// anger is the sum that scores Angry, and the least that one phrase must weigh for a message to get there:
	// a calm list of faults is no anger.
	anger, calm = -3, -0.55
	// scale is such that anger/hypot(anger, scale) is Angry.
	scale = 4
	// "Not good" is bad, but "not broken" is hardly good, and "not great" is no worse than "not good".
	negatedFault, negatedPraise = -0.25, 2
	exclaimed                   = 1.25
)

// feeling scores a sentence by the lexicon. A negation or a boost reaches along an unbroken row of its phrases.
func feeling(s *sentence) float64 {
	sum, worst, boost, negated, next := 0.0, 0.0, 1.0, false, 0
	for _, m := range defaults().lexicon.find(s) {
		if m.first > next {
			boost, negated = 1, false
		}
		next = m.last + 1
		switch value := m.value.value; {
		case m.value.negates:
			negated = !negated
		case m.value.boost > 0:
			if !negated { // "Not very good" is milder than "very not good".
				boost = min(boost*m.value.boost, 2)
			}
		case m.value.contrasts:
			sum, boost, negated = sum/2, 1, false
		default:
			if negated && value < 0 {
				value *= negatedFault
			} else if negated {
				value = -min(value, negatedPraise)
			}
			sum, worst, boost, negated = sum+value*boost, min(worst, value*boost), 1, false
		}
	}
	if strings.Contains(s.text, "!") {
		sum *= exclaimed
	}
	score := sum / math.Hypot(sum, scale)
	if worst > anger {
		return max(score, calm)
	}
	return score
}
