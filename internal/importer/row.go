package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/config"
	"holdfast/routing"
)

// read parses a row's cell in a role's column, if there is such a column, and reports a fault in it.
func (r *roster) read(at row, role role, parse func(cell string) error) {
	if column, present := r.columns[role]; present {
		r.readColumn(at, column, parse)
	}
}

func (r *roster) readColumn(at row, column int, parse func(cell string) error) {
	cell := at.cell(column)
	if placeholder.MatchString(cell) {
		cell = ""
	}
	err := errors.New("it " + undecodedAdvice)
	if !undecoded(cell) {
		err = parse(cell)
	}
	if err != nil {
		r.fault(at, "%s %.80q: %v", r.header.cells[column], at.cell(column), err)
	}
}

// id returns "" for a row that cannot be read further.
func (r *roster) id(at row) (id string) {
	// A cell beyond the last heading means that an unquoted separator has shifted the row.
	width := len(r.header.cells)
	for width > 0 && r.header.cells[width-1] == "" {
		width--
	}
	if beyond := at.cells[min(width, len(at.cells)):]; strings.Join(beyond, "") != "" {
		stray := beyond[slices.IndexFunc(beyond, func(cell string) bool { return cell != "" })]
		r.fault(at, "%.80q is in a column with no heading; give it one, or put quotes round a cell that holds the separator", stray)
		return ""
	}
	r.read(at, idColumn, func(cell string) error {
		if totalLabel.MatchString(cell) {
			return errors.New("this is a row of totals, not an agent; remove it")
		}
		name, err := parseIdentifier(cell)
		if err = cmp.Or(err, routing.CheckName(name)); err == nil {
			id = name
		}
		return err
	})
	return id
}

// fill sets what the roster has columns for, and leaves the rest of the profile alone.
func (r *roster) fill(p *routing.Profile, at row) {
	faults := len(r.faults)
	r.fillEndpoint(p, at)
	if _, listed := r.columns[skillsColumn]; listed || len(r.skillColumns) > 0 {
		p.Skills = routing.Skills{}
	}
	r.read(at, skillsColumn, func(cell string) error { return r.addSkills(p.Skills, cell) })
	for _, column := range r.skillColumns {
		r.readColumn(at, column.index, func(cell string) error {
			if err := addSkill(p.Skills, column.skill, cell); err != nil {
				return fmt.Errorf("%w; if the column is not a skill, give --ignore %q", err, r.header.cells[column.index])
			}
			return nil
		})
	}
	r.read(at, onDemandColumn, func(cell string) (err error) {
		p.OnDemand, err = parseMark(cell)
		return err
	})
	r.fillShifts(p, at)
	if err := p.Check(); err != nil && len(r.faults) == faults {
		r.fault(at, "%v", err)
	}
}

func (r *roster) fillEndpoint(p *routing.Profile, at row) {
	given := false
	first := func(parse func(string) (string, error)) func(string) error {
		return func(cell string) (err error) {
			if cell != "" && !given {
				given = true
				p.Endpoint, err = parse(cell)
			}
			return err
		}
	}
	r.read(at, endpointColumn, first(parseEndpoint))
	r.read(at, extensionColumn, first(parseExtension))
	if !given {
		r.fault(at, "agent %q has no endpoint or extension", p.ID)
	}
}

func (r *roster) fillShifts(p *routing.Profile, at row) {
	var shifts routing.Schedule
	if p.Shifts != nil {
		shifts = *p.Shifts
	}
	shifts.Zone = cmp.Or(shifts.Zone, r.Zone)
	r.read(at, zoneColumn, func(cell string) error {
		shifts.Zone = cmp.Or(cell, shifts.Zone)
		return nil
	})
	r.read(at, shiftsColumn, func(cell string) (err error) {
		if shifts.Spans = nil; cell != "" {
			shifts.Spans, err = config.ParseSpans([]string{cell})
		}
		if err == nil && cell != "" && shifts.Zone == "" {
			shifts.Spans, err = nil, errors.New("they need a time zone; add that column, or give one for all, as in --zone Europe/London")
		}
		return err
	})
	if p.Shifts = nil; len(shifts.Spans) > 0 {
		p.Shifts = &shifts
	}
}
