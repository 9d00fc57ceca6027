package text

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"holdfast/analytics/mask"
)

// The kinds of word.
type kind uint8

const (
	symbol kind = iota
	// spelt is made of letters and digits.
	spelt
	chinese
	// name is a word of the site's dictionary.
	name
)

// unmark keeps "[card]" from being read as a word about cards.
var unmark = strings.NewReplacer(mask.Card, "#", mask.Phone, "#", mask.Number, "#", mask.Email, "#", mask.ID, "#")

func kindOf(r rune) kind {
	switch {
	case r >= '一' && r <= '鿿', r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r):
		return chinese
	case unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsMark(r):
		return spelt
	}
	return symbol
}

// plain gives messages and phrases one spelling: narrow, in lower case, without apostrophes or hyphens,
// and with a space only where two words would otherwise run together. Models depend on it: see [modelVersion].
func plain(message string) string {
	if strings.Contains(message, "[") {
		message = unmark.Replace(message)
	}
	var out strings.Builder
	out.Grow(len(message))
	last, gap := symbol, false
	for _, r := range norm.NFKC.String(message) {
		k := kindOf(r)
		switch {
		case k == chinese:
		case r == '\'', r == '’', r == '‘', r == '`', r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			continue
		case k == spelt:
			r = unicode.ToLower(r)
		case r == '。', r == '\n':
			r = '.'
		case r == '_', unicode.IsSpace(r), unicode.Is(unicode.Pd, r):
			gap = true
			continue
		}
		if gap && k == last && k != symbol {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		last, gap = k, false
	}
	return out.String()
}

// A word is a range of bytes in a plain text.
type word struct {
	from, to int
	kind     kind
}

// pieces yields each spelt word, symbol and Chinese character of a plain text.
func pieces(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		var w word
		for i, r := range text {
			k := kindOf(r)
			if k != spelt || w.kind != spelt {
				if w.to > w.from && text[w.from] != ' ' && !yield(w) {
					return
				}
				w = word{from: i, kind: k}
			}
			w.to = i + utf8.RuneLen(r)
		}
		if w.to > w.from {
			yield(w)
		}
	}
}
