package loadtest

import (
	"fmt"
	"strings"
	"time"
)

// A Leg is one phone's record of one call. A time is zero if the step never came.
type Leg struct {
	ID string // the SIP Call-ID
	// From is the caller's number. To is the number that a caller dialled, or the agent who was rung.
	From, To                 string
	Started, Answered, Ended time.Time
	// HungUp says that this phone ended the leg, and not the switch.
	HungUp bool
	// Partner is, for a caller, the agent's leg whose hang-up the switch passed on.
	Partner string
}

// ParseLog reads the log of a scenario in deploy/sipp, and returns its legs in order of their start.
func ParseLog(text string) ([]Leg, error) {
	var legs []Leg
	index := map[string]int{}
	for line := range strings.Lines(text) {
		fields := strings.Fields(line) // date, time, Unix time, Call-ID, step, details
		if len(fields) < 5 {
			return nil, fmt.Errorf("a short line: %q", line)
		}
		sinceEpoch, err := time.ParseDuration(fields[2] + "s")
		if err != nil {
			return nil, fmt.Errorf("%q: %w", line, err)
		}
		at, id, step, details := time.Unix(0, 0).Add(sinceEpoch), fields[3], fields[4], fields[5:]
		i, started := index[id]
		switch {
		case step == "start" && !started && len(details) == 2:
			index[id] = len(legs)
			legs = append(legs, Leg{ID: id, From: details[0], To: details[1], Started: at})
		case step == "answer" && started:
			legs[i].Answered = at
		case (step == "hang-up" || step == "released") && started:
			if legs[i].Ended.IsZero() { // When two hang-ups cross, the first counts.
				legs[i].Ended, legs[i].HungUp, legs[i].Partner = at, step == "hang-up", strings.Join(details, "")
			}
		default:
			return nil, fmt.Errorf("a line out of place: %q", line)
		}
	}
	return legs, nil
}

// group returns the legs by key, in their order.
func group(legs []Leg, key func(Leg) string) map[string][]Leg {
	groups := map[string][]Leg{}
	for _, leg := range legs {
		groups[key(leg)] = append(groups[key(leg)], leg)
	}
	return groups
}

func byCaller(legs []Leg) map[string][]Leg { return group(legs, func(l Leg) string { return l.From }) }
func byAgent(legs []Leg) map[string][]Leg  { return group(legs, func(l Leg) string { return l.To }) }
