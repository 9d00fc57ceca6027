package labelled

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"holdfast/analytics/text"
)

// Sentiments lists what a label can stand for.
var Sentiments = []string{text.Negative, text.Neutral, text.Positive}

// meanings matches the labels that say by themselves which sentiment they are.
var meanings = map[string]*regexp.Regexp{
	text.Negative: regexp.MustCompile(`^((very |somewhat |extremely )?(negative|neg|bad|poor|unhappy|angry|dissatisfied|unsatisfied)|(非常|很)?(差评?|负面|负向|消极|不满意?)|👎|[12] ?(stars?|星|/ ?5)|[★⭐]{1,2}☆*)$`),
	text.Neutral:  regexp.MustCompile(`^(neutral|neu|mixed|中评|中性|中立|一般|3 ?(stars?|星|/ ?5)|[★⭐]{3}☆*)$`),
	text.Positive: regexp.MustCompile(`^((very |somewhat |extremely )?(positive|pos|good|happy|satisfied)|(非常|很)?(好评?|正面|正向|积极|满意)|👍|[45] ?(stars?|星|/ ?5)|[★⭐]{4,5}☆*)$`),
}

// scales are the usual numberings. One applies if it has every number in the file, and the file has all that it needs.
var scales = []struct {
	needs    []string
	readings map[string]string
}{
	{nil, map[string]string{"0": text.Negative, "1": text.Positive}},
	{[]string{"-1"}, map[string]string{"-2": text.Negative, "-1": text.Negative, "0": text.Neutral, "1": text.Positive, "2": text.Positive}},
	{[]string{"5"}, map[string]string{"1": text.Negative, "2": text.Negative, "3": text.Neutral, "4": text.Positive, "5": text.Positive}},
}

// readSentiments takes a label's meaning from the user, or else the model's training, its own words or a usual scale.
func (s *Set) readSentiments(o Options) error {
	known := map[string]string{}
	if o.Model != nil && len(slices.Concat(slices.Collect(maps.Values(o.Given))...)) == 0 {
		maps.Copy(known, o.Model.Readings)
	}
	for _, sentiment := range Sentiments {
		for _, label := range o.Given[sentiment] {
			if other, twice := known[key(label)]; twice && other != sentiment {
				return fmt.Errorf("--%s and --%s both have %q", other, sentiment, label)
			}
			known[key(label)] = sentiment
		}
	}
	s.Readings = map[string]string{}
	for _, e := range s.Examples {
		s.Readings[key(e.Label)] = ""
	}
	var open []string
	for _, label := range slices.Sorted(maps.Keys(s.Readings)) {
		if i := slices.IndexFunc(Sentiments, func(sentiment string) bool { return meanings[sentiment].MatchString(label) }); i >= 0 && known[label] == "" {
			known[label] = Sentiments[i]
		}
		if s.Readings[label] = known[label]; known[label] == "" {
			open = append(open, label)
		}
	}
	if len(open) > 0 && !s.readScale(o) {
		return fmt.Errorf("nothing shows which sentiment these labels are: %.40q; say so, as in --negative 0,1 --neutral 2 --positive 3,4", some(open))
	}
	for i, e := range s.Examples {
		s.Examples[i].Label = s.Readings[key(e.Label)]
	}
	var said []string
	for _, label := range slices.Sorted(maps.Keys(s.Readings)) {
		if label != s.Readings[label] {
			said = append(said, label+" as "+s.Readings[label])
		}
	}
	if len(said) > 0 {
		s.Notes = append(s.Notes, "reading "+strings.Join(said, ", "))
	}
	return nil
}

// readScale reports whether all the labels are of a usual scale, which goes against nothing that the user said.
func (s *Set) readScale(o Options) bool {
	for _, scale := range scales {
		fits := !slices.ContainsFunc(scale.needs, func(label string) bool { _, has := s.Readings[label]; return !has })
		for label, reading := range s.Readings {
			given := slices.ContainsFunc(o.Given[reading], func(g string) bool { return key(g) == label })
			fits = fits && scale.readings[label] != "" && (!given || reading == scale.readings[label])
		}
		if fits && len(s.Readings) > 1 {
			for label := range s.Readings {
				s.Readings[label] = scale.readings[label]
			}
			return true
		}
	}
	return false
}
