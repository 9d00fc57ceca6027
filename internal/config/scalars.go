package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var bareNumber = regexp.MustCompile(`^[+-]?[\d.]+$`)

// single is a scalar. parse returns what follows the key and its value in a message, if the text is wrong.
func single[V any](parse func(string) (V, string), write func(V) *node) form[V] {
	return form[V]{write: write, read: func(r *reader, n *node, what string) (value V) {
		if n.kind != scalar {
			r.fault(n.Position, "%s must be a single value", what)
			return value
		}
		value, wrong := parse(n.text)
		if wrong != "" {
			r.fault(n.Position, "%s %s%s", what, show(n.text), wrong)
		}
		return value
	}}
}

func checked(check func(string) string) form[string] {
	return single(func(text string) (string, string) {
		if cause := check(text); cause != "" {
			return text, ": " + cause
		}
		return text, ""
	}, textNode)
}

// oneOf is a word from a list, or another name for one.
func oneOf[V ~string](choices []V, aliases map[string]V) form[V] {
	var words []string
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	return single(func(text string) (V, string) {
		if choice, known := aliases[text]; known {
			return choice, ""
		}
		if !slices.Contains(words, text) {
			return V(text), " must be one of " + strings.Join(words, ", ")
		}
		return V(text), ""
	}, func(choice V) *node { return textNode(string(choice)) })
}

var boolean = single(func(text string) (bool, string) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, ""
	case "false", "no", "off":
		return false, ""
	}
	return false, " must be true or false"
}, func(b bool) *node { return literalNode(strconv.FormatBool(b)) })

func integer(least, most int) form[int] {
	return form[int]{
		read: func(r *reader, n *node, what string) int {
			value, err := strconv.Atoi(n.text)
			if err != nil || value < least || value > most {
				r.fault(n.Position, "%s must be a whole number from %d to %d", what, least, most)
			}
			return value
		},
		write: func(i int) *node { return literalNode(strconv.Itoa(i)) },
	}
}

// percent may be written with its sign.
var percent = single(func(text string) (int, string) {
	value, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(text, "%")))
	if err != nil || value < 1 || value > 100 {
		return 0, " must be a whole percentage from 1 to 100"
	}
	return value, ""
}, func(i int) *node { return literalNode(strconv.Itoa(i)) })

var dayCount = regexp.MustCompile(`^(\d+) ?(?i:d|days?)$`)

// days takes no other unit, so that "6m" is never read as six minutes where months were meant.
func days(most int) form[time.Duration] {
	return single(func(text string) (time.Duration, string) {
		count, err := strconv.Atoi(dayCount.ReplaceAllString(text, "$1"))
		if !dayCount.MatchString(text) || err != nil || count < 1 || count > most {
			return 0, " must be in days, from 1d to " + strconv.Itoa(most) + "d"
		}
		return time.Duration(count) * day, ""
	}, func(d time.Duration) *node { return textNode(strconv.Itoa(int(d/day)) + "d") })
}

func duration(least, most time.Duration) form[time.Duration] {
	return single(func(text string) (time.Duration, string) {
		d, err := time.ParseDuration(text)
		switch {
		case err != nil && bareNumber.MatchString(text):
			return d, " has no unit; add ms, s, m or h"
		case err != nil:
			return d, " is not a duration such as 500ms, 20s, 10m or 1h30m"
		case d < least || d > most:
			return d, " must be from " + FormatDuration(least) + " to " + FormatDuration(most)
		}
		return d, ""
	}, func(d time.Duration) *node { return textNode(FormatDuration(d)) })
}

// wholeSeconds is for a time that history compares with waits, which it counts by the second.
func wholeSeconds(least, most time.Duration) form[time.Duration] {
	f := duration(least, most)
	return form[time.Duration]{write: f.write, read: func(r *reader, n *node, what string) time.Duration {
		d := f.read(r, n, what)
		if d%time.Second != 0 {
			r.fault(n.Position, "%s must be in whole seconds", what)
		}
		return d
	}}
}

// FormatDuration writes 10m rather than 10m0s.
func FormatDuration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
