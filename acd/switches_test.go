package acd_test

import (
	"context"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// An inspector conducts nothing and sees no lines. The scenarios test those, on a switch.

func (inspector) Reaches(string) error { return acd.ErrSwitchUnknown }
func (inspector) Choose(string) string { return "" }

func (inspector) Conduct(context.Context, *routing.Contact, *routing.Config, time.Time) (acd.Step, error) {
	return acd.Step{}, acd.ErrSwitchUnknown
}

func (inspector) Dissolve(context.Context, *routing.Contact, *routing.Config, time.Time) error {
	return acd.ErrSwitchUnknown
}

func (inspector) WatchLines(context.Context, func(acd.Sighting)) {}

func (inspector) CheckLines(context.Context, string, []string) ([]acd.LineState, error) {
	return nil, acd.ErrSwitchUnknown
}

func (inspector) FreeLine(context.Context, routing.Line, string) error { return acd.ErrSwitchUnknown }
func (inspector) HangUpLine(context.Context, routing.Line) error       { return acd.ErrSwitchUnknown }
