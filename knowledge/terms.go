package knowledge

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// particles are the Chinese characters that say nothing of a topic.
const particles = "的了吗呢啊吧呀哦嘛么我你您们是这那个请就也都还在和怎什"

var (
	// token is a run of Chinese characters, or a word of any other script.
	token = regexp.MustCompile(`\p{Han}+|[^\P{L}\p{Han}]+|\p{N}+`)
	// courtesy would otherwise count as something that no article knows of.
	courtesy     = regexp.MustCompile(`\b(hi|hello|hey|please|thanks?|would|could)\b|[你您]好|请问|麻烦|谢谢|一下`)
	contractions = strings.NewReplacer("can't", "not", "cannot", "not", "won't", "not", "n't", " not", "'ve", "", "'re", "", "'ll", "", "'m", "", "'d", "")
)

// fold removes the differences of case, width and accent.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case r == '’':
			return '\''
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

// terms returns the stems of a text's words. Chinese has no spaces, so it gives each character, and each pair of neighbours.
func terms(text string) (all []string) {
	for _, word := range token.FindAllString(courtesy.ReplaceAllString(contractions.Replace(fold(text)), " "), -1) {
		if !chinese(word) {
			if word == "not" || !english.IsStopWord(word) {
				all = append(all, english.Stem(word, true))
			}
			continue
		}
		before := ""
		for _, r := range word {
			if strings.ContainsRune(particles, r) {
				before = ""
				continue
			}
			if all = append(all, string(r)); before != "" {
				all = append(all, before+string(r))
			}
			before = string(r)
		}
	}
	return all
}

func chinese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func pair(term string) bool { return chinese(term) && utf8.RuneCountInString(term) == 2 }
