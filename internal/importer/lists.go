package importer

import (
	"fmt"
	"slices"
	"strings"
)

// liveColumns hold what an agent or a tier is doing just now, which is not configuration.
var liveColumns = []string{
	"instance-id", "system", "uuid", "state", "last-bridge-start", "last-bridge-end", "last-offered-call", "last-status-change",
	"no-answer-count", "calls-answered", "talk-time", "ready-time", "external-calls-count",
}

// readLists collects the rows that "agent list" and "tier list" print. One file may hold several lists.
func (c *callcenter) readLists(path, text string) error {
	var header []string
	var into *[]*entry
	at, recognised := place{file: path}, false
	for line := range strings.Lines(text) {
		at.line++
		line = strings.TrimSpace(line)
		cells := strings.Split(line, "|")
		names := strings.Split(strings.ToLower(strings.NewReplacer("_", "-", " ", "").Replace(line)), "|")
		has := func(a, b string) bool { return slices.Contains(names, a) && slices.Contains(names, b) }
		switch {
		case line == "":
		case line == "+OK":
			header, recognised = nil, true
		case has("name", "contact"):
			header, into, recognised = names, &c.agents, true
		case has("queue", "agent"):
			header, into, recognised = names, &c.tiers, true
		case header == nil:
			c.notes.add(at, "this line is not read: it is not part of an agent list or a tier list")
		default:
			e, err := listEntry(at, header, cells)
			if err != nil {
				return err
			}
			*into = append(*into, e)
		}
	}
	if !recognised {
		return fmt.Errorf("%s is neither XML nor what `callcenter_config agent list` or `tier list` prints, with its header", path)
	}
	if header != nil {
		c.notes.add(at, "the list does not end in +OK, so it may have been cut short")
	}
	return nil
}

func listEntry(at place, header, cells []string) (*entry, error) {
	// Nothing escapes the bar with which a contact fails over to a second leg.
	if i, extra := slices.Index(header, "contact"), len(cells)-len(header); i >= 0 && extra > 0 {
		cells = slices.Replace(cells, i, i+extra+1, strings.Join(cells[i:i+extra+1], "|"))
	}
	if len(cells) != len(header) {
		return nil, fmt.Errorf("%s: this row has %d columns and its header has %d; was it wrapped or cut short?", at, len(cells), len(header))
	}
	e := newEntry(at)
	e.listed = true
	for i, name := range header {
		// A column that was never set prints as (null).
		if cell := strings.TrimSpace(cells[i]); cell != "(null)" && !slices.Contains(liveColumns, name) {
			e.fields[name] = field{cell, at}
		}
	}
	return e, nil
}
