//go:build real

package journey

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/simswitch"
	"holdfast/internal/telephony"
	"holdfast/internal/testbrowser"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

const (
	shopZone  = "Asia/Shanghai"
	shopSetup = `
site:
  time_zone: ` + shopZone + `
  pause_reasons: [lunch, training]
  service_level: {definition: with-abandons, target: 10m}
  callback: {allow: '1202555\d+', dial: %q}
queues:
  - {name: refunds, skills: {refunds: 1}, wrap_up: 5m, ring_timeout: 5m, wrap_up_codes: [refunded, declined], record: "/recordings/{leg}.wav", retry_delay: 100ms}
  - {name: orders, skills: {orders: 1}, ring_timeout: 5m, retry_delay: 100ms}
numbers:
  - {number: 5000, queue: refunds}
  - {number: 5001, queue: orders}
`
	refundsNumber, ordersNumber = "5000", "5001"
)

// A shop has one agent for refunds, which records and has a wrap-up, and one for orders. Both start offline.
type shop struct {
	*centre
	refunder, orderer agent
	recordings        string
}

func newShop(t *testing.T, flags ...string) *shop {
	s := &shop{recordings: t.TempDir()}
	s.centre = newCentre(t, fmt.Sprintf(shopSetup, simswitch.Endpoint("{number}")), append(flags, "--recordings", "/recordings="+s.recordings)...)
	s.refunder, s.orderer = s.hire("agent-1001", routing.Skills{"refunds": 1}), s.hire("agent-1002", routing.Skills{"orders": 1})
	return s
}

func customer(n int) telephony.Party { return telephony.Party{Number: fmt.Sprint(12025550100 + n)} }

// desk signs an agent in.
func (s *shop) desk(a agent, language testbrowser.Language) *testbrowser.Browser {
	s.Helper()
	b := s.signIn(user{Name: a.id, Role: "agent", Agent: a.id}, language)
	b.Tolerate(`status of 403 .*/v1/history/contacts\?`) // A short ring can end before the desk has asked.
	return b
}

// live returns a contact once it meets a condition.
func (s *shop) live(key string, met func(api.Contact) bool) (found api.Contact) {
	s.Helper()
	s.hub.Await("the contact changes", func() (err error) {
		if found, err = s.hub.API.Contact(s.Context(), key); err == nil && !met(found) {
			err = fmt.Errorf("it is %+v", found)
		}
		return err
	})
	return found
}

// recorded waits until history has the end of a contact.
func (s *shop) recorded(key string) {
	s.Helper()
	s.hub.Await("history has "+key, func() error {
		var past struct {
			Items []struct{ Key, Outcome string }
		}
		s.request("GET", "/v1/history/contacts", nil, &past)
		for _, ct := range past.Items {
			if ct.Key == key && ct.Outcome != "" {
				return nil
			}
		}
		return fmt.Errorf("it has %+v", past.Items)
	})
}

// abandon has a customer hang up in a queue that nobody is serving.
func (s *shop) abandon(from telephony.Party, number string) {
	s.Helper()
	leg, ct := s.dial(from, number)
	leg.Hangup()
	s.recorded(ct.Key)
}

// order is a whole call to orders, whose agent must be ready.
func (s *shop) order(from telephony.Party) {
	s.Helper()
	leg, ct := s.dial(from, ordersNumber)
	s.takes(s.orderer, leg)
	s.live(ct.Key, func(ct api.Contact) bool { return ct.State == routing.Talking })
	leg.Hangup()
	s.recorded(ct.Key)
}

// refund is a whole call to refunds, whose agent must be ready and rejects the first ring. It returns the recording's file.
func (s *shop) refund(from telephony.Party) string {
	s.Helper()
	leg, ct := s.dial(from, refundsNumber)
	require.NoError(s, testswitch.Rings(s, s.refunder).Reject(486))
	s.takes(s.refunder, leg)
	ct = s.live(ct.Key, func(ct api.Contact) bool { return ct.Recording != "" })
	file := filepath.Join(s.recordings, filepath.Base(ct.Recording))
	require.NoError(s, os.WriteFile(file, silence(), 0o600)) // The simulated switch writes no files.
	leg.Hangup()
	s.agentIs(s.refunder, routing.Ready, routing.WrappingUp)
	_, err := s.hub.API.Code(s.Context(), s.refunder.id, "refunded")
	require.NoError(s, err)
	_, err = s.hub.API.SetWrapUp(s.Context(), s.refunder.id, 0)
	require.NoError(s, err)
	s.hub.Await("history has the wrap-up", func() error {
		s.recorded(ct.Key)
		var past struct{ Timeline []struct{ Type string } }
		s.request("GET", "/v1/history/contacts/"+ct.Key, nil, &past)
		return expect(slices.Contains(past.Timeline, struct{ Type string }{"wrapped_up"}), past)
	})
	return file
}

// silence is a WAV file of 30 s, in 16 bits at 8 kHz as the switch records.
func silence() []byte {
	const size = 30 * 16000
	var file bytes.Buffer
	for _, field := range []any{
		[]byte("RIFF"), uint32(36 + size), []byte("WAVEfmt "), uint32(16), []uint16{1, 1}, []uint32{8000, 16000}, []uint16{2, 16},
		[]byte("data"), uint32(size), make([]byte, size),
	} {
		_ = binary.Write(&file, binary.LittleEndian, field) // A buffer takes it all.
	}
	return file.Bytes()
}
