package text_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/text"
	"holdfast/internal/labelled"
	"holdfast/internal/testserver"
)

func public(t testing.TB, kind text.Kind, name, textColumn, labelColumn string) []text.Example {
	set, err := labelled.Read(testserver.PublicData(t, "text/"+name), labelled.Options{Kind: kind, Text: textColumn, Label: labelColumn})
	require.NoError(t, err)
	return set.Examples
}

func reviews(t testing.TB) []text.Example {
	return public(t, text.Sentiment, "waimai_reviews.csv", "review", "label")
}

func TestModelsGetNineInTenOfUnseenPublicData(t *testing.T) {
	for kind, examples := range map[text.Kind][]text.Example{text.Sentiment: reviews(t), text.Topics: public(t, text.Topics, "banking77_train.csv", "text", "category")} {
		training, heldOut := text.Split(examples)
		m, err := text.Train(t.Context(), kind, training)
		require.NoError(t, err)
		require.GreaterOrEqual(t, text.Evaluate(m, heldOut).Accuracy, 0.9, kind)
	}
}

func TestTheDefaultsBeatGuessingOnPublicData(t *testing.T) {
	for _, examples := range [][]text.Example{reviews(t), public(t, text.Sentiment, "airline_tweets.csv", "text", "airline_sentiment")} {
		score := text.Evaluate(nil, examples)
		require.Greater(t, score.DecidedAccuracy, score.Baseline)
	}
}

// BenchmarkSolve goes through real reviews, so that a model's weights are not all in the processor's cache.
func BenchmarkSolve(b *testing.B) {
	examples := reviews(b)
	sentiment, _, err := text.Learn(b.Context(), text.Sentiment, examples)
	require.NoError(b, err)
	made := make([]text.Example, len(examples))
	for i, e := range examples {
		made[i] = text.Example{Text: e.Text, Label: e.Label + string(rune('a'+len(e.Text)%5))}
	}
	topics, _, err := text.Learn(b.Context(), text.Topics, made)
	require.NoError(b, err)
	for _, c := range []struct {
		name string
		text.Options
	}{{"defaults", text.Options{}}, {"one model", text.Options{SentimentModel: sentiment}}, {"two models", text.Options{SentimentModel: sentiment, TopicModel: topics}}} {
		b.Run(c.name, func(b *testing.B) {
			a := text.New(c.Options)
			for i := 0; b.Loop(); i++ {
				a.Solve(examples[i%len(examples)].Text)
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "messages/s")
		})
	}
}
