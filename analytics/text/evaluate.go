package text

import (
	"cmp"
	"slices"

	"holdfast/analytics/mask"
)

// heldOutOneIn is the share of examples that split holds out.
const heldOutOneIn = 5

// split holds out a fifth of each label's texts, and the same fifth however they are ordered. Copies of a text stay together.
func split(examples []Example) (training, heldOut []Example) {
	hashes, byLabel := make([]uint64, len(examples)), map[string][]uint64{}
	for i, e := range examples {
		hashes[i] = hashOf(plain(mask.Text(e.Text))) * spread
		byLabel[e.Label] = append(byLabel[e.Label], hashes[i])
	}
	held := map[uint64]bool{}
	for _, texts := range byLabel {
		slices.Sort(texts)
		texts = slices.Compact(texts)
		for _, hash := range texts[:len(texts)/heldOutOneIn] {
			held[hash] = true
		}
	}
	for i, e := range examples {
		if held[hashes[i]] {
			heldOut = append(heldOut, e)
		} else {
			training = append(training, e)
		}
	}
	return training, heldOut
}

// A Score says how often labels were found. Its figures are fractions.
type Score struct {
	Examples int     `json:"examples"`
	Accuracy float64 `json:"accuracy"`
	// Baseline is the accuracy of always giving the commonest label.
	Baseline float64 `json:"baseline"`
	// Decided is the share that would get a topic, or a sentiment other than 0, if they came live.
	Decided         float64 `json:"decided"`
	DecidedAccuracy float64 `json:"decided_accuracy"`
	// Labels has the worst first.
	Labels []LabelScore `json:"labels"`
}

// A LabelScore counts one label's examples, and those of them that were given it.
type LabelScore struct {
	Label    string `json:"label"`
	Examples int    `json:"examples"`
	Correct  int    `json:"correct"`
}

// Evaluate scores a model's best guesses. With no model, it scores the sign of the default sentiment.
func Evaluate(m *Model, examples []Example) Score {
	var correct, commonest, decided, decidedCorrect int
	score, places := Score{Examples: len(examples)}, map[string]int{}
	for _, e := range examples {
		if _, seen := places[e.Label]; !seen {
			places[e.Label], score.Labels = len(score.Labels), append(score.Labels, LabelScore{Label: e.Label})
		}
		label := &score.Labels[places[e.Label]]
		label.Examples++
		commonest = max(commonest, label.Examples)
		guess, sure := guess(m, e)
		if sure {
			decided++
		}
		if guess == e.Label {
			correct++
			if label.Correct++; sure {
				decidedCorrect++
			}
		}
	}
	share := func(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
	score.Accuracy, score.Baseline = share(correct, len(examples)), share(commonest, len(examples))
	score.Decided, score.DecidedAccuracy = share(decided, len(examples)), share(decidedCorrect, decided)
	slices.SortFunc(score.Labels, func(a, b LabelScore) int {
		return cmp.Or(a.Correct*b.Examples-b.Correct*a.Examples, cmp.Compare(a.Label, b.Label))
	})
	return score
}

func guess(m *Model, e Example) (label string, decided bool) {
	s := e.sentence()
	lexicon := feeling(s)
	if m == nil {
		return []string{Negative, Neutral, Positive}[1+cmp.Compare(lexicon, 0)], lexicon != 0
	}
	features := featuresOf(s, lexicon)
	scores, _ := m.scores(features)
	if m.Kind == Topics {
		return m.Labels[best(scores)], len(terms(s)) > 0 && m.topic(features) != ""
	}
	return m.Labels[best(scores)], m.sentiment(features, 0) != 0
}
