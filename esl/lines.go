package esl

import (
	"context"
	"slices"
	"strings"

	"holdfast/acd"
	"holdfast/routing"
)

const (
	// lineBatch is how many lines one command asks about.
	lineBatch = 50
	// offerPending stands in for the offer of a line that has yet to reach the held extension.
	offerPending = "pending"
)

// CheckLines implements acd.Lines.
func (s *Switches) CheckLines(_ context.Context, core string, channels []string) (states []acd.LineState, err error) {
	for batch := range slices.Chunk(channels, lineBatch) {
		var questions []string
		for _, id := range batch {
			line := channel(escape(id))
			questions = append(questions, line.get(varOffer), channel(line.get(varBond)).exists())
		}
		results, err := s.eval(core, questions...)
		if err != nil {
			return nil, err
		}
		for answers := range slices.Chunk(results, 2) {
			state := acd.LineState{Gone: gone(answers[0])}
			if offer := answers[0]; plainID.MatchString(offer) && offer != unset && offer != offerPending && answers[1] != "true" {
				state.WaitsFor = offer
			}
			states = append(states, state)
		}
	}
	return states, nil
}

// FreeLine implements acd.Lines.
func (s *Switches) FreeLine(_ context.Context, l routing.Line, offerID string) error {
	id := channel(escape(l.Channel))
	results, err := s.eval(l.Switch, id.get(varRetry))
	if err != nil || !destination.MatchString(results[0]) || results[0] == unset {
		return err
	}
	line := id.when(id.get(varOffer), offerID)
	_, err = s.eval(l.Switch, line.set(varKeep), line.transfer(strings.Replace(results[0], retrySuffix+" ", heldSuffix+" ", 1)))
	return err
}

// HangUpLine implements acd.Lines.
func (s *Switches) HangUpLine(_ context.Context, l routing.Line) error {
	id := channel(escape(l.Channel))
	_, err := s.eval(l.Switch, id.when(id.get(varOffer), unset).hangUp("NORMAL_CLEARING"))
	return err
}
