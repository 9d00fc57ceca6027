package demo

import (
	_ "embed"
	"slices"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"
)

//go:embed chats.yaml
var chatsText []byte

// A topic is a whole chat.
type topic struct {
	Queue string
	Share int
	// Sells is set if the customer then places an order, and Sour if they come angry.
	Sells, Sour bool
	Lines       []string
}

// A quarrel is an agent's curt line, and the customer's last.
type quarrel struct{ Curt, Retort string }

// A repertoire is all that is said in the demo's chats.
type repertoire struct {
	Everyday  []topic
	Incidents [][]topic
	Quarrels  []quarrel
}

func readRepertoire() (r repertoire, err error) {
	err = yaml.UnmarshalWithOptions(chatsText, &r, yaml.Strict())
	return r, err
}

// ways returns the ways of saying a topic's line.
func (t topic) ways(line int) []string { return strings.Split(t.Lines[line], " | ") }

func chinese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// usual picks an everyday topic, by their shares.
func (r repertoire) usual() topic {
	var hat []topic
	for _, t := range r.Everyday {
		hat = append(hat, slices.Repeat([]topic{t}, t.Share)...)
	}
	return pick(hat)
}

// sour picks a topic whose customer comes angry.
func (r repertoire) sour() topic {
	return pick(slices.DeleteFunc(slices.Clone(r.Everyday), func(t topic) bool { return !t.Sour }))
}

// openedBy returns the topic that begins with a text, or else one with no lines.
func (r repertoire) openedBy(text string) topic {
	for _, t := range slices.Concat(r.Everyday, slices.Concat(r.Incidents...)) {
		if slices.Contains(t.ways(0), text) {
			return t
		}
	}
	return topic{}
}

// curt picks a curt line in the language of a text.
func (r repertoire) curt(text string) string {
	return pick(slices.DeleteFunc(slices.Clone(r.Quarrels), func(q quarrel) bool { return chinese(q.Curt) != chinese(text) })).Curt
}

// retort returns the answer to a curt line, and nothing for any other.
func (r repertoire) retort(text string) string {
	for _, q := range r.Quarrels {
		if q.Curt == text {
			return q.Retort
		}
	}
	return ""
}
