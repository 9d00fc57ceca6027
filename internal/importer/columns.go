package importer

import (
	"regexp"
	"slices"
	"strings"

	"holdfast/internal/sheet"
)

// A role is what a roster's column gives.
type role string

const (
	idColumn        role = "id"
	endpointColumn  role = "endpoint"
	extensionColumn role = "extension"
	skillsColumn    role = "skills"
	shiftsColumn    role = "shifts"
	zoneColumn      role = "time zone"
	onDemandColumn  role = "on demand"
)

// headings lists each role's spellings, as [sheet.Fold] gives them. A later group counts only if no column has an earlier one.
var headings = map[role][]string{
	idColumn:        {"id agentid", "login loginid agentlogin username userid", "agent user", "name agentname fullname"},
	endpointColumn:  {"endpoint dialstring", "contact"},
	extensionColumn: {"extension ext extn extensionnumber extensionno extno phoneextension agentextension"},
	skillsColumn:    {"skills skill skillset skilllevels"},
	shiftsColumn:    {"shifts shift", "schedule workinghours"},
	zoneColumn:      {"timezone tz", "zone"},
	onDemandColumn:  {"ondemand"},
}

var (
	// remarkHeading matches columns that are no skill, though they may hold small numbers or ticks.
	remarkHeading = regexp.MustCompile(`^(|n|nr|no|row|index|number|(employee|staff)(id|no|number)|notes?|comments?|remarks?|team|desk|floor|room|age|hours|fte|level|tier|position|priority|active|enabled|status|phone|mobile)$`)
	skillHeading  = regexp.MustCompile(`(?i)^skill\s*[:_.\s-]\s*(.+)$`)
	// wrongLevel is a number that was meant as a level, so that its column is refused rather than passed over.
	wrongLevel = regexp.MustCompile(`^\d{1,3}([.,]\d+)?([eE][+-]\d+|\s?%)?$`)
)

// roleOf returns a heading's role, if any, and which group of spellings it is in.
func roleOf(heading string) (role, int) {
	folded := sheet.Fold(heading)
	for r, groups := range headings {
		for rank, group := range groups {
			if slices.Contains(strings.Fields(group), folded) {
				return r, rank
			}
		}
	}
	return "", 0
}

var rosterForm = sheet.Form{
	Plural: "rosters", IsHeader: isHeader, MaxSize: maxSize, MaxCells: 5_000_000,
	NoHeader: "no row names both an id column (id, agent, login or name) and an endpoint or extension column",
}

func isHeader(cells []string) bool {
	has := map[role]bool{}
	for _, cell := range cells {
		r, _ := roleOf(cell)
		has[r] = true
	}
	return has[idColumn] && (has[endpointColumn] || has[extensionColumn])
}

// readHeader decides what each column is.
func (r *roster) readHeader(header sheet.Row, body []sheet.Row) {
	r.header = header
	ranks := map[role]int{}
	for i, heading := range header.Cells {
		role, rank := roleOf(heading)
		switch best, taken := ranks[role]; {
		case role == "" || r.ignores(heading):
		case !taken || rank < best:
			ranks[role], r.columns[role] = rank, i
		}
	}
	for i, heading := range header.Cells {
		role, rank := roleOf(heading)
		switch {
		case r.ignores(heading), role != "" && r.columns[role] == i:
		case role != "" && rank == ranks[role]:
			r.fault(header, "the columns %q and %q both give the %s; rename or remove one", header.Cells[r.columns[role]], heading, role)
		case role == "" && r.isSkill(i, body):
			r.addSkillColumn(i)
		case heading != "":
			r.note(header, "the column %.80q is not read", heading)
		}
	}
}

func (r *roster) ignores(heading string) bool {
	return slices.ContainsFunc(r.Ignore, func(ignored string) bool { return strings.EqualFold(ignored, heading) })
}

// isSkill takes a column for a skill if its heading says so or, where no one column lists the skills, if it holds a level.
func (r *roster) isSkill(column int, body []sheet.Row) bool {
	heading := r.header.Cells[column]
	if _, listed := r.columns[skillsColumn]; skillHeading.MatchString(heading) {
		return true
	} else if listed || remarkHeading.MatchString(sheet.Fold(heading)) {
		return false
	}
	return slices.ContainsFunc(body, func(row sheet.Row) bool {
		cell := row.Cell(column)
		_, err := parseLevel(cell)
		return err == nil && cell != "" || wrongLevel.MatchString(cell)
	})
}

func (r *roster) addSkillColumn(column int) {
	heading := r.header.Cells[column]
	skill, err := r.skillName(strings.ToLower(skillHeading.ReplaceAllString(heading, "$1")))
	switch {
	case err != nil:
		r.fault(r.header, "the column %.80q: %v", heading, err)
	case slices.ContainsFunc(r.skillColumns, func(c skillColumn) bool { return c.skill == skill }):
		r.fault(r.header, "two columns give the skill %q; rename or remove one", skill)
	case strings.Trim(skill, "0123456789") == "":
		r.fault(r.header, "the column %q names no skill; give each skill its own column, or list them all in one called skills", heading)
	default:
		r.skillColumns = append(r.skillColumns, skillColumn{column, skill})
		r.note(r.header, "the column %q is read as the skill %q", heading, skill)
	}
}
