package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"holdfast/internal/config"
	"holdfast/internal/sheet"
	"holdfast/routing"
)

const maxFaults = 50

// RosterOptions settle what a roster leaves open.
type RosterOptions struct {
	// Into is a configuration to print whole, with the roster's agents added or updated.
	Into *config.File
	// Zone is for shifts whose row names none.
	Zone string
	// Ignore lists the headings of columns that are not to be read.
	Ignore []string
	// Sheet chooses among a workbook's, and Encoding names that of text with no byte order mark.
	Sheet, Encoding string
}

type skillColumn struct {
	index int
	skill string
}

type roster struct {
	RosterOptions
	path         string
	header       sheet.Row
	columns      map[role]int
	skillColumns []skillColumn
	// configured maps the skills of Into, as they are and in lower case, to their names.
	// spellings maps any other, in lower case, to how it was first written.
	configured, spellings map[string]string
	notes, faults         []string
}

// Roster imports a spreadsheet of agents. The YAML is an agents section, or with Into, a whole configuration.
func Roster(path string, options RosterOptions) (Result, error) {
	table, err := sheet.Read(path, rosterForm, sheet.Options{Sheet: options.Sheet, Encoding: options.Encoding})
	if err != nil {
		return Result{}, err
	}
	rows := table.Rows
	// The reader insists on a queue, so a lone section is checked beside one.
	file := *cmp.Or(options.Into, &config.File{Config: routing.Config{Queues: []routing.Queue{routing.NewQueue("any")}}})
	r := &roster{RosterOptions: options, path: path, columns: map[role]int{}, configured: skillNames(file), spellings: map[string]string{}}
	if r.readHeader(rows[0], rows[1:]); len(r.faults) == 0 {
		file.Agents = r.merge(slices.Clone(file.Agents), rows[1:])
	}
	if len(r.faults) > 0 {
		return Result{}, errors.New(strings.Join(r.faults, "\n"))
	}
	if options.Into != nil && len(r.spellings) > 0 {
		r.note(r.header, "these skills are new to the configuration: %q", slices.Sorted(maps.Values(r.spellings)))
	}
	text, err := marshal(file, nil)
	if err == nil && options.Into == nil {
		text = text[bytes.Index(text, []byte("\nagents:\n"))+1:]
	}
	return Result{YAML: text, Notes: r.notes}, err
}

func skillNames(file config.File) map[string]string {
	var all []string
	for _, q := range file.Queues {
		for skill := range q.Skills {
			all = append(all, skill)
		}
	}
	for _, p := range file.Agents {
		for skill := range p.Skills {
			all = append(all, skill)
		}
	}
	slices.Sort(all)
	names := map[string]string{}
	for _, skill := range all { // A name in lower case sorts after its other spellings, and so keeps its own entry.
		names[skill], names[strings.ToLower(skill)] = skill, skill
	}
	return names
}

func (r *roster) locate(at sheet.Row, format string, args ...any) string {
	return fmt.Sprintf("%s: row %d: ", r.path, at.Number) + fmt.Sprintf(format, args...)
}

func (r *roster) note(at sheet.Row, format string, args ...any) {
	r.notes = append(r.notes, r.locate(at, format, args...))
}

func (r *roster) fault(at sheet.Row, format string, args ...any) {
	if len(r.faults) < maxFaults {
		r.faults = append(r.faults, r.locate(at, format, args...))
	} else if len(r.faults) == maxFaults {
		r.faults = append(r.faults, fmt.Sprintf("%s: there are more faults than these %d", r.path, maxFaults))
	}
}

// merge updates the agents whom the rows name, and adds the rest after them.
func (r *roster) merge(agents []routing.Profile, rows []sheet.Row) []routing.Profile {
	index, rowOf := map[string]int{}, map[string]int{}
	for i, p := range agents {
		index[p.ID] = i
	}
	for _, row := range rows {
		if slices.Equal(row.Cells, r.header.Cells) { // Two exports were joined.
			continue
		}
		id := r.id(row)
		if id == "" {
			continue
		}
		if first, repeated := rowOf[id]; repeated {
			r.fault(row, "agent %q is already in row %d", id, first)
			continue
		}
		if _, known := index[id]; !known {
			index[id], agents = len(agents), append(agents, routing.Profile{ID: id})
		}
		if len(agents) > config.MaxAgents {
			r.fault(row, "there are more than %d agents", config.MaxAgents)
			break
		}
		rowOf[id] = row.Number
		r.fill(&agents[index[id]], row)
	}
	if len(rowOf) == 0 && len(r.faults) == 0 {
		r.fault(r.header, "there are no agents below the header")
	}
	return agents
}
