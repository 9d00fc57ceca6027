package esl

import (
	"cmp"
	"time"

	"github.com/google/uuid"
	"github.com/percipia/eslgo/command"
	eslcall "github.com/percipia/eslgo/command/call"
	"go.uber.org/zap"
)

// The built-in sounds. They stand in for any that is not set or will not play.
const (
	holdTone    = "tone_stream://v=-20;%(400,100,440,554);%(400,1600,494,659);loops=-1"
	promptTone  = "tone_stream://%(300,0,800)"
	confirmTone = "tone_stream://%(150,50,700);%(300,0,1400)"
	refusalTone = "tone_stream://%(200,100,300);loops=3"
	goodbyeTone = "tone_stream://%(274,0,913.8);%(274,0,1370.6);%(380,400,1776.7);loops=2"
)

const (
	// replayPause comes before a sound starts again. If the sound stopped because
	// the caller was moved, the news of that arrives meanwhile.
	replayPause = 100 * time.Millisecond
	// answerTime is how long a bridge waits for the caller's answer, which the switch only queues.
	// It would swap the legs if the caller were unanswered, and the dialplan could then undo the bridge.
	answerTime = time.Second
	// shortestMusic tells an empty or broken file from music that has come to its end.
	shortestMusic = 200 * time.Millisecond
	// shortPlaysAllowed forgives music that was cut off by the stop meant for the sound before it.
	shortPlaysAllowed = 2
)

// A sound is what the caller is meant to be hearing.
type sound struct {
	name, standIn string
	repeat        bool
	// id names the playback in progress, or is empty.
	id        string
	startedAt time.Time
	// againAt is when the next playback is due, or zero.
	againAt    time.Time
	shortPlays int
	failed     bool
}

// over reports whether the sound has played to its end.
func (s *sound) over() bool { return s.id == "" && s.againAt.IsZero() }

// note takes the completion of an application.
func (s *sound) note(event *message) {
	if s.id == "" || event.header("Application-UUID") != s.id {
		return
	}
	s.id = ""
	if s.shortPlays++; time.Since(s.startedAt) >= shortestMusic {
		s.shortPlays = 0
	}
	s.failed = event.header("Application-Response") != "FILE PLAYED" || s.repeat && s.shortPlays > shortPlaysAllowed
	switch {
	case s.failed && s.name == s.standIn && s.repeat:
		s.againAt = time.Now().Add(probeInterval)
	case s.failed && s.name != s.standIn, s.repeat:
		s.againAt = time.Now().Add(replayPause)
	}
}

// play replaces what the caller hears, and acts on any expressions in the same round trip.
func (c *call) play(name, standIn string, repeat bool, expressions ...string) error {
	if c.sound.id != "" {
		if _, err := c.act(api("uuid_break", string(c.mine()), "all")); err != nil {
			return err
		}
	}
	c.sound = sound{name: cmp.Or(name, standIn), standIn: standIn, repeat: repeat}
	return c.startSound(expressions...)
}

// startSound queues a playback. The switch works out its argument only as it
// starts, so one that starts after a takeover or a bridge plays nothing.
func (c *call) startSound(expressions ...string) (err error) {
	s := &c.sound
	if s.failed && s.name != s.standIn {
		c.log.Warn("a sound will not play; using a tone", zap.String("sound", s.name))
		s.name = s.standIn
	}
	s.id, s.startedAt, s.againAt = uuid.NewString(), time.Now(), time.Time{}
	name := choose("x${"+varOwner+"}${"+varBridge+"}", "x"+c.state.Owner.Token, escape(s.name), "")
	commands := []command.Command{&eslcall.Execute{AppName: "playback", AppArgs: api("url_decode", name), AppUUID: s.id, Sync: true}}
	if !c.answered {
		commands, c.answered = []command.Command{&eslcall.Execute{AppName: "answer", Sync: true}, commands[0]}, true
		c.answerBy = time.Now().Add(answerTime)
	}
	if len(expressions) > 0 {
		_, err = c.actAfter(commands, expressions...)
	} else {
		_, err = c.conn.send(commands...)
	}
	return err
}
