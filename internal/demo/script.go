package demo

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"

	"holdfast/internal/simulate"
	"holdfast/routing"
)

//go:embed holdfast.yaml
var configText string

const (
	// deskAgent is left to whoever signs in as them: only their phone is played.
	deskAgent = "agent-1001"
	// missingAgent has a shift, and never comes.
	missingAgent = "agent-1005"
	// supervisor has a phone to listen in on, and takes no calls.
	supervisor = "supervisor-1"

	// Each agent pauses once in breakCycle.
	breakCycle, breakLength = 96 * time.Minute, 12 * time.Minute
	shortestTalk            = 20 * time.Second
	shortestPatience        = 3 * time.Second
)

// streams are the queues' callers in the busiest hour. Refunds has more than its agents can take.
var streams = []simulate.Stream{
	{Queue: "refunds", PerHour: 150, Talk: 80 * time.Second, Patience: 5 * time.Minute},
	{Queue: "orders", PerHour: 240, Talk: 50 * time.Second, Patience: 3 * time.Minute},
	{Queue: "billing", PerHour: 85, Talk: 70 * time.Second, Patience: 3 * time.Minute},
	{Queue: "spanish", PerHour: 25, Talk: 60 * time.Second, Patience: 3 * time.Minute},
}

// busyness is each hour's share of the busiest, in percent.
var busyness = [24]float64{5, 4, 3, 3, 3, 5, 12, 20, 55, 80, 95, 95, 80, 85, 90, 100, 100, 85, 60, 40, 12, 10, 8, 6}

var dialled = map[string]string{"refunds": "5000", "orders": "5001", "billing": "5002", "spanish": "5003"}

// customers have numbers that are set aside for fiction.
var customers = func() (numbers []string) {
	for _, area := range []int{202, 206, 212, 213, 214, 215, 303, 305, 312, 313, 404, 415, 503, 512, 602, 612, 617, 702, 713, 808} {
		for line := range 100 {
			numbers = append(numbers, fmt.Sprintf("+1%d55501%02d", area, line))
		}
	}
	return numbers
}()

// zones has one for about each hour of the clock.
var zones = []string{
	"Pacific/Pago_Pago", "Pacific/Honolulu", "America/Anchorage", "America/Los_Angeles", "America/Phoenix", "America/Chicago", "America/New_York",
	"America/Halifax", "America/Sao_Paulo", "America/Noronha", "Atlantic/Cape_Verde", "Atlantic/Reykjavik", "Europe/London", "Europe/Berlin",
	"Europe/Athens", "Africa/Nairobi", "Asia/Dubai", "Asia/Karachi", "Asia/Dhaka", "Asia/Bangkok", "Asia/Shanghai", "Asia/Tokyo",
	"Australia/Brisbane", "Pacific/Noumea", "Pacific/Fiji",
}

// afternoonZone returns the zone in which it is nearest to 15:30, so that the site's day is always well under way.
func afternoonZone(now time.Time) string {
	distance := func(zone string) time.Duration {
		hour, minute, _ := now.In(routing.Site{TimeZone: zone}.Location()).Clock()
		return (time.Duration(hour*60+minute-(15*60+30)) * time.Minute).Abs()
	}
	return slices.MinFunc(zones, func(a, b string) int { return int(distance(a) - distance(b)) })
}

// callsFrom returns the calls of the hour that begins at a time.
func (f *Floor) callsFrom(hour time.Time) ([]simulate.Call, error) {
	own := slices.Clone(streams)
	for i := range own {
		own[i].PerHour *= busyness[hour.In(f.zone).Hour()] / 100
	}
	calls, err := simulate.Poisson(own, hour, time.Hour, rand.Uint64())
	if err != nil {
		return nil, err
	}
	return calls, cast(calls)
}

// cast gives each call a customer, and their talk and patience.
func cast(calls []simulate.Call) error {
	_, err := simulate.Complete(calls, func(queue string) simulate.Stream {
		return streams[slices.IndexFunc(streams, func(s simulate.Stream) bool { return s.Queue == queue })]
	}, rand.Uint64())
	for i := range calls {
		c := &calls[i]
		c.Caller, c.Dialled, c.Talk, c.Patience = pick(customers), dialled[c.Queue], c.Talk+shortestTalk, c.Patience+shortestPatience
		c.Key = c.Caller + ":" + uuid.NewString()
	}
	return err
}

// A choice is an agent's state, with its reason.
type choice struct {
	state  routing.State
	reason string
}

// choiceOf returns what the ith agent has chosen at a time.
func (f *Floor) choiceOf(i int, at time.Time) choice {
	p, reasons := f.config.Agents[i], f.config.Site.PauseReasons
	if p.Shifts == nil || p.ID == missingAgent || !p.Shifts.Open(at) {
		return choice{state: routing.Offline}
	}
	// The breaks are staggered, and counted from the demo's start so that it always opens on the same ones.
	phase := at.Sub(f.start) + 1000*breakCycle + time.Duration(i)*(17*time.Minute+13*time.Second)
	if p.ID != deskAgent && phase%breakCycle < breakLength {
		return choice{routing.Paused, reasons[int(phase/breakCycle)%len(reasons)]}
	}
	return choice{state: routing.Ready}
}

func pick[T any](items []T) T { return items[rand.IntN(len(items))] }

func between(least, most float64) time.Duration {
	return time.Duration((least + rand.Float64()*(most-least)) * float64(time.Second))
}
