// Package demo plays a call centre around a running Holdfast: a simulated
// switch, callers and agents. It reaches the service only by ESL and REST.
package demo

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"holdfast/api/client"
	"holdfast/esl"
	"holdfast/internal/simswitch"
	"holdfast/internal/telephony"
	"holdfast/routing"
)

//go:embed holdfast.yaml
var config []byte

var roster = []routing.Skills{
	{"refunds": 3, "orders": 1}, {"refunds": 2}, {"refunds": 2, "orders": 2}, {"orders": 1}, {"refunds": 1, "orders": 3},
}

const (
	meanArrivalGap = 1500 * time.Millisecond
	boardInterval  = 10 * time.Second
	// missedShare is the share of rings that an agent lets pass.
	missedShare = 0.1
)

// A Floor is the simulated switch and the people on its phones.
type Floor struct {
	Switch *simswitch.Switch
	out    io.Writer
	mu     sync.Mutex
}

// New starts a switch that hands its calls to the node at this address.
func New(node string, out io.Writer) (*Floor, error) {
	var plan strings.Builder
	if err := (esl.Dialplan{Nodes: []string{node}, Numbers: "^500[01]$"}).Write(&plan); err != nil {
		return nil, err
	}
	sw, err := simswitch.New(simswitch.Options{
		Dialplan: plan.String(), Sounds: map[string]simswitch.Sound{"menu.wav": {Hz: 600, Length: 2 * time.Second}},
	})
	return &Floor{Switch: sw, out: out}, err
}

// Run configures the service, signs the agents in, and places calls until ctx ends.
func (f *Floor) Run(ctx context.Context, api *client.Client) error {
	var people sync.WaitGroup
	defer people.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if _, err := api.Apply(ctx, config, client.ApplyOptions{}); err != nil {
		return err
	}
	for i, skills := range roster {
		id := fmt.Sprint("agent-", 1001+i)
		phone, err := f.Switch.AddPhone(id)
		if err == nil {
			_, err = api.PutAgent(ctx, routing.Profile{ID: id, Endpoint: phone.Endpoint(), Skills: skills})
		}
		if err == nil {
			_, err = api.SetState(ctx, id, routing.Ready, "")
		}
		if err != nil {
			return err
		}
		people.Go(func() { f.agent(ctx, api, id, phone) })
	}
	people.Go(func() { f.board(ctx, api) })
	for n := 0; ; n++ {
		people.Go(func() { f.caller(ctx, fmt.Sprintf("+1202555%04d", 100+n%100)) })
		if !wait(ctx, time.Duration(rand.ExpFloat64()*float64(meanArrivalGap)), nil) {
			return nil
		}
	}
}

func (f *Floor) caller(ctx context.Context, number string) {
	dialled := fmt.Sprint(5000 + min(1, rand.IntN(3)))
	leg, err := f.Switch.Dial(telephony.Party{Number: number}, dialled)
	if err != nil {
		return
	}
	f.say("%s dials %s", number, dialled)
	if dialled == "5001" && wait(ctx, time.Second, leg.Ended()) {
		if key := "122"[rand.IntN(3)]; leg.Press(key) == nil {
			f.say("%s presses %c", number, key)
		}
	}
	if wait(ctx, between(8, 40), leg.Ended()) && leg.Hears().Leg == nil {
		leg.Hangup()
		f.say("%s gives up", number)
	}
}

func (f *Floor) agent(ctx context.Context, api *client.Client, id string, phone telephony.Phone) {
	for {
		var leg telephony.Leg
		select {
		case leg = <-phone.Incoming():
		case <-ctx.Done():
			return
		}
		number := leg.Caller().Number
		if rand.Float64() < missedShare {
			f.say("%s rings %s, who misses it", number, id)
			continue
		}
		if !wait(ctx, between(0.3, 1.5), leg.Ended()) || leg.Answer() != nil {
			continue
		}
		if me, err := api.Agent(ctx, id); err == nil {
			if contact, err := api.Contact(ctx, me.Contact); err == nil {
				f.say("%s is answered by %s after %.1fs in %s", number, id, contact.WaitSeconds, contact.Queue)
			}
		}
		wait(ctx, between(2, 6), leg.Ended())
		leg.Hangup()
	}
}

func (f *Floor) board(ctx context.Context, api *client.Client) {
	for wait(ctx, boardInterval, nil) {
		queues, _ := api.Queues(ctx) // It fails only as the demo stops.
		for _, q := range queues {
			f.say("== %s: %d waiting (longest %.0fs), %d talking, %d agents idle", q.Name, q.Waiting, q.LongestWaitSeconds, q.Talking, q.Activities.Idle)
		}
	}
}

func (f *Floor) say(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, _ = fmt.Fprintln(f.out, time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...)) // Nobody is left to tell.
}

func between(least, most float64) time.Duration {
	return time.Duration((least + rand.Float64()*(most-least)) * float64(time.Second))
}

// wait reports whether the whole time passed.
func wait(ctx context.Context, d time.Duration, unless <-chan struct{}) bool {
	select {
	case <-time.After(d):
		return true
	case <-unless:
	case <-ctx.Done():
	}
	return false
}
