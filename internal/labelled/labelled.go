// Package labelled reads a table of texts and their labels, for a model to learn from or be scored on.
package labelled

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"holdfast/analytics/text"
	"holdfast/internal/sheet"
	"holdfast/routing"
)

const (
	maxSize  = 128 << 20
	maxCells = 20_000_000
	// maxText is for all the texts together. Training holds about 50 bytes for each of theirs.
	maxText = 20 << 20
	// mostNamed is how many rows, headings or labels a message lists.
	mostNamed = 12
)

// wholeNumber matches 1.0, +1 and 1e+00, as spreadsheets and data frames write 1.
var wholeNumber = regexp.MustCompile(`^\+?(-?\d+)(?:[.,]0{1,2}|(?:[.,]0+)?e\+?0+)?$`)

// Options say where the examples are, and what their labels mean.
type Options struct {
	sheet.Options
	// Text and Label are headings.
	Text, Label string
	Kind        text.Kind
	// Given lists the labels that stand for a sentiment, by the user's word.
	Given map[string][]string
	// Model is the one to be scored, if any. Labels are read as they were for it.
	Model *text.Model
}

// A Set is what a file holds.
type Set struct {
	Examples []text.Example
	// Readings gives the sentiment that each label was taken for.
	Readings map[string]string
	// Notes say what was passed over or assumed.
	Notes []string
}

// Read refuses a file with a row that it cannot read, and passes over those with no text or no label.
func Read(path string, o Options) (*Set, error) {
	if sheet.Fold(o.Text) == sheet.Fold(o.Label) {
		return nil, fmt.Errorf("--text and --label both name the column %q", o.Text)
	}
	var widest []string
	found := false
	form := sheet.Form{Plural: "tables of examples", NoHeader: fmt.Sprintf("no row names both the columns %q and %q, as --text and --label do", o.Text, o.Label), MaxSize: maxSize, MaxCells: maxCells}
	form.IsHeader = func(cells []string) bool {
		if len(widest) < 2 {
			widest = cells
		}
		found = columns(cells, o.Text) != nil && columns(cells, o.Label) != nil
		return found
	}
	table, err := sheet.Read(path, form, o.Options)
	if err != nil && !found && len(widest) > 1 && strings.HasSuffix(err.Error(), form.NoHeader) {
		return nil, fmt.Errorf("%w; it starts with %.40q", err, some(widest))
	} else if err != nil {
		return nil, err
	}
	set := &Set{}
	if err = set.readRows(table.Rows[0], table.Rows[1:], o); err == nil && o.Kind == text.Sentiment {
		err = set.readSentiments(o)
	} else if err == nil {
		err = set.readTopics(o.Model)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

func some[T any](all []T) []T { return all[:min(len(all), mostNamed)] }

func columns(cells []string, heading string) (found []int) {
	if i := slices.Index(cells, heading); i >= 0 && !slices.Contains(cells[i+1:], heading) {
		return []int{i}
	}
	for i, cell := range cells {
		if cell != "" && sheet.Fold(cell) == sheet.Fold(heading) {
			found = append(found, i)
		}
	}
	return found
}

func (s *Set) readRows(header sheet.Row, rows []sheet.Row, o Options) error {
	texts, labels := columns(header.Cells, o.Text), columns(header.Cells, o.Label)
	if len(texts) > 1 || len(labels) > 1 {
		return fmt.Errorf("row %d: there is more than one column %q or %q; rename the others", header.Number, o.Text, o.Label)
	}
	var empty []int
	size := 0
	for i, row := range rows {
		e := text.Example{Text: row.Cell(texts[0]), Label: row.Cell(labels[0])}
		switch err := row.Fits(header); {
		case err != nil:
			return fmt.Errorf("row %d: %w", row.Number, err)
		case sheet.Undecoded(e.Text + e.Label):
			return fmt.Errorf("row %d %s", row.Number, sheet.UndecodedAdvice)
		case slices.Equal(row.Cells, header.Cells): // A second export was joined on.
		case i == len(rows)-1 && sheet.IsTotal(row.Cell(0)):
			s.Notes = append(s.Notes, fmt.Sprintf("row %d is taken for totals, and is not read", row.Number))
		case e.Text == "" || e.Label == "" || sheet.IsPlaceholder(e.Label) && (o.Kind == text.Sentiment || key(e.Label) != "none"):
			empty = append(empty, row.Number)
		default:
			s.Examples, size = append(s.Examples, e), size+len(e.Text)
		}
	}
	switch {
	case size > maxText:
		return fmt.Errorf("its texts come to more than %d MB; use a sample", maxText>>20)
	case len(s.Examples) == 0:
		return fmt.Errorf("no row below row %d has both a text and a label", header.Number)
	case len(empty) > 0:
		s.Notes = append(s.Notes, fmt.Sprintf("rows with no text or no label are not read: %d in all, from %v", len(empty), some(empty)))
	}
	return nil
}

// key gives "Card arrival" and "card_arrival" one spelling, and "1.0" and "1" another.
func key(label string) string {
	label = strings.ReplaceAll(strings.ToLower(norm.NFKC.String(strings.TrimPrefix(label, "'"))), "−", "-")
	if m := wholeNumber.FindStringSubmatch(label); m != nil {
		return m[1]
	}
	return strings.Join(strings.FieldsFunc(label, func(r rune) bool { return strings.ContainsRune(" \t\n_-", r) }), " ")
}

// readTopics spells each topic as the model does, or else as most of its rows do.
func (s *Set) readTopics(model *text.Model) error {
	counts, spellings := map[string]int{}, map[string]string{}
	for _, e := range s.Examples {
		counts[e.Label]++
	}
	if len(counts) > 10*text.MaxLabels {
		return fmt.Errorf("there are %d labels, and a model has at most %d; is that the right column?", len(counts), text.MaxLabels)
	}
	for _, label := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[a]-counts[b], cmp.Compare(a, b)) }) {
		if err := routing.CheckName(label); err != nil {
			return fmt.Errorf("the label %.40q cannot name a topic: %w", label, err)
		}
		spellings[key(label)] = label
	}
	if model != nil {
		strangers := maps.Clone(spellings)
		for _, label := range model.Labels {
			spellings[key(label)] = label
			delete(strangers, key(label))
		}
		if names := some(slices.Sorted(maps.Values(strangers))); len(names) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("the model lacks %d of these labels, whose rows count as wrong: %.40q", len(strangers), names))
		}
	}
	for i, e := range s.Examples {
		s.Examples[i].Label = spellings[key(e.Label)]
	}
	return nil
}
