package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/analytics/text"
)

const labelledReviews = "../../internal/labelled/testdata/reviews.csv"

func runTextCommand(t *testing.T, args ...string) (out, notes string, err error) {
	var stdout, stderr bytes.Buffer
	cmd := rootCommand()
	cmd.SetOut(&stdout)
	cmd.SetErr(&stderr)
	cmd.SetArgs(args)
	err = cmd.ExecuteContext(t.Context())
	return stdout.String(), stderr.String(), err
}

func TestATrainedModelIsEvaluatedAndUsedByAnalyze(t *testing.T) {
	dir := t.TempDir()
	model, site, chat, report := filepath.Join(dir, "mood.model"), filepath.Join(dir, "site.yaml"), filepath.Join(dir, "chat.txt"), filepath.Join(dir, "report.html")
	// The labels are turned about, so that the defaults would disagree.
	out, notes, err := runTextCommand(t, "train", "sentiment", labelledReviews, "--text", "text", "--label", "label", "--out", model, "--negative", "1", "--positive", "0")
	require.NoError(t, err)
	assert.Contains(t, out, "on 2 examples held out of training")
	assert.Contains(t, notes, "reading 0 as positive, 1 as negative")

	for _, scored := range []string{model, "default"} {
		out, _, err = runTextCommand(t, "evaluate", scored, labelledReviews, "--json")
		require.NoError(t, err)
		var score text.Score
		require.NoError(t, json.Unmarshal([]byte(out), &score))
		assert.Equal(t, []any{12, 1.0, 0.5}, []any{score.Examples, score.Accuracy, score.Baseline})
	}

	require.NoError(t, os.WriteFile(site, []byte("queues: [{name: q}]\nanalytics: {sentiment_model: mood.model}"), 0o600))
	require.NoError(t, os.WriteFile(chat, []byte("customer: lovely"), 0o600))
	out, notes, err = runTextCommand(t, "analyze", chat, "--config", site, "--models", dir, "--out", report, "--json")
	require.NoError(t, err)
	var f struct{ Values map[string]float64 }
	require.NoError(t, json.Unmarshal([]byte(out), &f))
	assert.Negative(t, f.Values["sentiment"])
	assert.Contains(t, notes, "100%")
	assert.FileExists(t, report)
}

func TestACommandThatFailsWritesNothing(t *testing.T) {
	dir := t.TempDir()
	few := filepath.Join(dir, "few.csv")
	const content = "text,label\na,x\nb,y\n"
	require.NoError(t, os.WriteFile(few, []byte(content), 0o600))
	for line, cause := range map[string]string{
		"train topics FEW":                    "give --out",
		"train topics FEW --out FEW":          "would overwrite",
		"analyze FEW --out FEW":               "would overwrite",
		"train topics FEW --out FEW.d/model":  "no such file",
		"train topics FEW --out FEW.model":    "too few examples",
		"train sentiment FEW --out FEW.model": "nothing shows which sentiment",
		"train moods FEW":                     "unknown command",
		"evaluate FEW FEW":                    "is not a whole model",
	} {
		args := strings.Fields(line)
		for i := range args {
			args[i] = strings.Replace(args[i], "FEW", few, 1)
		}
		_, _, err := runTextCommand(t, args...)
		assert.ErrorContains(t, err, cause, line)
	}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, files, 1)
	kept, err := os.ReadFile(few)
	require.NoError(t, err)
	assert.Equal(t, content, string(kept))
}
