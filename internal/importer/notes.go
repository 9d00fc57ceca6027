package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"holdfast/internal/config"
)

// linesPerNote is how many line numbers share one note.
const linesPerNote = 12

// A place is a line of a file, or a row of a roster.
type place struct {
	file string
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

type remark struct{ file, text string }

// notes holds the lines that each remark is about, so that what is true of many agents is said once.
type notes map[remark][]int

func (n notes) add(at place, format string, args ...any) {
	r := remark{at.file, fmt.Sprintf(format, args...)}
	n[r] = append(n[r], at.line)
}

// list gives each note as "FILE:LINE,LINE: text", from top to bottom.
func (n notes) list() (list []string) {
	for r, lines := range n {
		slices.Sort(lines)
		n[r] = slices.Compact(lines)
	}
	for _, r := range slices.SortedFunc(maps.Keys(n), func(a, b remark) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(n[a][0], n[b][0]), cmp.Compare(a.text, b.text))
	}) {
		for lines := range slices.Chunk(n[r], linesPerNote) {
			var numbers []string
			for _, line := range lines {
				numbers = append(numbers, strconv.Itoa(line))
			}
			list = append(list, strings.Map(printable, r.file+":"+strings.Join(numbers, ",")+": "+r.text))
		}
	}
	return list
}

// printable keeps a note on one line, so that it cannot leave its YAML comment.
func printable(r rune) rune {
	if !unicode.IsPrint(r) {
		return '?'
	}
	return r
}

// A Result is what an import made.
type Result struct {
	YAML []byte
	// Notes name what was left out or changed. They are there even if the import failed.
	Notes []string
}

// marshal writes a configuration under its notes, and makes sure that Holdfast will read it.
func marshal(file config.File, comments []string) ([]byte, error) {
	var text []byte
	for _, comment := range comments {
		text = fmt.Appendf(text, "# %s\n", comment)
	}
	text = append(text, config.Marshal(file)...)
	if _, err := config.Parse("the result", text); err != nil {
		return nil, err
	}
	return text, nil
}
