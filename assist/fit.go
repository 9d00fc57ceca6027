package assist

import (
	"unicode"
	"unicode/utf8"
)

// gap stands for what was left out.
const gap = "\n[...]\n"

// thirds guesses a character's tokens, in thirds of one. No tokenizer suits every model, so the guess is high.
func thirds(r rune) int {
	switch {
	case r >= utf8.RuneSelf:
		return 3 * (utf8.RuneLen(r) - 1)
	case r == ' ' || unicode.IsLetter(r):
		return 1
	}
	return 3
}

func estimate(text string) int {
	sum := 0
	for _, r := range text {
		sum += thirds(r)
	}
	return (sum + 2) / 3
}

// head returns as much of a text's beginning as fits.
func head(text string, tokens int) string {
	room := 3 * tokens
	for i, r := range text {
		if room -= thirds(r); room < 0 {
			return text[:i]
		}
	}
	return text
}

// tail returns as much of its end.
func tail(text string, tokens int) string {
	for i, room := len(text), 3*tokens; i > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		if room -= thirds(r); room < 0 {
			return text[i:]
		}
		i -= size
	}
	return text
}

// fit leaves out the middle of a text that is too long. A conversation's opening says what it is
// about, and gets a quarter of the room. Its end says where things stand, and gets the rest.
func fit(text string, tokens int) (fitted string, cut bool) {
	if len(head(text, tokens)) == len(text) {
		return text, false
	}
	tokens -= estimate(gap)
	return head(text, tokens/4) + gap + tail(text, tokens-tokens/4), true
}
