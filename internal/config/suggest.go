package config

import "strings"

// suggest returns a question that names the choice nearest to a wrong word, or "" if none is near.
func (r *reader) suggest(word string, choices []string) string {
	if r.report.More || len(word) > maxShown {
		return ""
	}
	folded := []rune(strings.ToLower(word))
	nearest, least := "", max(2, len(folded)/3)+1
	for _, choice := range choices {
		other := []rune(strings.ToLower(choice))
		if len(other) >= len(folded)+least {
			continue
		}
		// A word that must be rewritten from end to end resembles nothing.
		if d := distance(folded, other); d < least && d < max(len(folded), len(other)) {
			nearest, least = choice, d
		}
	}
	if nearest == "" {
		return ""
	}
	return "; did you mean " + show(nearest) + "?"
}

// distance counts the insertions, deletions and substitutions that turn a into b.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
