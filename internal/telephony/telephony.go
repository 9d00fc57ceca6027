// Package telephony describes a switch as its phones see it. The simulated
// switch and a real FreeSWITCH both implement it, so one scenario runs on
// either, and can observe nothing that a caller or an agent could not.
package telephony

import (
	"errors"
	"slices"
)

var (
	// ErrDown is returned by a switch that has been killed and not started again.
	ErrDown = errors.New("the switch is down")
	// ErrState is returned by a leg that cannot do that now: most often, it has just ended.
	ErrState = errors.New("the leg is in the wrong state")
)

// A Switch carries calls.
type Switch interface {
	// Dial calls a number. A refusal shows as the leg's Ending.
	Dial(from Party, number string) (Leg, error)
	// DialAs calls a number from the phone of one of the directory's users, which the switch authenticates.
	DialAs(user, number string) (Leg, error)
	// AddPhone plugs in a phone, which every switch of the same site can ring.
	// Its name may hold letters, digits, dots, hyphens and underscores.
	AddPhone(name string) (Phone, error)
	// ESL says how to open an inbound event socket.
	ESL() (address, password string)
	// Kill crashes the switch: it sends no event, and its legs end as Lost.
	Kill()
	// Start runs a killed switch again, on the same ports, with a new Core-UUID.
	Start() error
}

// A Phone is an agent's phone. It rings for any number of calls at once.
type Phone interface {
	// Endpoint is the dial string that rings it.
	Endpoint() string
	// Incoming yields each leg as it starts to ring. With Backlog legs unread
	// the phone is busy. The channel is never closed.
	Incoming() <-chan Leg
	// Unplug makes calls to the phone fail with 480, as a registrar's would,
	// or plugs it in again. Calls in progress go on.
	Unplug(unplugged bool)
}

// Backlog is how many ringing legs a Phone keeps for its reader.
const Backlog = 64

// A Leg is one phone's end of one call. Legs are comparable.
type Leg interface {
	// Caller is who is calling, as this phone displays it.
	Caller() Party
	// Answer picks up a ringing leg.
	Answer() error
	// EarlyMedia sends 183 and audio without answering, as a mobile network does.
	EarlyMedia() error
	// Reject refuses a ringing leg with a SIP status.
	Reject(status int) error
	// Press sends one of 0-9, * and # on an answered leg.
	Press(digit byte) error
	// Transfer sends the far party of an answered leg to a number, blind.
	Transfer(number string) error
	// Join connects the far parties of two answered legs of one phone: an attended transfer.
	Join(other Leg) error
	// Hum has the leg send a tone in place of its voice. Voices that are mixed
	// cannot be recognised, and tones can.
	Hum(hz int)
	// Vanish ends the leg without a word to the switch, as when a BYE is lost.
	Vanish()
	// Hangup ends the leg in any state. A ringing one is declined with 603.
	Hangup()

	// Answered is closed once the leg is answered, and stays open if it never is.
	Answered() <-chan struct{}
	// Ended is closed once the leg is over.
	Ended() <-chan struct{}
	// Ending is zero until then.
	Ending() Ending
	// Hears is the audio of this moment. A real phone lags by some 100 ms.
	Hears() Audio
}

// A Party is a caller's identity. Both fields may hold any text.
type Party struct {
	Number, Name string
}

// A Side is who ended a leg.
type Side string

// The sides.
const (
	ByPhone  Side = "phone"
	BySwitch Side = "switch"
	// Lost means that the switch crashed under the leg. A phone would notice
	// from the silence, much later.
	Lost Side = "lost"
)

// An Ending says how a leg ended.
type Ending struct {
	By     Side
	Status int // the SIP status, if the leg was refused
}

// Audio is what a leg hears: silence, a sound, or another leg.
type Audio struct {
	Tones []int // the frequencies, in Hz, of a sound that the switch plays
	Leg   Leg   // the far party of a conversation
}

// toneTolerance covers the error in measuring a frequency from a few packets.
const toneTolerance = 20

// Silent reports whether there is nothing to hear.
func (a Audio) Silent() bool { return a.Leg == nil && !a.Sound() }

// Sound reports whether the switch is playing something.
func (a Audio) Sound() bool { return len(a.Tones) > 0 }

// Tone reports whether the sound includes a frequency. Keep the tones that a
// test must tell apart 60 Hz from each other.
func (a Audio) Tone(hz int) bool {
	return slices.ContainsFunc(a.Tones, func(heard int) bool { return max(heard-hz, hz-heard) <= toneTolerance })
}
