package simswitch

import (
	"slices"

	"holdfast/internal/telephony"
)

// The variables with which an eavesdropper is heard: by the target's partner, and by the target.
const (
	whisperToPartner = "eavesdrop_whisper_aleg"
	whisperToTarget  = "eavesdrop_whisper_bleg"
)

// eavesdrop lasts for as long as its target does, wherever that goes.
func (ch *channel) eavesdrop(a *application) {
	if a.target = ch.core.channels[a.data]; a.target != nil {
		a.done, a.target.spies = false, append(a.target.spies, ch)
	}
}

func (ch *channel) eavesdroppers() []*channel {
	return slices.DeleteFunc(slices.Clone(ch.spies), func(spy *channel) bool {
		return spy.state != executing || spy.current() == nil || spy.current().target != ch
	})
}

func (ch *channel) whisperers(variable string) []*channel {
	return slices.DeleteFunc(ch.eavesdroppers(), func(spy *channel) bool { return !isTrue(spy.variables[variable]) })
}

// sources returns the sound that is played to the channel, and the legs whose voices reach it.
func (ch *channel) sources() (tones []int, voices []*channel) {
	switch a := ch.current(); {
	case ch.state == bridged:
		voices = append(ch.peer.whisperers(whisperToPartner), ch.peer)
	case a != nil && a.recording != nil:
		tones = slices.Clone(a.recording.tonesNow())
	case a != nil && a.target != nil:
		tones, voices = a.target.sources()
		return tones, append(slices.DeleteFunc(voices, func(v *channel) bool { return v == ch }), a.target)
	}
	return tones, append(voices, ch.whisperers(whisperToTarget)...)
}

// hears recognises a voice only when nothing is mixed with it, as a test's phone does.
func (ch *channel) hears() telephony.Audio {
	tones, voices := ch.sources()
	if len(tones) == 0 && len(voices) == 1 && voices[0].hum == 0 {
		return telephony.Audio{Leg: voices[0].leg}
	}
	for _, voice := range voices {
		if voice.hum != 0 {
			tones = append(tones, voice.hum)
		}
	}
	return telephony.Audio{Tones: tones}
}
