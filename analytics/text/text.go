// Package text finds what a message in Chinese or English is about, how it feels, and which phrases it holds.
//
// A message is brought to one spelling (plain.go) and cut into words (segment.go). Lists of phrases are then
// looked for among the words (phrases.go), unless a model that the site has trained knows better (model.go).
package text

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// Angry is the sentiment at or below which a customer is taken to be angry.
	Angry = -0.6

	maxTerms = 16
	// maxTermSize is in bytes, and from serialDigits on a word is someone's reference rather than a subject.
	maxTermSize, serialDigits = 48, 5
)

// Options are a site's own words. Topics, Courtesy and Forbidden replace the defaults, unless they are empty.
type Options struct {
	// Dictionary holds names that are not to be cut up.
	Dictionary []string
	// Topics gives each topic's keywords.
	Topics              map[string][]string
	Courtesy, Forbidden []string
	// TopicModel comes before Topics, and sets the default topics aside.
	TopicModel, SentimentModel *Model
}

// A Result is what one message holds.
type Result struct {
	// Topic is empty if there is none.
	Topic string
	// Sentiment runs from -1 to 1.
	Sentiment float64
	// Courtesy and Forbidden are spelt as in their lists.
	Courtesy, Forbidden []string
	// Terms are the words that could name a subject.
	Terms []string
}

// An Analyzer is safe for concurrent use.
type Analyzer struct {
	dictionary, topics, courtesy, forbidden *phrases[string]
	topicModel, sentimentModel              *Model
}

// New compiles a site's lists, so call it only when they change.
func New(o Options) *Analyzer {
	a := &Analyzer{
		dictionary: listOf(o.Dictionary), topics: topicsOf(o.Topics), courtesy: listOf(o.Courtesy), forbidden: listOf(o.Forbidden),
		topicModel: o.TopicModel, sentimentModel: o.SentimentModel,
	}
	if len(o.Topics) == 0 && o.TopicModel == nil {
		a.topics = defaults().topics
	}
	if len(o.Courtesy) == 0 {
		a.courtesy = defaults().courtesy
	}
	if len(o.Forbidden) == 0 {
		a.forbidden = defaults().forbidden
	}
	return a
}

// Solve takes a message that is already masked.
func (a *Analyzer) Solve(message string) Result {
	s := segment(plain(message), a.dictionary)
	result := Result{Sentiment: feeling(s), Courtesy: distinct(a.courtesy.find(s)), Forbidden: distinct(meant(s, a.forbidden.find(s))), Terms: terms(s)}
	var features []feature
	if a.topicModel != nil || a.sentimentModel != nil {
		features = featuresOf(s, result.Sentiment)
	}
	if a.sentimentModel != nil {
		result.Sentiment = a.sentimentModel.sentiment(features, result.Sentiment)
	}
	// A model has a best guess even for "hello".
	if a.topicModel != nil && len(result.Terms) > 0 {
		result.Topic = a.topicModel.topic(features)
	}
	if result.Topic == "" {
		result.Topic = commonest(a.topics.find(s))
	}
	return result
}

// denials are what makes a forbidden phrase harmless, as in "never send me your password".
var denials = []string{" never ", " dont ", " not ", " not a ", " not an ", "不要", "请勿", "切勿", "不能", "不是"}

func meant(s *sentence, found []match[string]) []match[string] {
	return slices.DeleteFunc(found, func(m match[string]) bool {
		// Two words are enough, and the space marks where the first starts.
		near := s.text[s.words[max(0, m.first-1)].from:m.from]
		far := s.text[s.words[max(0, m.first-2)].from:m.from]
		return slices.ContainsFunc(denials, func(d string) bool { return d == " "+near || strings.HasSuffix(" "+far, d) })
	})
}

func distinct(found []match[string]) (names []string) {
	for _, m := range found {
		if !slices.Contains(names, m.value) {
			names = append(names, m.value)
		}
	}
	return names
}

// commonest gives a tie to the topic that got there first.
func commonest(found []match[string]) (topic string) {
	counts := map[string]int{}
	for _, m := range found {
		if counts[m.value]++; counts[m.value] > counts[topic] {
			topic = m.value
		}
	}
	return topic
}

func terms(s *sentence) (found []string) {
	for _, w := range s.words {
		term := s.text[w.from:w.to]
		if (w.kind == name || isTerm(term)) && !slices.Contains(found, term) {
			if found = append(found, term); len(found) == maxTerms {
				break
			}
		}
	}
	return found
}

func isTerm(word string) bool {
	if _, first := utf8.DecodeRuneInString(word); first == len(word) || len(word) > maxTermSize {
		return false
	}
	digits := 0
	for i := range len(word) {
		if strings.IndexByte("0123456789", word[i]) >= 0 {
			digits++
		}
	}
	return digits < min(len(word), serialDigits) && !defaults().stop[word]
}
