package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWrongCommandLineSaysWhatIsWanted(t *testing.T) {
	for line, want := range map[string]string{
		"check":                       "usage: holdfast check FILE [flags]",
		"apply a.yaml b.yaml":         "usage: holdfast apply FILE [flags]",
		"analyze":                     "usage: holdfast analyze FILE [flags]",
		"import agents":               "usage: holdfast import agents FILE [flags]",
		"import callcenter":           "usage: holdfast import callcenter FILE... [flags]",
		"train topics":                "usage: holdfast train topics FILE --text COLUMN --label COLUMN --out MODEL [flags]",
		"evaluate default":            "usage: holdfast evaluate MODEL FILE --text COLUMN --label COLUMN [flags]",
		"import roster.csv":           `unknown command "roster.csv": import is followed by agents or callcenter`,
		"train texts.csv":             `unknown command "texts.csv": train is followed by sentiment or topics`,
		"serve site.yaml":             "serve takes only flags; put --config before the file",
		"export site.yaml":            "export takes only flags; separate several values with commas",
		"serve esl://:secret@host:80": "serve takes only flags; separate several values with commas",
		"dialplan":                    `required flag(s) "nodes", "numbers" not set`,
	} {
		_, err := runConfigCommand(t, rootCommand(), strings.Fields(line)...)
		require.EqualError(t, err, want, line)
	}
}

// Compose gives them so.
func TestDialplanTakesItsRequiredFlagsFromTheEnvironment(t *testing.T) {
	t.Setenv("HOLDFAST_NODES", "127.0.0.1:8084")
	t.Setenv("HOLDFAST_NUMBERS", "^5000$")
	out, err := runConfigCommand(t, rootCommand(), "dialplan")
	require.NoError(t, err)
	require.Contains(t, out, "127.0.0.1:8084")
}
