package esl

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/percipia/eslgo/command"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/routing"
)

// directEvents picks the start of each leg that may be an agent's. A variable that the
// dialplan sets misses the leg's creation, so its ringing and its answer are taken too.
var directEvents = []command.Command{
	watch("variable_"+varTrack, "/./"),
	watch("Channel-Presence-ID", "/./"),
	subscribe("CHANNEL_CREATE", "CHANNEL_PROGRESS", "CHANNEL_PROGRESS_MEDIA", "CHANNEL_ANSWER"),
}

// WatchLines implements acd.Lines. It has sockets of its own, so that a burst of events delays no command.
func (s *Switches) WatchLines(ctx context.Context, seen func(acd.Sighting)) {
	var watchers sync.WaitGroup
	for _, l := range s.links {
		watchers.Go(func() {
			for ctx.Err() == nil {
				err := s.watchLines(ctx, l.address, seen)
				s.log.Debug("not watching for direct calls", zap.Stringer("switch", l.address), zap.Error(err)) // The link warns of an outage.
				select {
				case <-time.After(linkInterval):
				case <-ctx.Done():
				}
			}
		})
	}
	watchers.Wait()
}

func (s *Switches) watchLines(ctx context.Context, address Address, seen func(acd.Sighting)) error {
	c, err := address.dial(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	if _, err = c.send(directEvents...); err == nil {
		s.log.Info("watching for direct calls", zap.Stringer("switch", address))
	}
	for err == nil {
		for event := c.pop(); event != nil; event = c.pop() {
			if sighting, found := sight(event); found {
				seen(sighting)
			}
		}
		select {
		case frame := <-c.frames:
			err = c.take(frame)
		case <-time.After(probeInterval):
			_, err = c.eval("alive")
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// sight reads whose leg an event is about, unless the leg is one of Holdfast's own.
func sight(event *message) (s acd.Sighting, found bool) {
	variable := func(name string) string { return event.header("variable_" + name) }
	s = acd.Sighting{
		Tenant: cmp.Or(variable(varTenant), acd.DefaultTenant), Agent: variable(varTrack),
		Line: routing.Line{Switch: event.detail("Core-UUID"), Channel: event.detail("Unique-ID")},
	}
	// The switch takes an incoming call's presence from its From header, which anyone can fill.
	if event.header("Call-Direction") == "outbound" {
		s.User, s.Domain, _ = strings.Cut(event.header("Channel-Presence-ID"), "@")
	} else {
		s.User, s.Domain = variable("user_name"), variable("domain_name")
	}
	return s, variable(varOffer) == "" && s.Agent+s.User != "" && plainID.MatchString(s.Line.Channel)
}
