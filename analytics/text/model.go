package text

import (
	"math"
	"slices"
	"strings"
)

// A Kind is what a model finds.
type Kind string

// The kinds of model.
const (
	Topics    Kind = "topics"
	Sentiment Kind = "sentiment"
)

// The labels of a sentiment model.
const (
	Negative = "negative"
	Neutral  = "neutral"
	Positive = "positive"
)

const (
	// A topic scores 1 for a text that is clearly its own, and -1 for one that is not, or of which nothing is known.
	leastTopicScore = -0.5
	// leastKnown is the share of a text's words and characters that a sentiment model must have met. Less suggests another language.
	leastKnown = 0.4
)

// noTopic holds the labels that sites give to messages about nothing in particular.
var noTopic = []string{"other", "none", "其他", "其它", "无"}

// A Model is a linear classifier, which [Learn] makes. It is safe for concurrent use.
type Model struct {
	Kind   Kind
	Labels []string
	// Readings says which sentiment each label of the training file stood for, so that a later file is read alike.
	Readings map[string]string

	bias []float32
	// unknown is the rarity of a feature that no example had.
	unknown float32
	rows    table
	weights []weight
}

type weight struct {
	label uint16
	value float32
}

// scores has one for each label. It also returns the share of the text's words that the model knows.
func (m *Model) scores(features []feature) (scores []float32, known float64) {
	var squares [families]float64
	var words float64
	n := len(m.Labels)
	sums := make([]float32, families*n)
	for _, f := range features {
		r := *m.rows.at(f)
		family, found := int(f%families), r.rarity > 0
		if !found {
			r.rarity = m.unknown
		}
		squares[family] += float64(r.rarity * r.rarity)
		for _, w := range m.weights[r.from:r.to] {
			sums[family*n+int(w.label)] += w.value * r.rarity
		}
		if family == ofClauses {
			if words++; found {
				known++
			}
		}
	}
	scores = slices.Clone(m.bias)
	for family, factor := range scales(m.Kind, squares) {
		for label := range scores {
			scores[label] += factor * sums[family*n+label]
		}
	}
	return scores, known / max(words, 1)
}

func best(scores []float32) int { return slices.Index(scores, slices.Max(scores)) }

// topic returns "" unless one fits.
func (m *Model) topic(features []feature) string {
	scores, _ := m.scores(features)
	label := best(scores)
	if scores[label] < leastTopicScore || slices.Contains(noTopic, strings.ToLower(m.Labels[label])) {
		return ""
	}
	return m.Labels[label]
}

// sentiment lets the model choose the side. A model measures how sure it is and not how strong the words are,
// so the lexicon's score stands where it is further out on that side.
func (m *Model) sentiment(features []feature, lexicon float64) float64 {
	scores, known := m.scores(features)
	if known < leastKnown {
		return lexicon
	}
	label := best(scores)
	lead := float64(scores[label]-slices.Min(scores)) / 2
	switch strength := math.Tanh(lead / 2); m.Labels[label] {
	case Negative:
		return min(-strength, lexicon)
	case Positive:
		return max(strength, lexicon)
	}
	return 0
}
