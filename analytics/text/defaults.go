package text

import (
	_ "embed"
	"strings"
	"sync"
)

// Each file has lines of the form "heading: phrase, phrase", and comments that start with #.
var (
	//go:embed words/topics.txt
	topicWords string
	//go:embed words/phrases.txt
	phraseWords string
	//go:embed words/sentiment.txt
	sentimentWords string
)

type builtIn struct {
	topics, courtesy, forbidden *phrases[string]
	lexicon                     *phrases[sense]
	stop                        map[string]bool
}

var defaults = sync.OnceValue(func() *builtIn {
	lists, lexicon, stop := headed(phraseWords), map[string]sense{}, map[string]bool{}
	for heading, list := range headed(sentimentWords) {
		for _, phrase := range list {
			for form := range formsOf(phrase) {
				lexicon[form] = senses[heading]
			}
		}
	}
	for _, word := range lists["stop"] {
		stop[plain(word)] = true
	}
	return &builtIn{topicsOf(headed(topicWords)), listOf(lists["courtesy"]), listOf(lists["forbidden"]), compile(lexicon), stop}
})

func headed(file string) map[string][]string {
	lists := map[string][]string{}
	for line := range strings.Lines(file) {
		if heading, list, found := strings.Cut(strings.TrimSpace(line), ": "); found && line[0] != '#' {
			lists[heading] = append(lists[heading], strings.Split(list, ", ")...)
		}
	}
	return lists
}

// formsOf spells out a phrase of the lexicon.
func formsOf(phrase string) map[string]bool {
	stem, starred := strings.CutSuffix(phrase, "*")
	forms := map[string]bool{plain(stem): true}
	if starred {
		return inflected(forms)
	}
	return forms
}
