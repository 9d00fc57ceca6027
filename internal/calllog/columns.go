package calllog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"holdfast/internal/sheet"
)

// What a column can give.
const (
	arrival  = "arrival"
	date     = "date"
	queue    = "queue"
	talk     = "talk_seconds"
	patience = "patience_seconds"
	priority = "priority"
	caller   = "caller"
	class    = "class"
)

// Roles lists them all.
var Roles = []string{arrival, date, queue, talk, patience, priority, caller, class}

const headerAdvice = "no row names both an arrival and a talk_seconds column; give other headings as in --column arrival=Started --column talk_seconds=Duration"

// headings lists each role's spellings, as [sheet.Fold] gives them. A later group counts only if no column has an earlier one.
var headings = map[string][]string{
	arrival:  {"arrival arrivals arrivaltime arrivalseconds arrived arrivedat", "timestamp datetime start starttime time"},
	date:     {"date arrivaldate"},
	queue:    {"queue queuename"},
	talk:     {"talkseconds talksecs talksec talk talktime talktimeseconds talkduration talkminutes"},
	patience: {"patienceseconds patiencesecs patiencesec patience patienceminutes"},
	priority: {"priority priorityseconds"},
	caller:   {"caller callerid callernumber"},
	class:    {"class"},
}

// unitInHeading finds the unit of "Talk (min)" or "talk_minutes".
var unitInHeading = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:(ms|msec|millis(?:econds)?)|(min|mins|minutes)|(h|hrs|hours))[)\]]?$`)

// find returns the columns that have the best claim to a role.
func (r *reader) find(role string, folded []string) (columns []int) {
	groups := headings[role]
	if given, named := r.Columns[role]; named {
		groups = []string{sheet.Fold(given)}
	}
	for _, group := range groups {
		for i, heading := range folded {
			if slices.Contains(strings.Fields(group), heading) {
				columns = append(columns, i)
			}
		}
		if columns != nil {
			break
		}
	}
	return columns
}

func foldAll(cells []string) (folded []string) {
	for _, cell := range cells {
		folded = append(folded, sheet.Fold(cell))
	}
	return folded
}

func (r *reader) isHeader(cells []string) bool {
	folded := foldAll(cells)
	return r.find(arrival, folded) != nil && r.find(talk, folded) != nil
}

func (r *reader) readHeader(header sheet.Row) {
	r.header, r.columns, r.units = header, map[string]int{}, map[string]time.Duration{}
	folded, unread := foldAll(header.Cells), slices.Clone(header.Cells)
	for _, role := range Roles {
		switch columns := r.find(role, folded); {
		case len(columns) > 1:
			r.fault(header, "the columns %q and %q both give the %s; rename or remove one", header.Cells[columns[0]], header.Cells[columns[1]], role)
		case len(columns) == 1:
			r.columns[role], r.units[role], unread[columns[0]] = columns[0], unitOf(header.Cells[columns[0]]), ""
		case r.Columns[role] != "":
			r.fault(header, "there is no column %q", r.Columns[role])
		}
	}
	if unread = slices.DeleteFunc(unread, func(heading string) bool { return heading == "" }); len(unread) > 0 {
		r.notes = append(r.notes, r.locate(header, fmt.Sprintf("these columns are not read: %.40q", unread)))
	}
}

func unitOf(heading string) time.Duration {
	for i, word := range unitInHeading.FindStringSubmatch(heading) {
		if i > 0 && word != "" {
			return []time.Duration{time.Millisecond, time.Minute, time.Hour}[i-1]
		}
	}
	return time.Second
}
