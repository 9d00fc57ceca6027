package esl

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestOnlyWhatIsClearlyTheAgentsCountsAgainstThem(t *testing.T) {
	const (
		phone, trunk = "user/1001", "[leg_timeout=9]sofia/gateway/carrier/5550100"
		silent       = "Caller-Channel-Progress-Time: 0\nCaller-Channel-Progress-Media-Time: 0\n"
		rang         = "Caller-Channel-Progress-Time: 1798699376455551\nCaller-Channel-Progress-Media-Time: 0\n"
	)
	for _, test := range []struct {
		endpoint, cause, hangUp string
		want                    routing.Ring
	}{
		{phone, "NO_ANSWER", silent, routing.NoAnswer},
		{trunk, "NO_ANSWER", rang, routing.NoAnswer},
		{trunk, "NO_ANSWER", silent, routing.Fault},
		{trunk, "USER_BUSY", "", routing.Busy},
		{phone, "CALL_REJECTED", "variable_sip_term_status: 403\n", routing.Rejected},
		{trunk, "CALL_REJECTED", "variable_sip_term_status: 603\n", routing.Rejected},
		{trunk, "CALL_REJECTED", "variable_sip_term_status: 403\n", routing.Fault},
		{phone, "USER_NOT_REGISTERED", "", routing.Unreachable},
		{phone, "RECOVERY_ON_TIMER_EXPIRE", "", routing.Unreachable},
		{trunk, "RECOVERY_ON_TIMER_EXPIRE", "", routing.Fault},
		{phone, "NORMAL_TEMPORARY_FAILURE", "variable_sip_term_status: 503\n", routing.Unreachable},
		{phone, "NORMAL_TEMPORARY_FAILURE", "variable_sip_term_status: 503\nvariable_sip_reply_host: 127.0.0.1\n", routing.Fault},
		{trunk, "NORMAL_TEMPORARY_FAILURE", "variable_sip_term_status: 503\n", routing.Fault},
		{trunk, "GATEWAY_DOWN", "", routing.Fault},
		{phone, "DESTINATION_OUT_OF_ORDER", "", routing.Fault},
		{phone, "A_CAUSE_NOT_YET_INVENTED", "", routing.Fault},
	} {
		l := leg{offer: &routing.Offer{ID: "b", Endpoint: test.endpoint}, id: "b"}
		l.note(parseEvent("Event-Name: CHANNEL_HANGUP\nUnique-ID: b\n" + test.hangUp))
		require.False(t, l.over, "only the job's result ends a ring")
		l.note(parseEvent("Event-Name: BACKGROUND_JOB\nJob-UUID: b\n\n-ERR " + test.cause + "\n"))
		require.True(t, l.over)
		require.Equal(t, test.want, l.miss(), "%+v", test)
	}
}

func TestAFencedOwnersJobDoesNotEndTheNewOwnersRing(t *testing.T) {
	l := leg{offer: &routing.Offer{ID: "b"}, id: "b"}
	l.note(parseEvent("Event-Name: BACKGROUND_JOB\nJob-UUID: b\n\n{origination_uuid=b}user/1001 &park()"))
	require.False(t, l.over)
}

func TestParkingAnswersARingButNotAnOffHookLine(t *testing.T) {
	for standby, answered := range map[string]bool{"": true, "b": false} {
		l := leg{offer: &routing.Offer{ID: "b", Standby: standby}, id: "b"}
		l.note(parseEvent("Event-Name: CHANNEL_PARK\nUnique-ID: b\n"))
		require.Equal(t, answered, l.answered)
	}
}
