package labelled_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/analytics/text"
	"holdfast/internal/labelled"
)

func read(t *testing.T, content string, o labelled.Options) (*labelled.Set, error) {
	path := filepath.Join(t.TempDir(), "examples.csv")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	o.Text, o.Label = "text", "label"
	return labelled.Read(path, o)
}

func TestATableIsTheSameHoweverItIsSaved(t *testing.T) {
	want := []text.Example{{Text: "a, b", Label: "late_parcel"}, {Text: "c", Label: "late_parcel"}, {Text: "d", Label: "late_parcel"}, {Text: "e", Label: "none"}}
	for _, content := range []string{
		"text,label\n\"a, b\",late_parcel\nc,late_parcel\nd,late_parcel\ne,none\n",
		"\ufeffOur tickets\r\n\r\nID;LABEL; Text \r\n1;late_parcel;a, b\r\n;;\r\n2;Late Parcel;c\r\nID;LABEL; Text \r\n3;late_parcel;d\r\n4;none;e\r\n5;n/a;f\r\n6;x;\r\nTotal;6;6\r\n",
	} {
		set, err := read(t, content, labelled.Options{Kind: text.Topics})
		require.NoError(t, err)
		assert.Equal(t, want, set.Examples)
	}
}

func TestTopicsAreSpeltAsTheModelHasThem(t *testing.T) {
	set, err := read(t, "text,label\na,REFUND\nb,gifts\nc,\n", labelled.Options{Kind: text.Topics, Model: &text.Model{Labels: []string{"Refund", "delivery"}}})
	require.NoError(t, err)
	assert.Equal(t, []text.Example{{Text: "a", Label: "Refund"}, {Text: "b", Label: "gifts"}}, set.Examples)
	assert.Equal(t, []string{"rows with no text or no label are not read: 1 in all, from [4]", `the model lacks 1 of these labels, whose rows count as wrong: ["gifts"]`}, set.Notes)
}

func TestSentimentLabelsAreReadOnlyWhereTheirMeaningShows(t *testing.T) {
	stars := &text.Model{Readings: map[string]string{"1": text.Negative, "2": text.Negative, "3": text.Neutral, "5": text.Positive}}
	for _, c := range []struct {
		labels, want string
		labelled.Options
	}{
		{labels: "0|1|1.0|0.000E+00", want: "-++-"},
		{labels: "−1|0|+1", want: "-0+"},
		{labels: "1|2|3|4|5", want: "--0++"},
		{labels: "NEG|Neutral|very positive", want: "-0+"},
		{labels: "差评|中评|好评|不满意", want: "-0+-"},
		{labels: "1 star|★★★☆☆|4星", want: "-0+"},
		{labels: "1|2"}, {labels: "0|1|2"}, {labels: "0|2|4"}, {labels: "1|2|3|4"}, {labels: "1|5|10"}, {labels: "1|1"}, {labels: "TRUE|FALSE"}, {labels: "positive|negative|postive"},
		{"0|1|2", "+0-", labelled.Options{Given: map[string][]string{text.Positive: {"0"}, text.Neutral: {"1"}, text.Negative: {"2"}}}},
		{"0|1", "", labelled.Options{Given: map[string][]string{text.Negative: {"1"}}}},
		{"1|2|3", "--0", labelled.Options{Model: stars}},
		{"0|1", "-+", labelled.Options{Model: stars}},
	} {
		c.Kind = text.Sentiment
		set, err := read(t, "text,label\nx,"+strings.ReplaceAll(c.labels, "|", "\nx,"), c.Options)
		if c.want == "" {
			assert.ErrorContains(t, err, "nothing shows which sentiment", c.labels)
			continue
		}
		require.NoError(t, err, c.labels)
		got := ""
		for _, e := range set.Examples {
			got += map[string]string{text.Negative: "-", text.Neutral: "0", text.Positive: "+"}[e.Label]
		}
		assert.Equal(t, c.want, got, c.labels)
	}
}

func TestABadFileSaysWhy(t *testing.T) {
	for content, cause := range map[string]string{
		"review,stars\na,1\n":     `it starts with ["review" "stars"]`,
		"":                        "no row names both",
		"text,label\n":            "no row below row 1",
		"text,label,text\na,b,c":  "more than one column",
		"text,label\na, b,c\n":    `row 2: "c" is in a column with no heading`,
		"text,label\ncaf\xe9,a\n": "row 2 is not readable text",
		"text,label\na,\"b\nc\"":  "cannot name a topic",
	} {
		_, err := read(t, content, labelled.Options{Kind: text.Topics})
		assert.ErrorContains(t, err, cause)
	}
}
