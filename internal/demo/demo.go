// Package demo plays a call centre around a running Holdfast: a simulated
// switch, callers and agents, who reach the service only by ESL and REST.
//
// One script (script.go) gives the day's calls and breaks. The simulator plays
// it for the day gone by (past.go), and phones play it from then on (people.go).
// Chats (chats.yaml, talk.go) are likewise played in the past (past_chats.go) and live
// (chats.go), and the shop reports its orders to analytics (orders.go).
package demo

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"holdfast/api/client"
	"holdfast/esl"
	"holdfast/internal/config"
	"holdfast/internal/simswitch"
	"holdfast/internal/simulate"
	"holdfast/routing"
)

const (
	// WidgetPath is that of a page with the site's chat widget.
	WidgetPath    = "/chat/default/web/try"
	boardInterval = 30 * time.Second
)

// opening is how many callers each queue has when the demo begins.
var opening = map[string]int{"refunds": 10, "orders": 5, "billing": 2, "spanish": 1}

// voicemail is the site's own extension.
const voicemail = `<extension name="voicemail"><condition field="destination_number" expression="^9000$">
<action application="answer"/><action application="playback" data="closed.wav"/><action application="hangup"/>
</condition></extension>`

// Options say where the demo's switch stands.
type Options struct {
	// Node is where it sends its calls, and Listen and Password are those of its inbound socket.
	Node, Listen, Password string
	// Recordings is a folder for it to make.
	Recordings string
}

// A Floor is the simulated switch and the people on its phones.
type Floor struct {
	Switch     *simswitch.Switch
	start      time.Time
	text       []byte
	config     routing.Config
	talk       repertoire
	zone       *time.Location
	recordings string
	api        *client.Client
	people     sync.WaitGroup
}

// New starts a switch, for a demo that begins at a time.
func New(o Options, start time.Time) (*Floor, error) {
	f := &Floor{start: start.UTC(), recordings: o.Recordings, text: []byte("time_zone: " + afternoonZone(start) + "\n" + configText)}
	file, err := config.Parse("demo", f.text)
	if err != nil {
		return nil, err
	}
	f.config, f.zone = file.Config, file.Site.Location()
	if f.talk, err = readRepertoire(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.Recordings, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(o.Recordings, sampleName), sampleRecording(), 0o600); err != nil {
		return nil, err
	}
	var plan strings.Builder
	if err := (esl.Dialplan{Nodes: []string{o.Node}, Numbers: `^500\d$`}).Write(&plan); err != nil {
		return nil, err
	}
	f.Switch, err = simswitch.New(simswitch.Options{
		Dialplan: plan.String() + voicemail, Listen: o.Listen, Password: o.Password, Record: f.record,
		Sounds: map[string]simswitch.Sound{"menu.wav": {Hz: 600, Length: 2 * time.Second}, "closed.wav": {Hz: 400, Length: 3 * time.Second}},
	})
	return f, err
}

// Zone returns the site's time zone.
func (f *Floor) Zone() *time.Location { return f.zone }

// Configure loads the site's configuration, knowledge and tickets. Its plug-in is served until ctx ends.
func (f *Floor) Configure(ctx context.Context, api *client.Client) error {
	f.api = api
	shop, plugins, err := openShop()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = shop.Close() }) // It has nothing to finish.
	if _, err := api.Apply(ctx, append(f.text, plugins...), client.ApplyOptions{}); err != nil {
		return err
	}
	return f.stock(ctx)
}

// Run signs the agents in and places calls until ctx ends. Now and then it prints how the queues stand.
func (f *Floor) Run(ctx context.Context, out io.Writer) error {
	defer f.people.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := f.plugIn(ctx); err != nil {
		return err
	}
	f.people.Go(func() { f.board(ctx, out) })
	f.people.Go(func() { f.chat(ctx) })
	calls := f.openingCalls()
	err := cast(calls)
	for hour := f.start; err == nil; hour = hour.Add(time.Hour) {
		for _, call := range calls {
			if !wait(ctx, time.Until(call.Arrival), nil) {
				return nil
			}
			if time.Since(call.Arrival) < time.Minute { // Or the computer was asleep.
				f.people.Go(func() { f.caller(ctx, call) })
			}
		}
		calls, err = f.callsFrom(hour)
	}
	return err
}

func (f *Floor) openingCalls() (calls []simulate.Call) {
	for queue, n := range opening {
		for range n {
			calls = append(calls, simulate.Call{Arrival: time.Now().Add(between(0, 2)), Queue: queue, Talk: simulate.Unknown, Patience: simulate.Endless})
		}
	}
	simulate.Sort(calls)
	return calls
}

// plugIn puts someone at each phone.
func (f *Floor) plugIn(ctx context.Context) error {
	for _, number := range customers {
		phone, err := f.Switch.AddPhone(number)
		if err != nil {
			return err
		}
		f.people.Go(func() { answerAll(ctx, phone, f.customer) })
	}
	for i, p := range f.config.Agents {
		first := f.choiceOf(i, f.start)
		if _, err := f.api.SetState(ctx, p.ID, first.state, first.reason); err != nil {
			return err
		}
		if f.people.Go(func() { f.keepHours(ctx, i, first) }); !p.TakesCalls() {
			continue
		}
		name, _, _ := strings.Cut(filepath.Base(p.Endpoint), "@")
		phone, err := f.Switch.AddPhone(name)
		if err != nil {
			return err
		}
		f.people.Go(func() { answerAll(ctx, phone, f.agent(p.ID)) })
	}
	return nil
}

func (f *Floor) board(ctx context.Context, out io.Writer) {
	for next := 5 * time.Second; wait(ctx, next, nil); next = boardInterval {
		queues, _ := f.api.Queues(ctx) // It fails only as the demo stops.
		line := []string{time.Now().In(f.Zone()).Format(time.TimeOnly)}
		for _, q := range queues {
			line = append(line, fmt.Sprintf("%s: %d talking, %d waiting", q.Name, q.Talking, q.Waiting))
		}
		_, _ = fmt.Fprintln(out, strings.Join(line, " | ")) // Nobody is left to tell.
	}
}

// wait reports whether the whole time passed.
func wait(ctx context.Context, d time.Duration, unless <-chan struct{}) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-unless:
	case <-ctx.Done():
	}
	return false
}
