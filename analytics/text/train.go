package text

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"holdfast/analytics/mask"
)

// An Example is a text as it was typed, and its label. A sentiment is Negative, Neutral or Positive.
type Example struct{ Text, Label string }

// sentence is what the text would be if it came live, and so masked.
func (e Example) sentence() *sentence { return segment(plain(mask.Text(e.Text)), nil) }

const (
	// MaxLabels is the most that a model may have.
	MaxLabels = 500
	// From plenty of examples on, a feature that only one of them has is dropped. That halves a model, and loses no accuracy.
	plenty = 2000
	// leastWeight is the smallest that is worth keeping.
	leastWeight = 0.01
)

// A setting is how a kind of model is fitted. Each was chosen by cross-validation.
type setting struct {
	// bias is the score of a text of which nothing is known.
	bias float32
	// cost is that of a mistake, against that of large weights.
	cost float32
	// sharpen is the power of naive Bayes's log ratio by which each feature is scaled, after Wang and Manning's NBSVM.
	sharpen float64
}

var settings = map[Kind]setting{Topics: {bias: -1, cost: 1.5, sharpen: 0.25}, Sentiment: {cost: 0.5, sharpen: 0.5}}

// Learn returns a model of all the examples, and the score on a fifth of them of a model of the rest.
func Learn(ctx context.Context, kind Kind, examples []Example) (*Model, Score, error) {
	whole, err := train(ctx, kind, examples)
	if err != nil {
		return nil, Score{}, err
	}
	training, heldOut := split(examples)
	if len(heldOut) == 0 {
		return nil, Score{}, fmt.Errorf("there are too few examples to hold any out; a label needs %d different texts, and does well with 100", heldOutOneIn)
	}
	partial, err := train(ctx, kind, training)
	if err != nil {
		return nil, Score{}, err
	}
	return whole, Evaluate(partial, heldOut), nil
}

// train fits each label against the rest.
func train(ctx context.Context, kind Kind, examples []Example) (*Model, error) {
	labels := map[string]bool{}
	for _, e := range examples {
		labels[e.Label] = true
	}
	if len(labels) < 2 {
		return nil, errors.New("a model needs examples of at least two labels")
	} else if len(labels) > MaxLabels {
		return nil, fmt.Errorf("there are %d labels, and a model has at most %d; is that the right column?", len(labels), MaxLabels)
	}
	m := &Model{Kind: kind, Labels: slices.Sorted(maps.Keys(labels)), bias: slices.Repeat([]float32{settings[kind].bias}, len(labels))}
	set := vectorsOf(kind, examples)
	fitted := make([][]entry, len(m.Labels))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for label, name := range m.Labels {
		group.Go(func() error {
			signs := make([]float32, len(examples))
			for i, e := range examples {
				if signs[i] = -1; e.Label == name {
					signs[i] = 1
				}
			}
			for column, w := range set.fit(ctx, signs, settings[kind]) {
				if max(w, -w) >= leastWeight {
					fitted[label] = append(fitted[label], entry{uint32(column), rounded(w)})
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	m.rows = tableFor(len(set.features))
	byColumn := make([][]weight, len(set.features))
	for label, entries := range fitted {
		for _, e := range entries {
			byColumn[e.column] = append(byColumn[e.column], weight{uint16(label), e.value})
		}
	}
	for column, weights := range byColumn {
		f := set.features[column]
		*m.rows.at(f) = row{f, set.rarities[column], uint32(len(m.weights)), uint32(len(m.weights) + len(weights))}
		m.weights = append(m.weights, weights...)
	}
	m.unknown = rarity(0, len(examples))
	return m, nil
}

// rounded keeps what a model's file keeps, so that a model answers alike before and after it is saved.
func rounded(v float32) float32 { return float32(math.Round(float64(v)*thousandths)) / thousandths }
