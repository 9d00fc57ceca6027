package endpoint_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/assist"
	"holdfast/assist/endpoint"
	"holdfast/callout"
	"holdfast/internal/testmodel"
)

func ask(t *testing.T, address, key string) assist.Answer {
	e, err := endpoint.New(address, "small", key)
	require.NoError(t, err)
	place, err := new(callout.Client).Reserve("", "", callout.Limits{Timeout: time.Minute, Concurrency: 1, MaxReply: 1 << 20})
	require.NoError(t, err)
	return e.Complete(t.Context(), place, assist.Prompt{System: "Be brief.", User: "Hello.", MaxOutput: 7}, func(string) {})
}

func TestNothingIsTakenFromTheEnvironment(t *testing.T) {
	model, other := testmodel.Start(t), testmodel.Start(t)
	t.Setenv("OPENAI_BASE_URL", other.URL)
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient")
	for _, name := range []string{"API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"} {
		t.Setenv("OPENAI_"+name, "ambient")
	}
	for i, key := range []string{"", "given"} {
		require.Equal(t, "Noted.", ask(t, model.URL, key).Text)
		header := model.Seen().Calls[i].Header
		require.Equal(t, key, strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
		for name := range header {
			require.NotContains(t, header.Get(name), "ambient")
		}
	}
	require.Empty(t, other.Seen().Calls)
}

func TestOneCallIsOneRequest(t *testing.T) {
	model := testmodel.Start(t)
	model.Script(func(c *testmodel.Call) { c.Refuse(500, "{}", "Retry-After-Ms", "1") })
	require.Equal(t, assist.Retry, ask(t, model.URL, "").Remedy)
	require.Len(t, model.Seen().Calls, 1)
	require.JSONEq(t, `{"model": "small", "stream": true, "stream_options": {"include_usage": true}, "max_completion_tokens": 7,
		"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello."}]}`, model.Seen().Calls[0].Body)
}

func TestAURLWorksAsPeopleWriteIt(t *testing.T) {
	model := testmodel.Start(t)
	for _, address := range []string{model.URL + "/", model.URL + "/chat/completions", strings.TrimSuffix(model.URL, "/v1")} {
		require.Equal(t, "Noted.", ask(t, address, "").Text, address)
	}
	for _, address := range []string{"localhost:8081", "ftp://model.example", "http://u:secret@model.example", "http://model.example/v1?key=secret"} {
		_, err := endpoint.New(address, "small", "")
		require.ErrorContains(t, err, "must be a URL", address)
		require.NotContains(t, err.Error(), "secret")
	}
}
