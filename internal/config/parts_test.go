package config

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"holdfast/routing"
)

func TestWhatAPartGivesItTakesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawFile(t).Config
		want.Agents = nil
		names := map[string][]string{"site": {""}}
		for _, q := range want.Queues {
			names["queues"] = append(names["queues"], q.Name)
		}
		for _, n := range want.Numbers {
			names["numbers"] = append(names["numbers"], n.Number)
		}
		for _, h := range want.Hours {
			names["hours"] = append(names["hours"], h.Name)
		}
		for _, c := range want.Classes {
			names["classes"] = append(names["classes"], c.Name)
		}
		var got routing.Config
		for _, part := range Parts() {
			for _, name := range names[part.Section] {
				text, err := part.Get(&want, name)
				require.NoError(t, err)
				var laidOut bytes.Buffer
				if indent := rapid.SampledFrom([]string{"", "\t", "  "}).Draw(t, "indent"); indent == "" {
					require.NoError(t, json.Compact(&laidOut, text))
				} else {
					require.NoError(t, json.Indent(&laidOut, text, "", indent))
				}
				edit, err := part.Put(name, laidOut.Bytes())
				require.NoError(t, err, "%s", &laidOut)
				require.NoError(t, edit(&got))
			}
		}
		require.Equal(t, want, got)
	})
}

func TestAPartTakesEveryJSONEscape(t *testing.T) {
	var c routing.Config
	edit, err := Parts()[0].Put("q", []byte(`{"music":"\/a\u00e9\ud83c\udfb5.wav","skills":null}`))
	require.NoError(t, err)
	require.NoError(t, edit(&c))
	require.Equal(t, "/aé🎵.wav", c.Queues[0].Music)
}
