package testswitch

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testswitch/eslpeer"
)

// Patience bounds every wait in this package. Only a failing test spends it.
const Patience = 10 * time.Second

// Ask runs one of a switch's API commands.
func Ask(t testing.TB, sw telephony.Switch, command string) string {
	t.Helper()
	conn, err := eslpeer.Login(sw.ESL())
	require.NoError(t, err)
	defer conn.Close()
	reply, err := conn.Command("api " + command)
	require.NoError(t, err)
	return reply.Body
}

// Rings waits for the phone's next incoming leg.
func Rings(t testing.TB, phone telephony.Phone) telephony.Leg {
	t.Helper()
	return await(t, phone.Incoming(), phone.Endpoint()+" did not ring")
}

// Answered waits until the leg is answered.
func Answered(t testing.TB, leg telephony.Leg) {
	t.Helper()
	await(t, leg.Answered(), "the leg was not answered")
}

// Ends waits until the leg is over.
func Ends(t testing.TB, leg telephony.Leg) telephony.Ending {
	t.Helper()
	await(t, leg.Ended(), "the leg did not end")
	return leg.Ending()
}

// Hears waits until what the leg hears satisfies want, such as telephony.Audio.Sound.
func Hears(t testing.TB, leg telephony.Leg, want func(telephony.Audio) bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for heard := leg.Hears(); !want(heard); heard = leg.Hears() {
		if time.Now().After(deadline) {
			t.Fatalf("the leg hears tones %v, a voice: %t; its ending: %+v", heard.Tones, heard.Leg != nil, leg.Ending())
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// HearsTone waits until the leg hears a frequency.
func HearsTone(t testing.TB, leg telephony.Leg, hz int) {
	t.Helper()
	Hears(t, leg, func(heard telephony.Audio) bool { return heard.Tone(hz) })
}

// Talking waits until two legs hear each other.
func Talking(t testing.TB, a, b telephony.Leg) {
	t.Helper()
	Hears(t, a, func(heard telephony.Audio) bool { return heard.Leg == b })
	Hears(t, b, func(heard telephony.Audio) bool { return heard.Leg == a })
}

func await[T any](t testing.TB, from <-chan T, failure string) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(Patience):
		t.Fatal(failure)
	}
	return value
}
