package knowledge

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
	"holdfast/routing"
)

func publicData(t testing.TB, name string) *bytes.Reader {
	text, err := os.ReadFile(testserver.PublicData(t, "text/"+name))
	require.NoError(t, err)
	return bytes.NewReader(text)
}

// banking77 gives each intent's queries.
func banking77(t testing.TB) map[string][]string {
	lines, err := csv.NewReader(publicData(t, "banking77_train.csv")).ReadAll()
	require.NoError(t, err)
	intents := map[string][]string{}
	for _, line := range lines[1:] {
		intents[line[1]] = append(intents[line[1]], line[0])
	}
	return intents
}

// jddc gives the distinct customers' turns of six characters or more, for each intent that has 25.
func jddc(t testing.TB) map[string][]string {
	intents, seen := map[string][]string{}, map[string]bool{}
	for lines := json.NewDecoder(publicData(t, "jddc_dialogues.jsonl")); lines.More(); {
		var dialogue struct {
			Turns []struct{ Role, Text, Intent string }
		}
		require.NoError(t, lines.Decode(&dialogue))
		for _, turn := range dialogue.Turns {
			if turn.Role == "customer" && chinese(turn.Intent) && utf8.RuneCountInString(turn.Text) >= 6 && !seen[turn.Text] {
				intents[turn.Intent], seen[turn.Text] = append(intents[turn.Intent], turn.Text), true
			}
		}
	}
	maps.DeleteFunc(intents, func(_ string, turns []string) bool { return len(turns) < 25 })
	return intents
}

// A trial is one query, and where its article came. Rank is 0 if not in the first three, and -1 if it has none.
type trial struct {
	rank       int
	confidence float64
}

// try makes an article of three intents in four, from its name and its first few queries, and asks those after the twentieth.
func try(intents map[string][]string, questions int) (trials []trial) {
	var articles []Article
	names := slices.Sorted(maps.Keys(intents))
	for i, name := range names {
		if i%4 != 3 {
			articles = append(articles, Article{ID: name, Title: name, Questions: intents[name][:questions]})
		}
	}
	x := indexOf(articles...)
	for i, name := range names {
		for _, query := range intents[name][20:] {
			found := append(x.search(query, 3, false), hit{})
			rank := 1 + slices.IndexFunc(found, func(h hit) bool { return h.id == name })
			if i%4 == 3 {
				rank = -1
			}
			trials = append(trials, trial{rank, found[0].confidence})
		}
	}
	return trials
}

func share(trials []trial, among, counted func(trial) bool) float64 {
	var all, some float64
	for _, t := range trials {
		if among(t) {
			if all++; counted(t) {
				some++
			}
		}
	}
	return 100 * some / all
}

// With -v this prints the figures in docs/performance.md.
func TestSearchAndTheBotOnPublicData(t *testing.T) {
	answerable, first := func(t trial) bool { return t.rank >= 0 }, func(t trial) bool { return t.rank == 1 }
	for name, set := range map[string]struct {
		read func(testing.TB) map[string][]string
		// These floors are a little under what is published for 20 questions.
		first, right float64
	}{"banking77": {banking77, 74, 82}, "jddc": {jddc, 42, 61}} {
		t.Run(name, func(t *testing.T) {
			intents := set.read(t)
			for _, questions := range []int{0, 5, 20} {
				trials := try(intents, questions)
				t.Logf("%d intents, %d queries, %d questions each: first %.0f%%, in three %.0f%%", len(intents), len(trials), questions,
					share(trials, answerable, first), share(trials, answerable, func(t trial) bool { return t.rank > 0 }))
				for _, threshold := range []int{20, 30, 50} {
					sure := func(t trial) bool { return t.confidence*100 >= float64(threshold) }
					right := share(trials, func(t trial) bool { return answerable(t) && sure(t) }, first)
					t.Logf("  confidence %d: answered %.0f%%, of which right %.0f%%; unanswerable handed over %.0f%%", threshold,
						share(trials, answerable, sure), right, 100-share(trials, func(t trial) bool { return !answerable(t) }, sure))
					if questions == 20 && threshold == routing.DefaultConfidence {
						require.Greater(t, share(trials, answerable, first), set.first)
						require.Greater(t, right, set.right)
					}
				}
			}
		})
	}
}

// BenchmarkAFullKnowledgeBase has the most articles that a tenant may, each of 20 of banking77's queries.
func BenchmarkAFullKnowledgeBase(b *testing.B) {
	queries := slices.Concat(slices.Collect(maps.Values(banking77(b)))...)
	slices.Sort(queries)
	articles := make([]Article, Articles.Limit)
	for i := range articles {
		articles[i] = Article{ID: strconv.Itoa(i), Title: queries[i]}
		for j := range 20 {
			articles[i].Body += queries[(i*7+j*499)%len(queries)] + " "
		}
	}
	var x *index
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			x = indexOf(articles...)
		}
	})
	b.Run("edit", func(b *testing.B) {
		for b.Loop() {
			newIndex(x.documents)
		}
	})
	b.Run("search", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			x.search(queries[i*31%len(queries)], 5, false)
		}
	})
}
