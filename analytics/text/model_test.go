package text

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// examplesOf puts each word in each frame, under its label.
func examplesOf(words map[string]string, frames ...string) (examples []Example) {
	for _, frame := range frames {
		for word, label := range words {
			examples = append(examples, Example{fmt.Sprintf(frame, word), label})
		}
	}
	slices.SortFunc(examples, func(a, b Example) int { return strings.Compare(a.Text, b.Text) })
	return examples
}

var (
	frames  = []string{"%s", "my %s", "it is %s", "%s again", "the %s today", "this one is %s"}
	gadgets = examplesOf(map[string]string{"battery": "power", "电池": "power", "screen": "display", "屏幕": "display", "weather": "Other"}, frames...)
)

func saved(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "model")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestATopicModelNamesOnlyWhatItKnows(t *testing.T) {
	m, score, err := Learn(t.Context(), Topics, gadgets)
	require.NoError(t, err)
	assert.Equal(t, []any{5, 1.0, 0.4}, []any{score.Examples, score.Accuracy, score.Baseline})
	a := New(Options{TopicModel: m, Topics: map[string][]string{"gifts": {"voucher"}}})
	for message, topic := range map[string]string{"Batteries": "power", "我的屏幕": "display", "a voucher": "gifts", "weather": "", "hello": "", "it is": "", "refund": "", "": ""} {
		assert.Equal(t, topic, a.Solve(message).Topic, message)
	}
}

func TestASentimentModelChoosesTheSideOnlyInItsOwnLanguage(t *testing.T) {
	m, _, err := Learn(t.Context(), Sentiment, examplesOf(map[string]string{"wicked": Positive, "soggy": Negative, "awful": Negative, "blue": Neutral}, frames...))
	require.NoError(t, err)
	a := New(Options{SentimentModel: m})
	assert.Positive(t, a.Solve("so wicked").Sentiment)
	assert.Zero(t, a.Solve("blue one").Sentiment)
	assert.InDelta(t, Angry/2, a.Solve("soggy").Sentiment, 0.29, "negative, but not angry")
	assert.LessOrEqual(t, a.Solve("awful").Sentiment, Angry)
	assert.Equal(t, New(Options{}).Solve("太差了").Sentiment, a.Solve("太差了").Sentiment)
}

func TestTheScoreComesFromTextsThatWereNotTrainedOn(t *testing.T) {
	// These labels can only be memorised, and each text is there twice.
	var examples []Example
	for i := range uint64(400) {
		e := Example{fmt.Sprintf("x%x", i*spread>>40), fmt.Sprint(hashOf(fmt.Sprint(i)) * spread >> 63)}
		examples = append(examples, e, Example{strings.ToUpper(e.Text), e.Label})
	}
	m, score, err := Learn(t.Context(), Topics, examples)
	require.NoError(t, err)
	assert.InDelta(t, 160, score.Examples, 4)
	assert.Less(t, score.Accuracy, 0.7)
	assert.Greater(t, Evaluate(m, examples).Accuracy, 0.95)
}

func TestTrainingRefusesOneLabelOrTooManyAndCanBeStopped(t *testing.T) {
	_, _, err := Learn(t.Context(), Topics, gadgets[:1])
	assert.ErrorContains(t, err, "at least two labels")
	many := make([]Example, MaxLabels+1)
	for i := range many {
		many[i] = Example{"a", fmt.Sprint(i)}
	}
	_, _, err = Learn(t.Context(), Topics, many)
	assert.ErrorContains(t, err, "at most 500")
	ctx, stop := context.WithCancel(t.Context())
	stop()
	_, _, err = Learn(ctx, Topics, gadgets)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAModelIsSavedWholeAndAlwaysAlike(t *testing.T) {
	var files []string
	for range 2 {
		m, _, err := Learn(t.Context(), Topics, gadgets)
		require.NoError(t, err)
		file, err := m.Encode()
		require.NoError(t, err)
		loaded, err := LoadModel(saved(t, string(file)), Topics)
		require.NoError(t, err)
		for _, e := range gadgets {
			want, _ := m.scores(featuresOf(e.sentence(), 0))
			got, _ := loaded.scores(featuresOf(e.sentence(), 0))
			require.Equal(t, want, got)
		}
		files = append(files, string(file))
	}
	assert.Equal(t, files[0], files[1])
}

// version1 has one feature of each family, all from version1Text. Every later release must score it alike.
const (
	version1     = `{"format":"holdfast-model","version":1,"kind":"topics","labels":["display","power"],"bias":[-1,-1],"unknown":1.5,"features":[[1854088960,2000,0,-100,1,1500],[3644903561,2000,0,-200,1,1500],[3010856042,2000,0,-300,1,1500],[2103813651,2000,0,-400,1,1500],[2403269092,2000,0,-500,1,1500],[66328701,2000,0,-600,1,1500],[2359677294,2000,0,-700,1,1500],[3980646247,2000,0,-800,1,1500]]}`
	version1Text = "Awful battery, 不充电"
)

func TestAModelOfVersion1KeepsItsMeaning(t *testing.T) {
	m, err := LoadModel(saved(t, version1), "")
	require.NoError(t, err)
	scores, _ := m.scores(featuresOf(Example{Text: version1Text}.sentence(), -0.7))
	assert.InDeltaSlice(t, []float32{-1.5888, 1.0988}, scores, 1e-4)
	assert.Equal(t, "power", New(Options{TopicModel: m}).Solve(version1Text).Topic)
}

func TestAModelThatCannotBeUsedSaysWhy(t *testing.T) {
	for _, c := range [][3]string{
		{`"version":1`, `"version":2,"unknown":{}`, "version 2"},
		{`"topics"`, `"sentiment"`, "not of topics"},
		{`]]}`, `]`, "not a whole model"},
		{"holdfast-model", "other", "not a whole model"},
		{"[-1,-1]", "[-1]", "damaged"},
		{"[[", "[[1],[", "damaged"},
		{"[[", "[[1,1000,2,5],[", "damaged"},
	} {
		_, err := LoadModel(saved(t, strings.Replace(version1, c[0], c[1], 1)), Topics)
		assert.ErrorContains(t, err, c[2])
	}
}
