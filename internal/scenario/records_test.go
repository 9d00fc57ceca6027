//go:build real

package scenario

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testswitch"
	"holdfast/internal/testswitch/eslpeer"
	"holdfast/routing"
)

func TestCallRecordsHaveTheVariablesOfModCallcenter(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		if strings.HasSuffix(c.Name(), "/simulated") {
			c.Skip("the simulated switch runs no dialplan after a hang-up")
		}
		records, err := eslpeer.Login(c.sw.ESL())
		require.NoError(c, err)
		defer records.Close()
		_, err = records.Command("event plain CHANNEL_HANGUP_COMPLETE")
		require.NoError(c, err)
		began := time.Now().Add(-time.Second).Unix()
		// has checks the record of a leg, in which "now" stands for a time during this test.
		has := func(number, side string, want map[string]string) {
			c.Helper()
			record, err := records.Await("Caller-Orig-Caller-ID-Number", number, "variable_cc_side", side)
			require.NoError(c, err)
			got := map[string]string{}
			for _, name := range []string{
				"queue", "agent", "cause", "cancel_reason", "queue_joined_epoch", "queue_answered_epoch", "queue_terminated_epoch", "queue_canceled_epoch",
			} {
				if value := record.Get("variable_cc_" + name); value != "" {
					if at, _ := strconv.ParseInt(value, 10, 64); at >= began && at <= time.Now().Unix() {
						value = "now"
					}
					got[name] = value
				}
			}
			require.Equal(c, want, got)
		}

		quitter := c.hold("5000")
		quitter.Hangup()
		has(quitter.number, "member", map[string]string{
			"queue": "refunds", "cause": "cancel", "cancel_reason": "BREAK_OUT", "queue_joined_epoch": "now", "queue_canceled_epoch": "now",
		})
		has(c.dial("5004").number, "member", map[string]string{
			"queue": "impatient", "cause": "cancel", "cancel_reason": "TIMEOUT", "queue_joined_epoch": "now", "queue_canceled_epoch": "now",
		})
		a := c.staff("a")
		for _, callerFirst := range []bool{true, false} {
			from := c.dial("5000")
			talk := c.takes(a, from)
			if c.contactIs(from, routing.Talking); callerFirst {
				from.Hangup()
				testswitch.Ends(c, talk)
			}
			talk.Hangup()
			has(from.number, "agent", map[string]string{"queue": "refunds", "agent": "a"})
			has(from.number, "member", map[string]string{
				"queue": "refunds", "agent": "a", "cause": "answered", "queue_joined_epoch": "now", "queue_answered_epoch": "now", "queue_terminated_epoch": "now",
			})
		}
	})
}
