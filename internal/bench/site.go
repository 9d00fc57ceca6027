package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"holdfast/api/client"
	"holdfast/esl"
	"holdfast/internal/simswitch"
	"holdfast/routing"
)

const (
	// queues share the calls and the agents equally. Each has its own skill and number.
	queues      = 10
	firstNumber = 5000
	// busy is the dialplan's fallback, which turns a caller away with no announcement to wait for.
	busy = `<extension name="busy"><condition field="destination_number" expression="^busy$">
<action application="hangup" data="USER_BUSY"/></condition></extension>`
)

// Options are what every measurement of the service needs.
type Options struct {
	// Binary is the path of holdfast.
	Binary string
	// Redis and Kafka must be empty, and are left so.
	Redis string
	Kafka []string
	// Profiles, if set, is a folder for the processes' profiles.
	Profiles string
	Out      io.Writer
}

// A site is the processes, the switch and its phones, for one measurement.
type site struct {
	Options
	scratch      *scratch
	dir, token   string
	processes    []*process
	node, worker *process
	api          *client.Client
	exchange     *simswitch.Switch
	agents       int

	people sync.WaitGroup
	mu     sync.Mutex
	calls  []*call
}

// onSite measures a site whose agents have yet to sign in, and then checks every call that it was given.
func (o Options) onSite(ctx context.Context, agents int, measure func(context.Context, *site) error) (err error) {
	s := &site{Options: o, token: rand.Text(), agents: agents}
	if s.scratch, err = claimScratch(ctx, o.Redis, o.Kafka); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close(context.WithoutCancel(ctx))) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := s.open(ctx); err != nil {
		return err
	}
	if err := measure(ctx, s); err != nil {
		return err
	}
	return s.check(ctx)
}

func (s *site) open(ctx context.Context) (err error) {
	if s.dir, err = os.MkdirTemp("", "holdfast-bench-"); err != nil {
		return err
	}
	if s.node, err = s.startProcess(ctx, "esl"); err != nil {
		return err
	}
	var plan strings.Builder
	if err := (esl.Dialplan{Nodes: []string{s.node.at.ESL}, Numbers: `^50\d\d$`, Fallback: "busy"}).Write(&plan); err != nil {
		return err
	}
	if s.exchange, err = simswitch.New(simswitch.Options{Dialplan: plan.String() + busy}); err != nil {
		return err
	}
	address, password := s.exchange.ESL()
	if s.worker, err = s.startProcess(ctx, "worker", "--switch", "esl://:"+password+"@"+address); err != nil {
		return err
	}
	rest, err := s.startProcess(ctx, "api")
	if err != nil {
		return err
	}
	s.api = &client.Client{URL: "http://" + rest.at.HTTP, Token: s.token}
	if err := s.configure(ctx); err != nil {
		return err
	}
	return await(ctx, "the node hears Kafka, and the worker has relayed the configuration", serverTimeout, func() error {
		return errors.Join(s.node.shows(ctx, "holdfast_kafka_listening", 1), s.relayed(ctx))
	})
}

func agentID(i int) string { return fmt.Sprint("agent-", 1001+i) }

func (s *site) configure(ctx context.Context) error {
	var halls, numbers, agents strings.Builder
	for q := range queues {
		fmt.Fprintf(&halls, "  - {name: queue-%d, skills: {skill-%[1]d: 1}}\n", q)
		fmt.Fprintf(&numbers, "  - {number: \"%d\", queue: queue-%d}\n", firstNumber+q, q)
	}
	for i := range s.agents {
		phone, err := s.exchange.AddPhone(agentID(i))
		if err != nil {
			return err
		}
		s.people.Go(func() { s.attend(ctx, agentID(i), phone) })
		fmt.Fprintf(&agents, "  - {id: %s, endpoint: %q, skills: {skill-%d: 1}}\n", agentID(i), phone.Endpoint(), i%queues)
	}
	_, err := s.api.Apply(ctx, fmt.Appendf(nil, "queues:\n%snumbers:\n%sagents:\n%s", &halls, &numbers, &agents), client.ApplyOptions{})
	return err
}

func (s *site) signIn(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(2) // The HTTP client keeps only two connections.
	for i := range s.agents {
		group.Go(func() error {
			_, err := s.api.SetState(ctx, agentID(i), routing.Ready, "")
			return err
		})
	}
	return group.Wait()
}

func (s *site) close(ctx context.Context) error {
	for _, p := range s.processes {
		p.kill()
	}
	if s.exchange != nil {
		s.exchange.Kill()
	}
	s.people.Wait()
	return errors.Join(s.scratch.clear(ctx), s.scratch.close(), os.RemoveAll(s.dir))
}

func (s *site) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(s.Out, format+"\n", args...) // Nobody is left to tell.
}

// await polls until check passes, or returns its last error.
func await(ctx context.Context, what string, limit time.Duration, check func() error) error {
	for deadline := time.Now().Add(limit); ; {
		err := check()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("waited %s until %s: %w", limit, what, err)
		}
		if !sleep(ctx, 100*time.Millisecond) {
			return ctx.Err()
		}
	}
}

// sleep reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
