package bench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/routing"
)

const (
	chatQueue = "chats"
	chatsEach = 5
	// callsBeside is the rate of the calls that show what the chats cost a caller.
	callsBeside = 10
	// inFlight bounds the requests under way. One that has to wait is still timed from when it was due.
	inFlight = 500
	// setUpAtOnce is how many chats are opened side by side.
	setUpAtOnce = 8
	maxChats    = 20_000
	maxSaid     = 2_000_000
)

// A salon is a site's chats. They are written to on one API process, and read on another.
type salon struct {
	*site
	writer, reader *client.Client
	chats          []string
	post           *post
	listening      sync.WaitGroup
}

// Chat measures how long a message takes to reach its chat's stream and its agent's desk, while a few calls go on. The load's rate is of messages.
func Chat(ctx context.Context, o Options, chats int, l Load) error {
	if chats < 1 || chats > maxChats || l.Rate < 1 || l.For < time.Second || l.For > 10*time.Minute || l.calls() > min(maxSaid, chats*routing.MaxMessages/2) {
		return fmt.Errorf("--chats must be from 1 to %d and --for from 1s to 10m, with at most %d messages in all and %d in a chat", maxChats, maxSaid, routing.MaxMessages/2)
	}
	return o.onSite(ctx, agentsFor(callsBeside), func(ctx context.Context, s *site) error {
		second, err := s.startProcess(ctx, "api 2")
		if err != nil {
			return err
		}
		web := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: inFlight}}
		defer web.CloseIdleConnections()
		warmUp := l.calls() / 12
		n := &salon{
			site: s, chats: make([]string, chats), post: newPost(warmUp + l.calls()),
			writer: &client.Client{URL: s.api.URL, Token: s.token, HTTP: web}, reader: &client.Client{URL: "http://" + second.at.HTTP, Token: s.token, HTTP: web},
		}
		defer n.listening.Wait()
		ctx, hangUp := context.WithCancel(ctx)
		defer hangUp()
		s.printf("%d messages a second for %s, in %d chats with %d agents.", l.Rate, l.For, chats, n.desks())
		if err := errors.Join(s.signIn(ctx), n.seat(ctx)); err != nil {
			return err
		}
		if err := n.talk(ctx, (l.Rate+1)/2, 0, warmUp); err != nil {
			return err
		}
		return n.measure(ctx, l, warmUp)
	})
}

func (n *salon) desks() int { return (len(n.chats) + chatsEach - 1) / chatsEach }

// seat has every chat accepted, with a stream for it and one for its agent's desk.
func (n *salon) seat(ctx context.Context) error {
	if _, err := n.writer.PutSetting(ctx, "queues", chatQueue, []byte("{skills: {chat: 1}, ring_timeout: 5m}")); err != nil {
		return err
	}
	err := each(n.desks(), setUpAtOnce, func(i int) error {
		id := agentID(n.agents + i)
		_, err := n.writer.PutAgent(ctx, routing.Profile{ID: id, Skills: routing.Skills{"chat": 1}, Capacity: routing.Capacity{Call: new(0), Chat: new(chatsEach)}})
		if err == nil {
			_, err = n.writer.SetState(ctx, id, routing.Ready, "")
		}
		if err != nil {
			return err
		}
		return n.listen(ctx, atDesk, n.reader.DeskStream, id)
	})
	if err != nil {
		return err
	}
	err = each(len(n.chats), setUpAtOnce, func(i int) error {
		opened, err := n.writer.OpenChat(ctx, api.ChatRequest{Queue: chatQueue, Customer: fmt.Sprint("customer-", i)})
		n.chats[i] = opened.ID
		return err
	})
	if err != nil {
		return err
	}
	return each(len(n.chats), setUpAtOnce, func(i int) error {
		if err := await(ctx, "the chat is offered", serverTimeout, func() error {
			_, err := n.writer.AcceptChat(ctx, n.chats[i])
			return err
		}); err != nil {
			return err
		}
		return n.listen(ctx, inChat, n.reader.ChatStream, n.chats[i])
	})
}

// each starts no more once one has failed.
func each(count, atOnce int, do func(i int) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(atOnce)
	for i := 0; i < count && failed.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func (n *salon) listen(ctx context.Context, side int, open func(context.Context, string) (*client.ChatStream, error), id string) error {
	stream, err := open(ctx, id)
	if err != nil {
		return err
	}
	n.listening.Go(func() {
		defer func() { _ = stream.Close() }() // It was only read.
		for {
			m, err := stream.Next()
			if err != nil { // Once the run is over, nobody asks.
				n.post.fault(fmt.Errorf("the stream of %s ended: %w", id, err))
				return
			}
			n.post.deliver(side, m)
		}
	})
	return nil
}

// talk sends some of the run's messages at a fixed rate, to each chat in turn, and waits until they have arrived.
func (n *salon) talk(ctx context.Context, rate, first, count int) error {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	began := time.Now()
	for i := first; i < first+count && failed.Err() == nil; i++ {
		due, chat := began.Add(time.Duration(i-first)*time.Second/time.Duration(rate)), n.chats[i%len(n.chats)]
		time.Sleep(time.Until(due))
		group.Go(func() error {
			_, err := n.writer.Say(ctx, chat, n.post.send(i, chat, due))
			n.post.acknowledge(i)
			return err
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	return await(ctx, "every message has arrived once", serverTimeout, func() error { return n.post.check(first + count) })
}

func (n *salon) measure(ctx context.Context, l Load, first int) error {
	before, err := n.read(ctx)
	if err != nil {
		return err
	}
	var calls []*call
	var talkErr error
	err = n.profiled(ctx, l.For, func() {
		var dialling sync.WaitGroup
		dialling.Go(func() { calls = n.dial(ctx, callsBeside, Load{callsBeside, l.For}.calls()) })
		talkErr = n.talk(ctx, l.Rate, first, l.calls())
		dialling.Wait()
	})
	if err := errors.Join(err, talkErr); err != nil {
		return err
	}
	after, err := n.read(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(n.settle(ctx), n.post.check(first+l.calls())); err != nil { // A repeat may come late.
		return err
	}
	acknowledged, delivered := n.post.times(first)
	rang, _ := waits(calls)
	n.printf("Due to acknowledged: %s.", acknowledged)
	n.printf("Due to delivered, on the later of its two streams: %s.", delivered)
	n.printf("Due to ring, for %d calls a second meanwhile: %s.", callsBeside, rang)
	growth, seconds := after.since(before)
	n.printf("Redis took %.0f commits a second. Of one core:", growth[redisPart]["commits"]/seconds)
	for _, part := range [][2]string{
		{"api", "api that is written to"}, {"api 2", "api that streams"}, {"worker", "worker"}, {"esl", "esl"},
		{redisPart, redisPart}, {switchPart, "clients"}, {wholePart, wholePart},
	} {
		n.printf("  %-24s%4.0f%%", part[1], 100*growth[part[0]][cpuSeconds]/seconds)
	}
	n.printf("The api that streams has %.0f MB resident.", after.parts["api 2"][residentBytes]/1e6)
	n.printf("Checked: %d messages each came once, unchanged and in order, to their chat and to a desk.", first+l.calls())
	return nil
}
