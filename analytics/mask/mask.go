// Package mask takes card and phone numbers out of what people type, and leaves prices,
// dates and times. A number that could be either is masked. Masking twice changes nothing more.
package mask

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// What stands in the place of each thing masked.
const (
	Card  = "[card]"
	Phone = "[phone]"
	// Number is too long to be one card, as when its security code follows it.
	Number = "[number]"
	Email  = "[email]"
	ID     = "[id]"
)

const numerals = "零〇幺一二三四五六七八九"

var (
	spelt = regexp.MustCompile(`[` + numerals + `](?:[ -]?[` + numerals + `]){10,}`)
	email = regexp.MustCompile(`[\p{Latin}\d._%+'-]+ ?@[\p{Latin}\d-]+(?:\.[\p{Latin}\d-]+)*\.[a-z]{2,}`)
	// identity matches China's resident number, the US's social security number, the UK's national insurance number and an IBAN.
	identity = regexp.MustCompile(`\b(?:\d{6}[ -]?(?:19|20)\d\d[01]\d[0-3]\d[ -]?\d{3}[\dx]|\d{3}-\d\d-\d{4}|[a-z]{2}(?: ?\d\d){3} ?[a-d]|` +
		`[a-z]{2}\d\d ?[a-z\d]{4}(?: ?\d[a-z\d]{3}){2,6}(?: ?\d{1,3})?)\b`)
	passport = regexp.MustCompile(`(?:passport|护照)[^\d\n]{0,12}?\b([a-z]{0,2}\d{6,9})\b`)
)

// Text masks card and phone numbers.
func Text(s string) string {
	digits, spoken := 0, 0
	for _, r := range s {
		switch {
		case unicode.IsDigit(r):
			digits++
		case r >= utf8.RuneSelf && strings.ContainsRune(numerals, r):
			spoken++
		}
	}
	if digits >= shortestPhone {
		s = replace(s, numbers)
	}
	if spoken >= shortestPhone {
		s = spelt.ReplaceAllString(s, Number)
	}
	return s
}

// Personal masks what [Text] does, and e-mail addresses and identity and account numbers too.
func Personal(s string) string {
	s = replace(s, matches(email, Email))
	s = replace(s, matches(identity, ID))
	return Text(replace(s, matches(passport, ID)))
}

// A span is a part of a plain text, and what is to stand for it.
type span struct {
	from, to int
	mark     string
}

// matches finds a pattern, or its group if it has one.
func matches(pattern *regexp.Regexp, mark string) func(string) []span {
	return func(plain string) (found []span) {
		for _, at := range pattern.FindAllStringSubmatchIndex(plain, -1) {
			found = append(found, span{at[len(at)-2], at[len(at)-1], mark})
		}
		return found
	}
}

// replace searches a copy of s that has one spelling for each character, and changes only what was found.
func replace(s string, find func(plain string) []span) string {
	plain, origin := make([]byte, 0, len(s)), make([]int, 0, len(s)+1)
	for i, r := range s {
		if unicode.Is(unicode.Cf, r) {
			continue
		}
		for plain = utf8.AppendRune(plain, fold(r)); len(origin) < len(plain); {
			origin = append(origin, i)
		}
	}
	origin = append(origin, len(s))
	var masked strings.Builder
	done := 0
	for _, found := range find(string(plain)) {
		masked.WriteString(s[done:origin[found.from]])
		masked.WriteString(found.mark)
		done = origin[found.to]
	}
	return masked.String() + s[done:]
}

func fold(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case r < utf8.RuneSelf || r == '，': // The wide comma ends a clause, and is never inside a number.
	case unicode.Is(unicode.Pd, r) || strings.ContainsRune("−·•・ー", r):
		return '-'
	case unicode.IsDigit(r):
		// Every script's digits come in whole sets of ten, from zero up.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	case width.LookupRune(r).Kind() == width.EastAsianFullwidth:
		r = width.LookupRune(r).Narrow()
	}
	return unicode.ToLower(r)
}
