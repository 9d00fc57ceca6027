package importer

import (
	"regexp"
	"strings"

	"holdfast/routing"
)

var (
	placeholders = strings.NewReplacer(
		"${uuid}", "{uuid}", "${cc_member_session_uuid}", "{uuid}", "${cc_agent_uuid}", "{leg}",
		"${caller_id_number}", "{caller}", "${ani}", "{caller}", "${destination_number}", "{dialled}",
		"${cc_queue}", "{queue}", "${cc_agent}", "{agent}",
	)
	timeCall      = regexp.MustCompile(`\$\{strftime\(([^(){}]*)\)\}`)
	dateFormat    = regexp.MustCompile(`%F|%Y[-_./]?%m[-_./]?%d`)
	timeFormat    = regexp.MustCompile(`%T|%H[-_.:]?%M[-_.:]?%S`)
	otherVariable = regexp.MustCompile(`\$\{[^}]*\}?`)
)

func (d *draft) recording() {
	const setting = "record-template, and with it all recording of this queue,"
	f := d.take("record-template")
	if !d.resolve(&f, setting) {
		return
	}
	path := timeCall.ReplaceAllStringFunc(placeholders.Replace(f.text), func(call string) string {
		format := timeCall.FindStringSubmatch(call)[1]
		if format = timeFormat.ReplaceAllString(dateFormat.ReplaceAllString(format, "{date}"), "{time}"); strings.Contains(format, "%") {
			return call
		}
		return format
	})
	if unknown := otherVariable.FindString(path); unknown != "" {
		d.notes.add(f.at, "%s is left out: Holdfast has no placeholder for %.80s", setting, unknown)
	} else if d.set(f.at, setting, func(q *routing.Queue) { q.Record = path }) && timeCall.MatchString(f.text) {
		d.notes.add(f.at, "in the names of recordings, {date} and {time} are in UTC, as 2026-01-31 and 23-59-00")
	}
}
