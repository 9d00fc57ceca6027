package importer

import (
	"cmp"
	"errors"
	"fmt"

	"holdfast/internal/config"
	"holdfast/internal/sheet"
	"holdfast/routing"
)

// read parses a row's cell in a role's column, if there is such a column, and reports a fault in it.
func (r *roster) read(at sheet.Row, role role, parse func(cell string) error) {
	if column, present := r.columns[role]; present {
		r.readColumn(at, column, parse)
	}
}

func (r *roster) readColumn(at sheet.Row, column int, parse func(cell string) error) {
	cell := at.Cell(column)
	if sheet.IsPlaceholder(cell) {
		cell = ""
	}
	err := errors.New("it " + sheet.UndecodedAdvice)
	if !sheet.Undecoded(cell) {
		err = parse(cell)
	}
	if err != nil {
		r.fault(at, "%s %.80q: %v", r.header.Cells[column], at.Cell(column), err)
	}
}

// id returns "" for a row that cannot be read further.
func (r *roster) id(at sheet.Row) (id string) {
	if err := at.Fits(r.header); err != nil {
		r.fault(at, "%v", err)
		return ""
	}
	r.read(at, idColumn, func(cell string) error {
		if sheet.IsTotal(cell) {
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
func (r *roster) fill(p *routing.Profile, at sheet.Row) {
	faults := len(r.faults)
	r.fillEndpoint(p, at)
	if _, listed := r.columns[skillsColumn]; listed || len(r.skillColumns) > 0 {
		p.Skills = routing.Skills{}
	}
	r.read(at, skillsColumn, func(cell string) error { return r.addSkills(p.Skills, cell) })
	for _, column := range r.skillColumns {
		r.readColumn(at, column.index, func(cell string) error {
			if err := addSkill(p.Skills, column.skill, cell); err != nil {
				return fmt.Errorf("%w; if the column is not a skill, give --ignore %q", err, r.header.Cells[column.index])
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

func (r *roster) fillEndpoint(p *routing.Profile, at sheet.Row) {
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

func (r *roster) fillShifts(p *routing.Profile, at sheet.Row) {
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
