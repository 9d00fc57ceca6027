package text

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/coregx/ahocorasick"
)

// phrases finds any of a list in one pass, however long the list. Nil finds nothing.
type phrases[V any] struct {
	automaton *ahocorasick.Automaton
	values    []V
}

// A match has the range of a phrase's bytes, and its first and last word.
type match[V any] struct {
	value                 V
	from, to, first, last int
}

// compile takes plain phrases.
func compile[V any](list map[string]V) *phrases[V] {
	delete(list, "")
	if len(list) == 0 {
		return nil
	}
	p, keys := &phrases[V]{}, slices.Sorted(maps.Keys(list))
	for _, key := range keys {
		p.values = append(p.values, list[key])
	}
	p.automaton, _ = ahocorasick.NewBuilder().AddStrings(keys).Build() // It refuses only an empty list or phrase.
	return p
}

func listOf(written []string) *phrases[string] {
	list := map[string]string{}
	for _, phrase := range written {
		list[plain(phrase)] = phrase
	}
	return compile(list)
}

func topicsOf(keywords map[string][]string) *phrases[string] {
	list := map[string]string{}
	for _, topic := range slices.Backward(slices.Sorted(maps.Keys(keywords))) {
		for _, keyword := range keywords[topic] {
			list[plain(keyword)] = topic
		}
	}
	return compile(inflected(list))
}

// inflected adds the regular English endings to each phrase, where the list gives that form no meaning of its own.
func inflected[V any](list map[string]V) map[string]V {
	const shortest = 3
	for _, phrase := range slices.Sorted(maps.Keys(list)) {
		n := len(phrase)
		if n < shortest || phrase[n-1] < 'a' || phrase[n-1] > 'z' {
			continue
		}
		forms := []string{phrase + "s", phrase + "ed", phrase + "ing"}
		switch stem, last := phrase[:n-1], phrase[n-1:]; {
		case last == "e":
			forms = []string{phrase + "s", phrase + "d", stem + "ing"}
		case last == "y":
			forms = append(forms, stem+"ies", stem+"ied")
		case strings.Contains("hsxz", last):
			forms[0] = phrase + "es"
		case strings.Contains("bglmnpt", last) && strings.Contains("aeiou", stem[n-2:]):
			forms = append(forms, phrase+last+"ed", phrase+last+"ing")
		}
		for _, form := range forms {
			if _, taken := list[form]; !taken {
				list[form] = list[phrase]
			}
		}
	}
	return list
}

// find returns the phrases that are whole words, in order. Of two that overlap, the earlier wins, and then the longer.
func (p *phrases[V]) find(s *sentence) (found []match[V]) {
	if p == nil {
		return nil
	}
	all := p.automaton.FindAllOverlapping(s.bytes)
	slices.SortFunc(all, func(a, b ahocorasick.Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	done := 0
	for _, m := range all {
		first, last := int(s.wordAt[m.Start]), int(s.wordAt[m.End-1])
		whole := s.words[first].from == m.Start && s.words[last].to == m.End
		if m.Start >= done && (whole || first == last && p.countsInside(s, s.words[first], m)) {
			found, done = append(found, match[V]{p.values[m.PatternID], m.Start, m.End, first, last}), m.End
		}
	}
	return found
}

// countsInside lets 快递 count in 快递员, but nothing in a name or an English word. A lone character means too many
// things, so it counts only beside another of the list: 好 does in 不好, and not in 爱好.
func (p *phrases[V]) countsInside(s *sentence, w word, m ahocorasick.Match) bool {
	if w.kind != chinese || m.End-m.Start > utf8.UTFMax {
		return w.kind == chinese
	}
	return w.to-w.from <= 2*utf8.UTFMax && (p.automaton.IsMatch(s.bytes[w.from:m.Start]) || p.automaton.IsMatch(s.bytes[m.End:w.to]))
}
