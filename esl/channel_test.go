package esl

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/require"
)

// A call in progress crosses an upgrade with its state on the channel.
func TestAChannelStateOfFormat1OpensWhole(t *testing.T) {
	const stored = `{"v":1,"entry":"5001","key":"100:u","visit":2,"caller":"100","caller_name":"n","dialled":"5001","switch":"s","channel":"u",` +
		`"arrived_at":"2026-01-02T03:04:05Z","queue":"q","joined_at":"2026-01-02T03:04:06Z","owner":{"node":"n","token":"t","claim":3},` +
		`"round":4,"legs":[{"offer":{"id":"b","round":4,"agent":"a","endpoint":"user/1","at":"2026-01-02T03:04:07Z",` +
		`"ring_timeout":20000000000,"retry_delay":2000000000}}]}`
	value := base64.RawURLEncoding.EncodeToString([]byte(stored))
	state, err := parseState(value)
	require.NoError(t, err)
	require.Equal(t, varState+"="+value, state.assignment())

	_, err = parseState(base64.RawURLEncoding.EncodeToString([]byte(`{"v":2}`)))
	require.ErrorContains(t, err, "format 2")
}
