package text

import (
	"context"
	"math"
	"math/rand/v2"
)

const (
	maxPasses = 50
	// tolerance is the steepest slope at which fitting stops.
	tolerance = 0.1
	// An example that is beyond its margin by more than safe is left out until the rest have settled.
	safe = 0.05
)

// fit returns the weights of a linear support vector machine with squared hinge loss and a fixed bias,
// by dual coordinate descent (Hsieh and others, 2008).
func (set *vectors) fit(ctx context.Context, signs []float32, s setting) []float32 {
	weights, stretch := make([]float32, len(set.features)), set.stretch(signs, s)
	alphas, ridge := make([]float32, len(signs)), 0.5/s.cost
	random := rand.New(rand.NewPCG(1, 1))
	var active []int
	for pass := 0; pass < maxPasses && ctx.Err() == nil; pass++ {
		whole := len(active) == 0
		if whole {
			active = random.Perm(len(signs))
		}
		random.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		kept, steepest := active[:0], float32(0)
		for _, i := range active {
			score := s.bias
			for _, e := range set.rows[i] {
				score += weights[e.column] * e.value
			}
			slope := signs[i]*score - 1 + ridge*alphas[i]
			if alphas[i] > 0 || slope < safe {
				kept = append(kept, i)
			}
			if alphas[i] == 0 && slope >= 0 {
				continue
			}
			curve := ridge
			for _, e := range set.rows[i] {
				curve += e.value * e.value * stretch[e.column]
			}
			step := max(-slope/curve, -alphas[i])
			alphas[i], steepest = alphas[i]+step, max(steepest, slope, -slope)
			for _, e := range set.rows[i] {
				weights[e.column] += step * signs[i] * e.value * stretch[e.column]
			}
		}
		if active = kept; steepest < tolerance {
			if whole {
				break
			}
			active = nil
		}
	}
	return weights
}

// stretch gives the square of each feature's scale: the more it tells the two sides apart, the more freely its weight grows.
func (set *vectors) stretch(signs []float32, s setting) []float32 {
	own, stretch := make([]float64, len(set.features)), make([]float32, len(set.features))
	ownTotal, restTotal := float64(len(own)), float64(len(own)) // Each feature starts with a count of 1.
	for i, row := range set.rows {
		if signs[i] < 0 {
			restTotal += float64(len(row))
			continue
		}
		ownTotal += float64(len(row))
		for _, e := range row {
			own[e.column]++
		}
	}
	for column, count := range set.counts {
		ratio := (own[column] + 1) / ownTotal / ((float64(count) - own[column] + 1) / restTotal)
		stretch[column] = float32(math.Pow(math.Abs(math.Log(ratio)), 2*s.sharpen))
	}
	return stretch
}
