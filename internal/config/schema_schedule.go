package config

import (
	"slices"

	"holdfast/routing"
)

const (
	maxSpans    = 100
	maxHolidays = 1000
)

var zone = checked(func(text string) string {
	if (&routing.Schedule{Zone: text}).Check() != nil {
		return "it is not a time zone, such as Europe/London or UTC"
	}
	return ""
})

var holiday = checked(func(text string) string {
	if (&routing.Schedule{Zone: "UTC", Holidays: []string{text}}).Check() != nil {
		return "it is not a date, such as 2026-12-25, or 12-25 for every year"
	}
	return ""
})

// spans is a list of texts, each of which may hold several spans.
var spans = converted(
	listOf(single(func(text string) ([]routing.Span, string) {
		parsed, err := parseSpanText(text)
		if err != nil {
			return nil, ": " + err.Error()
		}
		return parsed, ""
	}, func(one []routing.Span) *node { return textNode(FormatSpans(one)[0]) }), 0, maxSpans),
	func(groups [][]routing.Span) []routing.Span { return slices.Concat(groups...) },
	func(all []routing.Span) [][]routing.Span { return slices.Collect(slices.Chunk(all, 1)) },
)

// settle gives a schedule the file's zone, if it has none of its own.
func (o object) settle(s *routing.Schedule) {
	if o.fields["time_zone"] == nil {
		if s.Zone = o.zone; s.Zone == "" && !o.misspelt {
			o.fault(o.Position, `%s needs "time_zone", here or at the top of the file`, o.what)
		}
	}
	if len(s.Spans) > maxSpans {
		o.fault(o.Position, "there are %d spans, and the limit is %d", len(s.Spans), maxSpans)
	}
}

var hours = record("an item of hours", routing.Hours{}, func(h *routing.Hours) []field {
	return []field{
		identity("hours", "name", &h.Name, name),
		optional("time_zone", &h.Zone, zone),
		required("open", &h.Spans, spans),
		optional("holidays", &h.Holidays, listOf(holiday, 0, maxHolidays)),
	}
}, unique, func(o object, h *routing.Hours) { o.settle(&h.Schedule) })
