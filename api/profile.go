package api

import (
	"fmt"
	"time"

	"holdfast/internal/config"
	"holdfast/routing"
)

// A Profile is an agent's settings, spelt as in the configuration file.
type Profile struct {
	ID          string                  `json:"id" required:"false" doc:"In a PUT, optional and equal to the path's."`
	Endpoint    string                  `json:"endpoint,omitempty" example:"user/1001" doc:"Only an admin sees or sets it. A PUT without one keeps it."`
	Skills      routing.Skills          `json:"skills" required:"false" doc:"A level from 1 to 1000 for each skill."`
	Capacity    Capacity                `json:"capacity,omitzero"`
	Tiers       map[string]Tier         `json:"tiers,omitempty" doc:"The agent's place in each queue, by its name."`
	WrapUp      string                  `json:"wrap_up,omitempty" example:"5s" doc:"Replaces the queue's."`
	RetryDelays map[routing.Ring]string `json:"retry_delays,omitempty" doc:"A duration for any of no_answer, busy, rejected and unreachable."`
	MaxMisses   *int                    `json:"max_misses,omitempty" maximum:"1000" doc:"Failed rings in a row that pause the agent. 3 by default; 0 never pauses."`
	OnDemand    bool                    `json:"on_demand,omitempty"`
	Shifts      []string                `json:"shifts,omitempty" maxItems:"100" example:"[\"mon-fri 09:00-17:00\"]"`
	TimeZone    string                  `json:"time_zone,omitempty" doc:"Required with shifts."`
	Holidays    []string                `json:"holidays,omitempty" doc:"Days on which no shift begins."`
}

// Capacity is how many contacts of each kind an agent holds at once.
type Capacity struct {
	Call *int `json:"call,omitempty" doc:"1 by default. With 0 the agent needs no endpoint."`
	Chat *int `json:"chat,omitempty" doc:"The site's by default."`
}

// A Tier is an agent's place in one queue.
type Tier struct {
	Level    int `json:"level,omitempty" minimum:"1" doc:"1 by default."`
	Position int `json:"position,omitempty" minimum:"1" doc:"1 by default."`
}

// PresentProfile spells a profile as the API takes and gives it.
func PresentProfile(p routing.Profile) Profile {
	out := Profile{
		ID: p.ID, Endpoint: p.Endpoint, Skills: presentSkills(p.Skills), MaxMisses: p.MaxMisses, OnDemand: p.OnDemand, Capacity: Capacity(p.Capacity),
		Tiers: mapValues(p.Tiers, func(t routing.Tier) Tier { return Tier(t) }), RetryDelays: mapValues(p.RetryDelays, config.FormatDuration),
	}
	if p.WrapUp != nil {
		out.WrapUp = config.FormatDuration(*p.WrapUp)
	}
	if s := p.Shifts; s != nil {
		out.Shifts, out.TimeZone, out.Holidays = config.FormatSpans(s.Spans), s.Zone, s.Holidays
	}
	return out
}

func (in Profile) parse() (p routing.Profile, err error) {
	duration := func(text string) time.Duration {
		d, wrong := time.ParseDuration(text)
		if wrong != nil {
			err = fmt.Errorf("%.64q is not a duration such as 500ms, 20s or 10m", text)
		}
		return d
	}
	p = routing.Profile{
		ID: in.ID, Endpoint: in.Endpoint, Skills: in.Skills, MaxMisses: in.MaxMisses, OnDemand: in.OnDemand, Capacity: routing.Capacity(in.Capacity),
		Tiers:       mapValues(in.Tiers, func(t Tier) routing.Tier { return routing.Tier{Level: max(1, t.Level), Position: max(1, t.Position)} }),
		RetryDelays: mapValues(in.RetryDelays, duration),
	}
	if in.WrapUp != "" {
		p.WrapUp = new(duration(in.WrapUp))
	}
	if err != nil {
		return p, err
	}
	if len(in.Shifts) > 0 {
		p.Shifts = &routing.Schedule{Zone: in.TimeZone, Holidays: in.Holidays}
		if p.Shifts.Spans, err = config.ParseSpans(in.Shifts); err != nil {
			return p, fmt.Errorf("shifts: %w", err)
		}
	}
	return p, p.Check()
}

func mapValues[K comparable, V, W any](values map[K]V, convert func(V) W) map[K]W {
	if len(values) == 0 {
		return nil
	}
	converted := make(map[K]W, len(values))
	for key, value := range values {
		converted[key] = convert(value)
	}
	return converted
}
